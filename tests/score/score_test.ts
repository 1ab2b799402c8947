import assert from "node:assert/strict";
import { channelDelayS } from "../../lib/signal/dedispersion/dispersion.ts";
import { Injector } from "../../lib/signal/simulation/injection.ts";
import { test } from "../support/tiers.ts";
import { Draws } from "./draws.ts";
import { outcomeOf } from "./outcome.ts";
import { FAULTS, rednessOf } from "./site.ts";
import { BARYCENTRIC_FACTOR } from "./sky.ts";

const GRID = {
  numChannels: 16,
  topChannelMhz: 1500,
  channelWidthMhz: 20,
  sampleTimeS: 0.002,
  numSamples: 10_000,
};

function dedispersed(spectra, { dm, channels: [first, last] = [0, 15] }) {
  const series = new Float64Array(GRID.numSamples);
  for (let channel = first; channel <= last; channel++) {
    const shift = Math.round(channelDelayS(GRID, channel, dm) / GRID.sampleTimeS);
    for (let at = 0; at + shift < series.length; at++) {
      series[at] += spectra[(at + shift) * 16 + channel] / Math.sqrt(last - first + 1);
    }
  }
  return series;
}

test("an injected source has its S/N, when scattered, nulling or in a part of the band", () => {
  const pulse = { dm: 80, snr: 12, widthS: 0.012 };
  const gainAt = (channel, timeS) => timeS < 8 ? 0 : channel;
  for (
    const source of [
      { ...pulse, timeS: 5 },
      { ...pulse, timeS: 5, scatteringS: 0.04, channels: [10, 13] },
      { ...pulse, periodS: 0.5, scatteringS: 0.03 },
      { ...pulse, periodS: 0.5, gainAt },
    ]
  ) {
    const spectra = new Float32Array(16 * GRID.numSamples);
    const injector = new Injector(GRID, source, new Array(16).fill(1));
    // A block ends within the burst.
    injector.addTo(spectra.subarray(0, 16 * 2540), 0);
    injector.addTo(spectra.subarray(16 * 2540), 2540);
    const turns = source.periodS ? 40 : 1;
    const profile = new Float64Array(GRID.numSamples / turns);
    dedispersed(spectra, source).forEach((value, at) => profile[at % profile.length] += value);
    const mean = profile.reduce((sum, value) => sum + value) / profile.length;
    const snr = Math.hypot(...profile.map((value) => value - mean)) / Math.sqrt(turns);
    assert.ok(Math.abs(snr / 12 - 1) < 0.02, `${JSON.stringify(source)}: ${snr}`);
  }
});

test("the red noise has the power that a source's S/N allows for", () => {
  const source = { dm: 250 };
  const ratios = Array.from({ length: 8 }, (_, seed) => {
    const spectra = new Float32Array(16 * GRID.numSamples);
    const redness = rednessOf(FAULTS.red(spectra, GRID, new Draws(seed, "red")), GRID, source);
    const series = dedispersed(spectra, source);
    return Array.from({ length: 20 }, (_, step) => {
      const frequencyHz = 0.5 + step / 8;
      let [real, imaginary] = [0, 0];
      for (let at = 0; at < 9000; at++) {
        const tapered = series[at] * Math.sin(Math.PI * at / 9000) ** 2;
        real += tapered * Math.cos(2 * Math.PI * frequencyHz * at * GRID.sampleTimeS);
        imaginary += tapered * Math.sin(2 * Math.PI * frequencyHz * at * GRID.sampleTimeS);
      }
      return (real ** 2 + imaginary ** 2) / (9000 * 3 / 8) / (redness(frequencyHz) - 1);
    });
  }).flat();
  const mean = ratios.reduce((sum, value) => sum + value) / ratios.length;
  assert.ok(Math.abs(mean - 1) < 0.25, String(mean));
});

test("only a strong candidate at a source's own period or time, and DM, counts as found", () => {
  const pulsar = { kind: "pulsar", periodS: 0.5, phase: 0.2, dm: 80, widthS: 0.012 };
  const burst = { kind: "burst", timeS: 5.3, dm: 200, widthS: 0.004 };
  const periodic = { candidate_type: "periodic", verdict: "strong", dm: 81, dm_error: 2 };
  const single = { candidate_type: "single_pulse", verdict: "strong" };
  const candidates = [
    { ...periodic, period_sec: 0.25 },
    {
      ...periodic,
      period_sec: 0.5 / BARYCENTRIC_FACTOR,
      period_error_sec: 1e-6,
      frame: "barycentric",
    },
    { ...single, time_sec: 3.1, dm: 80 },
    { ...single, time_sec: 5.3, dm: 20 },
    { ...single, time_sec: 5.3, dm: 200, verdict: "weak" },
  ];
  const { trials, falseStrong } = outcomeOf({ grid: GRID, sources: [pulsar, burst] }, candidates);
  assert.equal(trials[0].found, candidates[1]);
  assert.ok(Math.abs(trials[0].errorsOff.period) < 0.01);
  assert.equal(trials[0].errorsOff.dm, 0.5);
  assert.deepEqual(trials[1], { source: burst, nearest: candidates[4], isListed: true });
  assert.deepEqual(falseStrong.map(({ candidate }) => candidate), [candidates[0], candidates[3]]);
});
