import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import pLimit from "p-limit";
import { asksForHelp, parseFlags, print, usageError } from "../../lib/cli/terminal.ts";
import { messageOf } from "../../lib/errors.ts";
import { startPrestoServer, startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { PRESTO_ENV } from "../support/tiers.ts";
import { outcomeOf } from "./outcome.ts";
import { FAULTS } from "./site.ts";
import { SKIES, writeSky } from "./sky.ts";
import { DM_HIGH } from "./sources.ts";
import { describeFaults, summarise } from "./summary.ts";

const USAGE =
  `deno task score: searches skies of known truth, and counts what is found and invented.

  --engine LIST    builtin (default), presto
  --sky LIST       ${Object.keys(SKIES).join(", ")}; default short,long
  --snr N          of every source; default 12
  --seed N         the first; default 1. Tune on seeds under 2000, and report on the others.
  --count N        beams of each sky; default 10
  --faults LIST    none, or some of ${Object.keys(FAULTS).join(", ")}
  --into FILE      put the sky's sources into copies of this raw data file
  --search JSON    more arguments for the search, such as '{"mode": "periodic"}'
  --results FILE   append each beam's outcome here, and skip the beams that it has already
  --write FILE     only write the first beam, and its truth as FILE.json`;

function readOptions() {
  const text = (value) => ({ type: "string", default: value });
  const { values } = parseFlags(Deno.args, {
    engine: text("builtin"),
    sky: text("short,long"),
    snr: text("12"),
    seed: text("1"),
    count: text("10"),
    faults: text(Object.keys(FAULTS).join()),
    into: text(""),
    search: text("{}"),
    results: text(""),
    write: text(""),
  }, 0);
  const list = (flag, known) =>
    values[flag].split(",").map((name) => {
      if (known.includes(name)) return name;
      throw usageError(`--${flag} takes ${known.join(", ")}, not ${name}`);
    });
  const number = (flag) => {
    if (Number(values[flag]) > 0) return Number(values[flag]);
    throw usageError(`--${flag} takes a number above 0`);
  };
  const [engines, skies] = [list("engine", ["builtin", "presto"]), list("sky", Object.keys(SKIES))];
  const shared = {
    snr: number("snr"),
    faults: list("faults", ["none", ...Object.keys(FAULTS)]),
    into: values.into,
    search: JSON.parse(values.search),
  };
  const seeds = Array.from({ length: number("count") }, (_, at) => number("seed") + at);
  const beamsOf = (engine) =>
    seeds.flatMap((seed) => skies.map((sky) => ({ engine, sky, seed, ...shared })));
  return { ...values, engines, beamsOf };
}

async function searchBeam(server, beam) {
  const input_file = `${beam.sky}-${beam.seed}.fil`;
  const path = server.home.path("data", input_file);
  const truth = await writeSky(path, beam);
  // The Doppler factor is known only for the simulated site and date.
  const frame = beam.into ? { barycenter: "off" } : {};
  const args = { input_file, engine: beam.engine, dm_high: DM_HIGH, ...frame, ...beam.search };
  try {
    const { run_id, result: { coverage } } = await server.run("search", args);
    const listed = await server.connection.call("list_candidates", { run_id, limit: 1000 });
    const candidates = listed.candidates.map((one) => (
      { ...one, frame: one.frame ?? coverage.frame }
    ));
    await Deno.remove(server.home.path("runs", run_id), { recursive: true });
    return { beam, ...outcomeOf(truth, candidates) };
  } catch (error) {
    return { beam, ...outcomeOf(truth, []), error: messageOf(error) };
  } finally {
    await Deno.remove(path);
  }
}

async function score(engine, beams, resultsPath) {
  if (engine === "presto" && !PRESTO_ENV) throw usageError("no PRESTO is on PATH");
  const earlier = (existsSync(resultsPath) ? await Deno.readTextFile(resultsPath) : "")
    .split("\n").filter(Boolean).map((line) => JSON.parse(line));
  // Beams side by side cost less than Workers side by side, each of which must warm up.
  const atOnce = navigator.hardwareConcurrency;
  const env = { PRESTO_DEFAULT_CPUS: "1", PRESTO_MAX_CONCURRENT_RUNS: String(atOnce) };
  await using server =
    await (engine === "presto"
      ? startPrestoServer({ env })
      : startServer({ env: { ...WITHOUT_PRESTO, ...env } }));
  // Pictures cost as much as the search. With no folder for its report, a search only warns.
  await Deno.remove(server.home.path("outputs"), { recursive: true }).catch(() => {});
  await Deno.writeTextFile(server.home.path("outputs"), "");
  const outcomes = await pLimit(atOnce).map(beams, async (beam) => {
    let outcome = earlier.find((one) => !one.error && isDeepStrictEqual(one.beam, beam));
    if (!outcome) {
      outcome = await searchBeam(server, beam);
      await Deno.writeTextFile(resultsPath, `${JSON.stringify(outcome)}\n`, { append: true });
    }
    describeFaults(outcome).forEach((line) => print(line));
    return outcome;
  });
  print(`\n${engine}, S/N ${beams[0].snr}, seeds ${beams[0].seed} to ${beams.at(-1).seed}\n`);
  print(`${summarise(outcomes)}\n`);
  if (outcomes.some(({ error }) => error)) Deno.exitCode = 1;
}

async function main() {
  if (asksForHelp(Deno.args)) return print(USAGE);
  const { engines, beamsOf, results, write } = readOptions();
  if (write) {
    const truth = await writeSky(write, beamsOf(engines[0])[0]);
    return await Deno.writeTextFile(`${write}.json`, JSON.stringify(truth, null, 1));
  }
  const resultsPath = results || await Deno.makeTempFile({ prefix: "score-", suffix: ".jsonl" });
  if (!results) print(`To go on after a stop, add --results ${resultsPath}`);
  for (const engine of engines) await score(engine, beamsOf(engine), resultsPath);
}

await main().catch((error) => {
  print(messageOf(error));
  Deno.exitCode = 2;
});
