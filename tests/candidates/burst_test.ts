import assert from "node:assert/strict";
import { findBurstCandidates } from "../../lib/candidates/bursts/burst_candidates.ts";
import { judgeUnswept } from "../../lib/candidates/bursts/judge_burst.ts";
import { listMerged, rankDrafts } from "../../lib/candidates/ranking.ts";
import { passes } from "../../lib/candidates/verdicts.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { channelDelayS, sweepS } from "../../lib/signal/dedispersion/dispersion.ts";
import { simulate } from "../../lib/signal/simulation/simulation.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";

// 64 channels from 1532 down to 1280 MHz, over which one unit of DM sweeps 0.765 ms.
const GRID = { ...DEFAULT_SIMULATION, sampleTimeS: 1e-3, numSamples: 2048, frame: "topocentric" };
const BURST = { timeS: 1, dm: 200, widthS: 0.004 };

/** The candidates that `hits` give, in noise that holds `signals` and what `paint` adds to it. */
async function vet({ signals, paint = () => {}, hits, pulsars = [] }) {
  const values = simulate({ ...GRID, signals })(GRID.numSamples);
  paint((timeS, channel, level) => values[64 * Math.round(1000 * timeS) + channel] += level);
  const read = (first, count) => values.slice(64 * first, 64 * (first + count));
  const observation = { ...GRID, open: () => ({ read, [Symbol.dispose]() {} }) };
  const drafts = await findBurstCandidates(
    hits.map((hit) => ({ method: "single_pulse", logTrials: 17, ...hit })),
    { observation, pulsars, signal: new AbortController().signal, warn: assert.fail },
  );
  const ranked = rankDrafts([...pulsars, ...drafts], observation, GRID.frame);
  const merged = listMerged(ranked, observation, GRID.frame);
  return { candidates: ranked.map(({ candidate }) => candidate), merged };
}

test("a burst in a quarter of the band gets that band, its S/N there, and a DM error", async () => {
  const { candidates: [burst, ...others] } = await vet({
    signals: [{ ...BURST, snr: 20, channels: [32, 47] }],
    hits: [{ ...BURST, dm: 190, timeS: 1.005, sigma: 9 }],
  });
  assert.deepEqual([burst.verdict, burst.band_mhz, others], ["strong", [1342, 1406], []]);
  assertNear(burst.snr_or_sigma, 18.8, 2.5);
  assertNear(burst.dm_error, 2, 1.2);
  assertNear(burst.dm, 200, 3 * burst.dm_error);
  assertNear(Number(burst.reasons[0].match(/^S\/N ([\d.]+);/)[1]), burst.snr_or_sigma, 0.051);
});

test("a few bright cells along a sweep are no strong burst, however bright", async () => {
  for (const channels of [[5], [5, 50], [5, 20, 35, 50], [3, 11, 20, 29, 35, 44, 50, 61]]) {
    const paint = (add) =>
      channels.forEach((channel) => add(1 + channelDelayS(GRID, channel, 200), channel, 200));
    const hits = [{ ...BURST, widthS: 0.001, sigma: 25 * channels.length }];
    const { candidates } = await vet({ paint, hits });
    assert.deepEqual(candidates.filter(({ verdict }) => verdict === "strong"), []);
  }
});

test("an undispersed patch that a search saw at DM 200 is interference", async () => {
  const { candidates } = await vet({
    signals: [{ timeS: 1.06, dm: 0, widthS: 0.01, snr: 40, channels: [20, 39] }],
    hits: [{ ...BURST, widthS: 0.048, sigma: 10 }],
  });
  assert.deepEqual(candidates.map(({ verdict }) => verdict), ["interference"]);
});

test("an impulse that fades down the band is not strong", async () => {
  const gainAt = (channel) => Math.exp(-channel / 12);
  const { candidates } = await vet({
    signals: [{ timeS: 1, dm: 0, widthS: 0.014, snr: 60, gainAt }],
    hits: [{ timeS: 1, dm: 12, widthS: 0.016, sigma: 55 }],
  });
  assert.deepEqual(candidates.map(({ verdict }) => verdict), ["interference"]);
});

