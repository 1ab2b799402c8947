// The same cases in every run. `deno task fuzz` tries new ones, and bounds time and memory.
import * as fc from "fast-check";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { fuzzParsers } from "./parsers.ts";
import { fuzzPaths } from "./paths.ts";
import { fuzzArguments, fuzzFiles } from "./tools.ts";

const checker = (numRuns) => (name, arbitrary, holds) =>
  fc.assert(fc.property(arbitrary, holds), { seed: 1, numRuns }).catch((cause) => {
    throw new Error(name, { cause });
  });

test("a damaged file gives finite numbers or a coded error", () => fuzzParsers(checker(100)));

test("no path leads out of the data folder or a run's products", () => fuzzPaths(checker(1500)));

test("every tool answers odd arguments and damaged files, with a result or a coded error", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_FOREGROUND_SECONDS: "1" },
  });
  await fuzzArguments(checker(5), server);
  await fuzzFiles(checker(5), server, ["inspect_file"]);
});
