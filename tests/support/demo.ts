import assert from "node:assert/strict";
import { isInside } from "../../lib/files.ts";
import { command } from "../sandbox/image.ts";

/** Runs `demo` from `/` with an installed copy, whose results must land in `homeDir`. */
export async function assertDemoRuns(installed, homeDir) {
  const argv = [...installed, "demo", "--engine", "builtin", "--json"];
  const { agrees, comparison, report_html } = JSON.parse(await command(argv, { cwd: "/" }));
  assert.equal(agrees, true, JSON.stringify(comparison));
  assert.ok(isInside(homeDir, report_html), `the report is at ${report_html}`);
  // The plots need the WebAssembly and the font.
  assert.match(await Deno.readTextFile(report_html), /<img /);
}