test("a burst is found behind a radar pulse that lies on its sweep", async () => {
  const { candidates: [burst] } = await vet({
    signals: [
      { ...BURST, snr: 13 },
      { timeS: 1.066, dm: 0, widthS: 0.01, snr: 150, channels: [30, 32] },
    ],
    hits: [{ ...BURST, sigma: 30 }],
  });
  assert.equal(burst.verdict, "strong");
  assertNear(burst.dm, 200, 3);
  assertNear(burst.snr_or_sigma, 11.5, 2.5);
});

test("a burst that sweeps through a far wider and brighter impulse stays a candidate", async () => {
  const impulse = { timeS: 1.07, dm: 0, widthS: 0.1 };
  const { candidates: [burst, other] } = await vet({
    signals: [{ ...BURST, snr: 16 }, { ...impulse, snr: 40 }],
    hits: [{ ...BURST, sigma: 19 }, { ...impulse, sigma: 40 }],
  });
  assert.deepEqual([burst.verdict, other.verdict], ["strong", "interference"]);
  assertNear(burst.dm, 200, 3);
  assertNear(burst.snr_or_sigma, 14, 2.5);
});

const pulsarOf = (snr) => ({
  ...{ candidate_type: "periodic", method: "fourier", dm: 50, snr_or_sigma: snr, dm_curve: [] },
  ...{ frequency_hz: 5, period_sec: 0.2, width_sec: 0.004, findings: [passes("folded")] },
});
const pulsesOf = (changes) =>
  Array.from({ length: 9 }, (_, turn) => (
    { timeS: 0.1 + 0.2 * turn, dm: 50, widthS: 0.004, ...changes }
  ));

test("a pulsar's pulses, and what they give at another DM, are listed as merged into it", async () => {
  const { candidates, merged } = await vet({
    signals: [{ periodS: 0.2, dm: 50, widthS: 0.004, snr: 300 }],
    // This boxcar crosses three pulses.
    hits: [...pulsesOf({ sigma: 90 }), { timeS: 0.65, dm: 850, widthS: 0.096, sigma: 11 }],
    pulsars: [pulsarOf(300)],
  });
  assert.deepEqual(candidates.map(({ candidate_id }) => candidate_id), ["per-0001"]);
  assert.deepEqual(merged.map(({ merged_into }) => merged_into), Array(10).fill("per-0001"));
});

test("a pulse that the search saw in part of the band, or at a wrong DM, is still its pulsar's", async () => {
  // It crosses the pulse at 0.9 s in the lowest quarter of the band.
  const timeS = 0.9 - 0.85 * sweepS(GRID, 40);
  const astray = { timeS, dm: 90, widthS: 0.008, sigma: 45, part: [0.7, 1] };
  const cases = [
    { snr: 300, seen: pulsesOf({ sigma: 45, part: [0, 0.2] }) },
    { snr: 300, seen: pulsesOf({ sigma: 10 }) },
    // The fold says nothing of a giant pulse.
    { snr: 9, seen: pulsesOf({ sigma: 8 }).toSpliced(4, 1) },
  ];
  for (const { snr, seen } of cases) {
    const { candidates } = await vet({
      signals: [{ periodS: 0.2, dm: 50, widthS: 0.004, snr: 300 }],
      hits: [...seen, astray],
      pulsars: [pulsarOf(snr)],
    });
    assert.deepEqual(candidates.map(({ candidate_id }) => candidate_id), ["per-0001"]);
  }
});

test("a wide pulse in a band too narrow to show its sweep is weak, not interference", () => {
  const pulse = { dm: 150, widthS: 0.08, sigma: 12, timeS: 1 };
  assert.equal(judgeUnswept(pulse, 1e-4).allows, "weak");
  assert.equal(judgeUnswept({ ...pulse, dm: 2 }, 1e-4).allows, "interference");
});
