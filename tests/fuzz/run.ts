// deno task fuzz [--seed N] [--cases N] [--only PATTERN] [--presto]
import assert from "node:assert/strict";
import { parseArgs } from "node:util";
import * as fc from "fast-check";
import { print } from "../../lib/cli/terminal.ts";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { PRESTO_ENV } from "../support/tiers.ts";
import { flooding } from "./damage.ts";
import { fuzzParsers } from "./parsers.ts";
import { fuzzPaths } from "./paths.ts";
import { fuzzArguments, fuzzFiles, OUTCOMES } from "./tools.ts";

const MAX_CASE_SECONDS = 30;
const MAX_MEMORY_MB = 1500;
const NOTABLE_SECONDS = 10;
// It takes a fifth of the cases, since each is a series of searches.
const COSTLY = "presto_measure_sensitivity";

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: String(Date.now() % 2 ** 31) },
    cases: { type: "string", default: "100" },
    only: { type: "string", default: "" },
    presto: { type: "boolean", default: false },
  },
});
const [seed, cases] = [Number(values.seed), Number(values.cases)];
const totals = { cases: 0, failures: 0, slowestSeconds: 0, memoryMb: 0 };

/** Known on Linux only. */
async function peakMemoryMb(pid) {
  const status = await Deno.readTextFile(`/proc/${pid}/status`).catch(() => "");
  return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024;
}

async function withinBounds(work, pid) {
  const [startMs, beforeMb] = [performance.now(), await peakMemoryMb(pid)];
  const late = Promise.withResolvers();
  const tooSlow = new Error(`no answer in ${MAX_CASE_SECONDS} s`);
  const timer = setTimeout(late.reject, 1000 * MAX_CASE_SECONDS, tooSlow);
  await Promise.race([work(), late.promise]).finally(() => clearTimeout(timer));
  const [seconds, memoryMb] = [(performance.now() - startMs) / 1000, await peakMemoryMb(pid)];
  totals.cases++;
  totals.slowestSeconds = Math.max(totals.slowestSeconds, seconds);
  totals.memoryMb = Math.max(totals.memoryMb, memoryMb);
  // Work in this process can hold the timer up.
  if (seconds > MAX_CASE_SECONDS) throw tooSlow;
  assert.ok(memoryMb <= Math.max(MAX_MEMORY_MB, beforeMb), `memory rose to ${memoryMb} MB`);
}

/** Goes on after a failure, and prints the first case of each kind. */
const checker = (usualRuns, pid) => async (name, arbitrary, holds) => {
  if (!new RegExp(values.only).test(name)) return;
  const numRuns = name === COSTLY ? Math.ceil(usualRuns / 5) : usualRuns;
  const [kinds, startMs] = [new Set(), performance.now()];
  for (const value of await fc.sample(arbitrary, { seed: seed + fc.hash(name), numRuns })) {
    await withinBounds(() => holds(value), pid).catch((error) => {
      totals.failures++;
      const kind = String(error).replace(/[\d-]+/g, "").slice(0, 80);
      if (kinds.has(kind)) return;
      kinds.add(kind);
      print(`FAILED ${name}: ${fc.stringify(value).slice(0, 600)}`);
      print(`  ${error instanceof assert.AssertionError ? error.message : error.stack}`);
    });
  }
  const seconds = (performance.now() - startMs) / 1000;
  if (seconds > NOTABLE_SECONDS) print(`${name}: ${numRuns} cases in ${seconds.toFixed(0)} s`);
};

print(`Seed ${seed}`);
await fuzzParsers(checker(15 * cases, Deno.pid));
await fuzzParsers(checker(cases, Deno.pid), flooding);
await fuzzPaths(checker(300 * cases, Deno.pid));
{
  assert.ok(!values.presto || PRESTO_ENV, "--presto needs a real PRESTO");
  await using server = await startServer({
    // A run that outlasts the wait is cancelled, and shows little.
    env: values.presto
      ? { ...PRESTO_ENV, PRESTO_FOREGROUND_SECONDS: "15" }
      : { ...WITHOUT_PRESTO, PRESTO_FOREGROUND_SECONDS: "3" },
  });
  const check = checker(cases, server.client.transport.pid);
  await fuzzArguments(check, server);
  await fuzzFiles(check, server, ["inspect_file", "view"]);
}
print(`Calls: ${JSON.stringify(OUTCOMES)}`);
print(
  `${totals.cases} cases, ${totals.failures} failures; slowest ${
    totals.slowestSeconds.toFixed(1)
  } s, most memory ${Math.round(totals.memoryMb)} MB`,
);
Deno.exit(totals.failures > 0 ? 1 : 0);
