import assert from "node:assert/strict";
import { parsePar } from "../../lib/formats/timing/par.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { connectPhase } from "../../lib/timing/fit/connect.ts";
import { chooseFit, freeTerms } from "../../lib/timing/fit/free_terms.ts";
import { observerLtS, phaseShiftFrom } from "../../lib/timing/fit/phase_shift.ts";
import { test } from "../support/tiers.ts";

const SKY = "RAJ 18:30:00 1\nDECJ -10:00:00 1\nPEPOCH 60010\nDM 50\nF1 0 1\n";
export const SLOW = `${SKY}F0 2.7 1 1e-5\n`;
export const BINARY =
  `${SKY}F0 211.3 1 2e-4\nBINARY ELL1\nPB 0.83 1 2e-5\nA1 1.4 1 0.01\nTASC 60010.2 1 0.001\n`;
const ECCENTRIC =
  `${SKY}F0 44.1 1 1e-5\nBINARY DD\nPB 0.83 1 2e-5\nA1 2.4 1 0.002\nT0 60010.2 1 3e-4\nECC 0.3 1 3e-4\nOM 57 1 0.1\nOMDOT 0 1\n`;
const DENSE_DAYS = [0, 0.1, 0.2, 1, 1.15, 2.05, 3.1, 5, 8.1, 13, 20.05, 31, 45];

/** Four pulses on each day from a pulsar that is off the ephemeris by about its errors. */
export function connectTrial(seed, parText, days, { errorTurns = 0.003, wanderTurns = 0 } = {}) {
  const [random, par] = [new Random(seed), parsePar("a.par", parText)];
  const { model, fitted } = chooseFit(par, "tempo2");
  const free = freeTerms(par, model, fitted);
  const truth = new Map(model.terms);
  for (const { key, givenError } of free) {
    truth.set(key, truth.get(key) + givenError * random.gaussian() / 3);
  }
  const pulses = days.flatMap((day) => {
    const [startMjd, wander] = [
      60_000 + day + 0.02 * random.uniform(),
      wanderTurns * random.gaussian(),
    ];
    return [0, 1, 2, 3].map((part) => {
      const barycentricMjd = startMjd + part * 0.003;
      const arrival = {
        barycentricMjd,
        frequencyMhz: 1400,
        observerLtS: observerLtS(barycentricMjd, [0, 0, 0]),
      };
      const exact = -phaseShiftFrom(model.terms, arrival)(truth);
      const turns = exact + wander + errorTurns * random.gaussian();
      return { ...arrival, exact, errorTurns, group: "", turns: turns - Math.round(turns) };
    });
  });
  const found = connectPhase(pulses, model.terms, free);
  const isMiscounted = found.stretches.some((stretch) => {
    const left = stretch.map((pulse) =>
      pulse.exact + phaseShiftFrom(model.terms, pulse)(found.terms)
    );
    return Math.max(...left) - Math.min(...left) > 0.7;
  });
  return { ...found, isMiscounted };
}

const SEEDS = [1000, 1001];

test("well spaced observations are connected, with the true count of turns", () => {
  // Ten terms take more observations than seven.
  const moreDays = [...DENSE_DAYS, 0.45, 2.3, 4.2, 6.3, 10.2, 16.3, 25.1, 37.2];
  const cases = [[`${SLOW}F2 0 1\n`, DENSE_DAYS], [BINARY, DENSE_DAYS], [ECCENTRIC, moreDays]];
  for (const seed of SEEDS) {
    for (const [par, days] of cases) {
      const { doubt, isMiscounted, outliers } = connectTrial(seed, par, days);
      assert.deepEqual([doubt, isMiscounted, outliers], [null, false, []]);
    }
  }
});

test("sparse observations, and phases that wander at random, are not connected", () => {
  for (const seed of SEEDS) {
    const { doubt, isMiscounted } = connectTrial(seed, BINARY, [0, 9, 23, 45]);
    assert.ok(doubt.numCountings > 1 && doubt.nextMjd > 60_045 && !isMiscounted);
    assert.ok(connectTrial(seed, SLOW, DENSE_DAYS, { wanderTurns: 1 }).doubt);
  }
});
