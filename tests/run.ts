// Runs `deno test` with the given arguments, names what was skipped, and ends with the counts.
import { print } from "../lib/cli/terminal.ts";

const reportFile = await Deno.makeTempFile({ suffix: ".xml" });
const { code } = await new Deno.Command(Deno.execPath(), {
  args: [
    "test",
    "--allow-all",
    "--no-check",
    "--parallel",
    `--junit-path=${reportFile}`,
    ...Deno.args,
  ],
}).spawn().status;
const cases = (await Deno.readTextFile(reportFile)).split("<testcase ").slice(1);
await Deno.remove(reportFile);

const skipped = cases.filter((text) => text.includes("<skipped"));
const failed = cases.filter((text) => /<(failure|error)\b/.test(text));
const byNeed = Map.groupBy(
  skipped,
  (text) => /\[needs (.*?)\]/.exec(text)?.[1] ?? "something unnamed",
);
for (const [need, tests] of byNeed) print(`Skipped for lack of ${need}: ${tests.length}`);
// A file that fails to load has no test case to carry its failure.
const failures = Math.max(failed.length, code === 0 ? 0 : 1);
print(
  `${
    cases.length - skipped.length - failed.length
  } passed, ${failures} failed, ${skipped.length} skipped`,
);
Deno.exit(code);
