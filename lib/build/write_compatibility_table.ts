// Writes which tools passed the PRESTO tests into the manual, a column for each argument.
import { basename, join } from "path";
import { TOOLS } from "../../tools/index.ts";
import { parseFlags, print, usageError } from "../cli/terminal.ts";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { type Column, compatibilityTable, parseRecords, withTable } from "./compatibility_table.ts";
import { runTask, temporaryFolder } from "./task.ts";

const PAGE = join(CHECKOUT_DIR, "docs", "reference", "compatibility.md");
const RECORD_SUFFIX = ".jsonl";

async function readColumn(file: string, title = basename(file, RECORD_SUFFIX)): Promise<Column> {
  return { title, records: parseRecords(await Deno.readTextFile(file)) };
}

async function testImage(image: string, tests: string[]): Promise<Column> {
  await using folder = await temporaryFolder();
  const recordFile = join(folder.path, "record");
  print(`Testing ${image}`);
  const { success } = await new Deno.Command(Deno.execPath(), {
    args: ["test", "--allow-all", "--no-check", ...tests],
    cwd: CHECKOUT_DIR,
    env: { PRESTO_TEST_IMAGE: image, TOOL_RECORD_FILE: recordFile },
  }).spawn().status;
  if (!success) Deno.exitCode = 1;
  return await readColumn(recordFile, `\`${image}\``);
}

await runTask("compatibility [--tests FILE]... [--print] IMAGE|VERSION.jsonl...", async (args) => {
  const options = {
    tests: { type: "string", multiple: true },
    print: { type: "boolean" },
  } as const;
  const { values, positionals } = parseFlags(args, options);
  if (positionals.length === 0) throw usageError("name at least one image or record");
  const columns = [];
  for (const name of positionals) {
    const tests = values.tests ?? ["tests/presto/"];
    columns.push(await (name.endsWith(RECORD_SUFFIX) ? readColumn(name) : testImage(name, tests)));
  }
  const table = compatibilityTable(TOOLS, columns);
  print(table);
  // Some of the tests, or an image that never ran, must not replace the whole table.
  const isWhole = !values.tests &&
    columns.every(({ records }) => records.some(({ hasPassed }) => hasPassed));
  if (isWhole && !values.print) {
    await Deno.writeTextFile(PAGE, withTable(await Deno.readTextFile(PAGE), table));
    print(`Wrote ${PAGE}`);
  }
  if (columns.some(({ records }) => records.some(({ hasPassed }) => !hasPassed))) Deno.exitCode = 1;
});
