import assert from "node:assert/strict";
import { dedispersionCalls } from "../../../lib/search/engines/presto/costs.ts";
import { prestoEngine } from "../../../lib/search/engines/presto/engine.ts";
import { keepEchoesBehind } from "../../../lib/search/engines/presto/fourier.ts";
import { toFourierHit } from "../../../lib/search/methods/fourier/settings.ts";
import { dedispersionSubbands, subbandSweepS } from "../../../lib/search/engines/presto/layout.ts";
import { DEFAULT_SIMULATION } from "../../../lib/search/simulation/simulated_file.ts";
import { planOf } from "../../support/engine_session.ts";
import { test } from "../../support/tiers.ts";
import { trialDms } from "../../../lib/search/planning/dm_plan.ts";

const LIMITS = { cpus: 4, memoryMb: 8192, timeoutSeconds: 1800 };
const observationOf = (changes) => ({
  ...{ ...DEFAULT_SIMULATION, blockSamples: 2400, prestoFaults: [] },
  ...{ numPolarisations: 1, losslessBits: 8, ...changes },
});
const dms = (dmLow, dmStep, numDms) => ({ dmLow, dmStep, numDms, downsample: 1 });

test("subbands divide the channels, and their sweep fits a block", () => {
  const low = { topChannelMhz: 82, channelWidthMhz: 0.036, sampleTimeS: 1e-4, numChannels: 1024 };
  for (const changes of [{}, { numChannels: 37 }, { numChannels: 336, channelWidthMhz: 1 }, low]) {
    const observation = observationOf(changes);
    for (const call of [dms(0, 1, 50), dms(30, 0.01, 1), dms(900, 5, 20)]) {
      const count = dedispersionSubbands(observation, call);
      assert.equal(observation.numChannels % count, 0);
      assert.ok(subbandSweepS(observation, count, call.dmLow) < 2400 * observation.sampleTimeS);
    }
  }
  assert.equal(dedispersionSubbands(observationOf({ numChannels: 37 }), dms(0, 1, 50)), 37);
});

test("the calls of a batch hold each of its DMs once, and one each where names would collide", () => {
  for (const batch of [dms(3, 0.7, 101), dms(0, 2, 3), dms(10, 1e-4, 9)]) {
    const calls = dedispersionCalls(observationOf({}), batch, 4);
    assert.deepEqual(calls.flatMap(trialDms), trialDms(batch));
    assert.ok(calls.length >= Math.min(4, batch.numDms));
    if (batch.dmStep === 1e-4) assert.equal(calls.length, 9);
  }
});

test("disk follows the batch and not the number of DMs, and a batch fits the time limit", () => {
  const source = { observation: observationOf({ numSamples: 2 ** 24 }) };
  const passes = [{ zmax: 50, wmax: 0, numHarmonics: 8, numSegments: 1 }];
  const plan = planOf({ methods: { fourier: { minHz: 0.05, maxHz: 2000, passes } } });
  const size = prestoEngine.dmsPerBatch(source.observation, plan, dms(0, 0.01, 10_000), LIMITS);
  const estimateOf = (count) => {
    const batches = Array.from({ length: count }, (_, at) => dms(at * size / 100, 0.01, size));
    return prestoEngine.estimate(source.observation, { ...plan, batches }, LIMITS);
  };
  assert.ok(size >= LIMITS.cpus && size < 500, `${size} DMs`);
  assert.ok(estimateOf(1).diskBytes > size * 4 * 2 ** 24);
  assert.equal(estimateOf(20).diskBytes, estimateOf(1).diskBytes);
  assert.ok(estimateOf(20).seconds > 10 * estimateOf(1).seconds);
  assert.ok(estimateOf(20).longestBatchSeconds < LIMITS.timeoutSeconds / 2);
});

test("downsampling suits the block that PRESTO will see", () => {
  const factors = (changes) => prestoEngine.downsamplings(observationOf(changes));
  assert.deepEqual(factors({ blockSamples: 789 }), [1, 3]);
  assert.deepEqual(factors({ blockSamples: 789, prestoFaults: ["any"] }).slice(0, 4), [1, 2, 3, 4]);
});

test("a bright tone stays ahead of the harmonic sums that only contain it", () => {
  const pass = { zmax: 0, wmax: 0, numSegments: 1 };
  const hits = [[60, 1, 906], [30, 2, 906.3], [12, 8, 913.5], [85.56, 16, 400]].map((
    [frequencyHz, numHarmonics, power],
  ) =>
    toFourierHit({ frequencyHz, numHarmonics, power }, pass, { dm: 0, segment: 0, levelBins: 70 })
  );
  const [tone, half, fifth, other] = keepEchoesBehind(hits, 0.06).map((hit) => hit.logChance);
  assert.ok(hits[2].logChance < tone && tone < half && tone < fifth);
  assert.equal(other, hits[3].logChance);
});
