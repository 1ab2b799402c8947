import assert from "node:assert/strict";
import { addPulses } from "../../lib/search/engines/presto/pulses.ts";
import { test } from "../support/tiers.ts";

test("a DM with too many pulses keeps the brightest and is named in the batch's result", () => {
  const pulses = (count) =>
    Array.from({ length: count }, (_, at) => ({ dm: 7, sigma: 6 + at, timeS: at, widthS: 0.001 }));
  const result = { periodic: [], pulses: [], failed: [], secondsSearched: 1 };
  addPulses(result, 7, pulses(5001));
  addPulses(result, 8, pulses(3));
  assert.deepEqual(result.crowded.map(({ dm }) => dm), [7]);
  assert.deepEqual([result.pulses.length, result.pulses[4999].sigma], [5003, 7]);
});
