import { declareSearchCases } from "../support/search_cases.ts";
import { startPrestoServer } from "../support/server.ts";
import { NEEDS_PRESTO } from "../support/tiers.ts";

// Each seed takes a whole search; PRESTO_TEST_NOISE_SEEDS=20 runs as many as the built-in engine.
const noiseSeeds = Number(Deno.env.get("PRESTO_TEST_NOISE_SEEDS") ?? 2);
declareSearchCases({ engine: "presto", needs: NEEDS_PRESTO, start: startPrestoServer, noiseSeeds });
