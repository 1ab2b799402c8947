import assert from "node:assert/strict";
import { PulseTrain } from "../../lib/candidates/bursts/pulsar_pulses.ts";
import { groupPulses, predictedSigma } from "../../lib/candidates/bursts/pulse_groups.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";

const SWEEP_PER_DM_S = 1e-3;
const pulse = (timeS, dm, sigma, widthS = 0.004, part) => ({ timeS, dm, sigma, widthS, part });
const grouped = (...hits) =>
  groupPulses(hits, SWEEP_PER_DM_S).map(({ members }) => members.map(({ sigma }) => sigma));

test("a pulse predicts what it gives to a boxcar of another DM, width or band", () => {
  const bright = pulse(10, 100, 100);
  for (
    const [hit, sigma] of [
      [bright, 100],
      [pulse(10, 100, 0, 0.016), 50],
      [pulse(10, 100, 0, 0.004, [0.5, 0.75]), 50],
      // 100 ms of sweep apart, they share 4% of the band, wherever they cross.
      [pulse(10.05, 0, 0), 4],
      [pulse(9.92, 200, 0), 4],
      [pulse(10.05, 0, 0, 0.1), 20],
      [pulse(10.05, 0, 0, 0.004, [0.375, 0.625]), 8],
      [pulse(10.05, 0, 0, 0.004, [0.75, 1]), 0],
      [pulse(9.95, 0, 0), 0],
      [pulse(10.02, 100, 0), 0],
    ]
  ) assertNear(predictedSigma(bright, hit, SWEEP_PER_DM_S), sigma, 1e-6);
});

test("a pulse's events at other DMs and in parts of the band are one group", () => {
  const tail = [pulse(10.005, 90, 26, 0.012), pulse(9.975, 150, 12, 0.048)];
  const inQuarter = pulse(10, 100, 21, 0.004, [0, 0.25]);
  assert.deepEqual(grouped(...tail, pulse(10, 100, 40), inQuarter), [[40, 26, 21, 12]]);
});

test("pulses that follow each other at one DM are groups of their own", () => {
  assert.deepEqual(grouped(pulse(10, 100, 40), pulse(10.012, 100, 7)), [[40], [7]]);
});

test("a burst does not join brighter interference that it crosses", () => {
  const [impulse, smeared] = [pulse(10, 0, 80), pulse(9.95, 100, 16, 0.1)];
  assert.deepEqual(grouped(impulse, smeared, pulse(9.9, 300, 9)), [[80, 16], [9]]);
});

test("interference in part of the band takes only what crosses it there", () => {
  const radar = pulse(10, 0, 60, 0.004, [0.45, 0.55]);
  assert.deepEqual(grouped(radar, pulse(9.9, 200, 8), pulse(9.96, 200, 7)), [[60, 8], [7]]);
});

const OBSERVATION = { ...DEFAULT_SIMULATION, sampleTimeS: 1e-3, numSamples: 100_000 };
const PULSAR = { frequency_hz: 0.5, dm: 50, dm_error: 1, width_sec: 0.01, snr_or_sigma: 30 };
const ownTimes = (pulses) =>
  new PulseTrain(PULSAR, pulses, OBSERVATION).pulses.map(({ timeS }) => timeS);

test("a pulsar takes the pulses at its DM and phase, and no others", () => {
  const own = [3, 9.002, 41, 76.997].map((timeS) => pulse(timeS, 50, 10));
  const [outOfPhase, atOtherDm] = [pulse(20, 50, 10), pulse(21, 120, 10)];
  assert.deepEqual(ownTimes([...own, outOfPhase, atOtherDm]), [3, 9.002, 41, 76.997]);
  assert.deepEqual(ownTimes([own[0]]), []);
});

test("a pulsar takes no more than one in twenty of the bursts that come at random times", () => {
  const random = new Random(1);
  const bursts = Array.from({ length: 2000 }, () => pulse(1000 * random.uniform(), 50, 10));
  assert.ok(ownTimes(bursts).length <= 100, `${ownTimes(bursts).length} were taken`);
});
