import assert from "node:assert/strict";
import { neededFoldSnr, vetFold } from "../../lib/candidates/periodic/fold_tests.ts";
import { MeasuredFold } from "../../lib/candidates/periodic/measured_fold.ts";
import { reasonsOf, verdictOf } from "../../lib/candidates/verdicts.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";

const [PARTS, SUBBANDS, BINS, PART_S, WIDTH_TURNS] = [16, 16, 64, 4, 0.05];
const SUBBAND_MHZ = Float64Array.from({ length: SUBBANDS }, (_, at) => 1200 + 20 * at);

/** A fold at 10 Hz and DM 50 with unit noise in each bin, of a pulsar that may be off from those. */
function foldOf({ seed = 1, snr, hz = 10, driftHzS = 0, dm = 50, gainAt = () => 1 }) {
  const random = new Random(seed);
  const cells = PARTS * SUBBANDS;
  const pulse = new Float64Array(cells * BINS).map((_, at) => {
    const [part, subband] = [Math.floor(at / BINS / SUBBANDS), Math.floor(at / BINS) % SUBBANDS];
    const timeS = (part + 0.5) * PART_S;
    const delayS = 4148.808 * dm * (SUBBAND_MHZ[subband] ** -2 - 1500 ** -2);
    const off = at % BINS / BINS - 0.3 - 10 * delayS + timeS * (hz - 10 + driftHzS * timeS / 2);
    return gainAt(part, subband) * 2 ** -((2 * (off - Math.round(off)) / WIDTH_TURNS) ** 2);
  });
  const scale = snr / Math.sqrt(pulse.reduce((sum, value) => sum + value ** 2, 0));
  const perCell = (value) => new Float64Array(cells).fill(value);
  const cube = {
    ...{ numParts: PARTS, numSubbands: SUBBANDS, numBins: BINS, subbandMhz: SUBBAND_MHZ },
    ...{ sampleTimeS: PART_S / 6400, frequencyHz: 10, frequencyDerivativeHzS: 0 },
    ...{ counts: perCell(6400), means: perCell(0), variances: perCell(BINS / 6400) },
    sums: pulse.map((value) => scale * value + random.gaussian()),
  };
  const best = { dm, frequencyHz: 10, frequencyDerivativeHzS: 0 };
  const pfd = { cube, best, topocentric: [0.1], barycentric: [0], foldSecondDerivativeHzS2: 0 };
  const start = { dm: dm && 50, drifts: driftHzS !== 0, frame: "topocentric", startS: 0 };
  return new MeasuredFold(pfd, start);
}

const FAINT_FOLDS = Array.from({ length: 200 }, (_, at) => foldOf({ seed: at + 1, snr: 12 }));

function judged(signal) {
  const findings = vetFold({ fold: foldOf(signal), logTrials: Math.log(1e7) });
  return [verdictOf(findings), reasonsOf(findings)[0]].join(": ");
}

test("refinement climbs from the fold's own values to the pulsar's", () => {
  const { refined: { trial, pulse } } = foldOf({ snr: 300, hz: 10.001, driftHzS: 2e-5, dm: 53 });
  assertNear(trial.frequencyHz, 10.001, 4e-5);
  assertNear(trial.frequencyDerivativeHzS, 2e-5, 1.2e-6);
  assertNear(trial.dm, 53, 0.1);
  assertNear(pulse.widthTurns, WIDTH_TURNS, 0.011);
  assertNear(pulse.snr, 300, 20);
});

test("a fold far narrower than its blind hit pays for the trials that it added", () => {
  // A width of 0.05 turns is 10 harmonics: 1,000 times the trials of a sinusoid, and 1e-18 is 8.757.
  const under = { fold: foldOf({ snr: 300 }), logTrials: Math.log(1e12 / 30) };
  assertNear(neededFoldSnr({ ...under, numHarmonics: 1 }), 8.757, 0.1);
  assert.equal(neededFoldSnr({ ...under, numHarmonics: 16 }), 8);
  assert.equal(neededFoldSnr({ ...under, numHarmonics: 1, allowanceSigma: 0 }), 8);
});

test("the truth lies within two stated errors in 90 to 99% of folds", () => {
  for (
    const errorsOff of [
      (fold) => (fold.midFrequencyHz - 10) / fold.errors.frequencyHz,
      (fold) => (fold.refined.trial.dm - 50) / fold.errors.dm,
    ]
  ) {
    const within = FAINT_FOLDS.filter((fold) => Math.abs(errorsOff(fold)) <= 2).length;
    assert.ok(within >= 180 && within <= 198, `${within} of 200`);
  }
});

test("chance never puts the noise of a low harmonic under that of the high ones", () => {
  for (const { refined: { matcher: { noise } } } of FAINT_FOLDS) {
    assert.ok(Math.min(...noise) >= Math.min(SUBBANDS, noise.at(-1)) - 1e-9);
  }
});

test("vetting passes steady, nulling and scintillating pulsars", () => {
  for (const gainAt of [() => 1, (part) => part % 2, (_, subband) => 1 + Math.sin(subband)]) {
    assert.match(judged({ snr: 15, gainAt }), /^strong/);
  }
});

test("a few bright cells pass no test, however bright they are", () => {
  const snr = 200;
  assert.match(judged({ snr, dm: 0 }), /^interference: strongest at zero DM/);
  assert.match(
    judged({ snr, gainAt: (_, subband) => +(subband % 9 === 2) }),
    /^interference: conf/,
  );
  assert.match(judged({ snr, gainAt: (part) => +(part % 9 === 2) }), /^weak: present in only/);
  assert.doesNotMatch(
    judged({ snr, gainAt: (part, band) => +(part === band && part % 4 === 0) }),
    /^strong/,
  );
});
