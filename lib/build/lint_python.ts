// Lints the Python that runs inside the sandbox, and checks its format, with Ruff. --fix reformats.
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";
import { globSync } from "node:fs";
import { join } from "path";
import { print } from "../cli/terminal.ts";
import { CHECKOUT_DIR } from "../config/installation.ts";

interface Finding {
  code: string | null;
  message: string;
  start_location: { row: number };
}

const settings = {
  "line-length": 100,
  "target-version": "py37",
  lint: { select: ["E", "F", "W", "B"] },
};
const ruff = new Workspace(settings, PositionEncoding.Utf16);
const problems: string[] = [];
for (const name of globSync("{lib,tools,tests,docs}/**/*.py", { cwd: CHECKOUT_DIR })) {
  const source = await Deno.readTextFile(join(CHECKOUT_DIR, name));
  const formatted = ruff.format(source);
  if (Deno.args.includes("--fix")) await Deno.writeTextFile(join(CHECKOUT_DIR, name), formatted);
  else if (formatted !== source) {
    problems.push(`${name}: not formatted; run this script with --fix`);
  }
  const findings: Finding[] = ruff.check(formatted);
  problems.push(...findings.map((f) => `${name}:${f.start_location.row}: ${f.code} ${f.message}`));
}
problems.forEach((problem) => print(problem));
Deno.exit(problems.length > 0 ? 1 : 0);
