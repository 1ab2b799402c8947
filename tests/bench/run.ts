/** deno task bench [--reduced] [--cache FOLDER] [--bare-series 16|32|64] [--bits 2|8] [NAME...] */
import { parseArgs } from "node:util";

const SUFFIX = ".bench.ts";
const print = (line) => Deno.stdout.writeSync(new TextEncoder().encode(`${line}\n`));

const known = [...Deno.readDirSync(import.meta.dirname)].map((entry) => entry.name)
  .filter((name) => name.endsWith(SUFFIX)).map((name) => name.slice(0, -SUFFIX.length)).sort();
const { values, positionals: asked } = parseArgs({
  args: Deno.args,
  allowPositionals: true,
  options: {
    reduced: { type: "boolean" },
    cache: { type: "string" },
    "bare-series": { type: "string" },
    bits: { type: "string" },
  },
});
const { reduced: isReduced = false, cache, "bare-series": bareSeries, bits } = values;
const unknown = asked.filter((name) => !known.includes(name));
if (unknown.length > 0) {
  print(`No benchmark ${unknown.join(", ")}. There are: ${known.join(", ")}.`);
  Deno.exit(2);
}

async function report(name) {
  const { default: { title, needs = {}, run } } = await import(`./${name}${SUFFIX}`);
  print(`\n${name}: ${title}`);
  const missing = Object.keys(needs).filter((need) => !needs[need]);
  if (missing.length > 0) {
    print(`  skipped: needs ${missing.join(", ")}`);
    return true;
  }
  const rows = await run({ isReduced, cache, bareSeries, bits });
  for (const { what, figure, goal, isMet, detail } of rows) {
    const verdict = !goal ? "" : isReduced ? "-" : isMet ? "met" : "MISSED";
    const cells = [
      what.padEnd(46),
      figure.padStart(12),
      goal.padEnd(16),
      verdict.padEnd(6),
      detail,
    ];
    print(`  ${cells.join("  ")}`.trimEnd());
  }
  return isReduced || rows.every((row) => row.isMet);
}

if (isReduced) print("Reduced sizes: this shows that each benchmark runs, and no target applies.");
for (const name of asked.length > 0 ? asked : known) {
  try {
    if (!await report(name)) Deno.exitCode = 1;
  } catch (error) {
    print(`  FAILED: ${error.stack}`);
    Deno.exitCode = 1;
  }
}
