// Runs the PRESTO tests on each image, and writes which tools passed into docs/compatibility.md.
import { join } from "path";
import { TOOLS } from "../../tools/index.ts";
import { parseFlags, print, usageError } from "../cli/terminal.ts";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { compatibilityTable, type ImageResult, withTable } from "./compatibility_table.ts";
import { runTask } from "./task.ts";

const PAGE = join(CHECKOUT_DIR, "docs", "compatibility.md");

async function testImage(image: string, tests: string[]): Promise<ImageResult & { ok: boolean }> {
  const recordFile = await Deno.makeTempFile({ suffix: ".jsonl" });
  try {
    print(`Testing ${image}`);
    const { success } = await new Deno.Command(Deno.execPath(), {
      args: ["test", "--allow-all", "--no-check", ...tests],
      cwd: CHECKOUT_DIR,
      env: { PRESTO_TEST_IMAGE: image, TOOL_RECORD_FILE: recordFile },
    }).spawn().status;
    const lines = (await Deno.readTextFile(recordFile)).split("\n").filter(Boolean);
    return { title: `\`${image}\``, records: lines.map((line) => JSON.parse(line)), ok: success };
  } finally {
    await Deno.remove(recordFile);
  }
}

await runTask("compatibility [--tests FILE]... [--print] IMAGE...", async (args) => {
  const options = {
    tests: { type: "string", multiple: true },
    print: { type: "boolean" },
  } as const;
  const { values, positionals: images } = parseFlags(args, options);
  if (images.length === 0) throw usageError("name at least one image");
  const results = [];
  for (const image of images) {
    results.push(await testImage(image, values.tests ?? ["tests/presto/"]));
  }
  const table = compatibilityTable(TOOLS, results);
  print(table);
  // Some of the tests, or an image that never ran, must not replace the whole table.
  const isWhole = !values.tests &&
    results.every(({ records }) => records.some(({ hasPassed }) => hasPassed));
  if (isWhole && !values.print) {
    await Deno.writeTextFile(PAGE, withTable(await Deno.readTextFile(PAGE), table));
    print(`Wrote ${PAGE}`);
  }
  Deno.exitCode = results.every(({ ok }) => ok) ? 0 : 1;
});
