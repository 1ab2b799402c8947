import assert from "node:assert/strict";
import { planDmPasses, trialDms, worstLoss } from "../../lib/search/planning/dm_plan.ts";
import { sweepS } from "../../lib/signal/dedispersion/dispersion.ts";
import { Injector } from "../../lib/signal/simulation/injection.ts";
import { dedisperseCounts } from "../signal/dedisperse.ts";
import { test } from "../support/tiers.ts";

const FACTORS = [1, 2, 4, 8, 16, 32, 64];
const band = (numChannels, topChannelMhz, widthMhz, sampleTimeS) => (
  {
    numChannels,
    topChannelMhz,
    channelWidthMhz: widthMhz / numChannels,
    sampleTimeS,
    numSamples: 2 ** 23,
  }
);
const SURVEY = band(1024, 1600, 400, 64e-6);
const BANDS = [SURVEY, band(64, 1500, 300, 5e-4), band(512, 400, 100, 82e-6)];

test("a plan covers its range with no gap wider than its steps, and keeps to the losses allowed", () => {
  for (const band of BANDS) {
    const passes = planDmPasses(band, { low: 3, high: 1000 }, FACTORS);
    assert.equal(passes[0].dmLow, 3);
    assert.ok(Math.abs(trialDms(passes.at(-1)).at(-1) - 1000) <= passes.at(-1).dmStep);
    passes.forEach((pass, at) => {
      assert.ok(worstLoss(band, pass, 5e-4) <= 0.05 && worstLoss(band, pass, 1e-4) <= 0.2);
      const gap = at > 0 ? pass.dmLow - trialDms(passes[at - 1]).at(-1) : pass.dmStep;
      assert.ok(gap > 0 && gap < Math.min(pass.dmStep, passes[at - 1]?.dmStep ?? Infinity) + 1e-6);
    });
  }
});

test("a given step is kept through every pass, and stays inside the range", () => {
  const dms = planDmPasses(SURVEY, { low: 0, high: 999, step: 2.5 }, FACTORS).flatMap(trialDms);
  assert.deepEqual(dms, Array.from({ length: 400 }, (_, at) => 2.5 * at));
});

test("a pulse of 0.5 ms, injected midway between two trials, keeps 95% of its S/N in every pass", () => {
  const beam = { ...SURVEY, numChannels: 256, channelWidthMhz: 400 / 256 };
  for (const pass of planDmPasses(beam, { low: 0, high: 300 }, FACTORS)) {
    const { dmLow, dmStep, downsample } = pass, dm = dmLow + dmStep / 2;
    const numSamples = 64 * Math.ceil((0.03 + sweepS(beam, dm)) / beam.sampleTimeS / 64);
    const spectra = new Float32Array(numSamples * 256);
    const signal = { dm, timeS: 0.0123, widthS: 5e-4, snr: 1 };
    new Injector({ ...beam, numSamples }, signal, Array(256).fill(1)).addTo(spectra, 0);
    const height = spectra.reduce((most, value) => Math.max(most, value));
    const counts = new Uint8Array(spectra.map((value) => Math.round(64 + 60 * value / height)));
    // Of a matched filter, but for a constant: it does not depend on how a series is scaled.
    const snr = (dms, downsample) => {
      const [series] = dedisperseCounts(beam, counts, { dms }, { downsample });
      return Math.hypot(...series) / series.reduce((sum, value) => sum + value) /
        Math.sqrt(downsample);
    };
    const loss = 1 - snr(trialDms(pass).slice(0, 32), downsample) / snr([dm], 1);
    assert.ok(loss > 0.005 && loss < 0.05, `${JSON.stringify(pass)}: ${loss}`);
  }
});
