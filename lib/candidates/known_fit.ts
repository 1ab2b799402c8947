// How well a measured DM or frequency fits a known source's, and how often it would by chance.
import type { KnownSource, Spin } from "../formats/timing/catalogue.ts";
import { MAX_DOPPLER, SECONDS_PER_DAY } from "../signal/constants.ts";
import type { Ratio } from "./harmonics.ts";

const MAX_SIGMAS = 5;
// In any one direction, DMs and periods each scatter over a factor of about e^3.
const LOG_SPREAD = 3;
// Glitches and braking spoil this share of the slowing since the catalogue's epoch.
const SLOWING_ERROR = 0.03;
const MAX_HARMONIC = 32;
const MAX_RATIO_TERM = 8;

export interface Fit {
  agrees: boolean;
  /** That an unrelated source would fit as well; 1 if it does not agree. */
  chance: number;
}

/** `slack` is a shift that costs nothing. The tails are Student's, as errors are often too small. */
function fit(offset: number, slack: number, error: number, spread: number): Fit {
  const sigmas = Math.max(0, Math.abs(offset) - slack) / error;
  const chance = (2 * slack + 2.5 * error) / spread * (1 + sigmas ** 2 / 4) ** 2.5;
  const agrees = sigmas <= MAX_SIGMAS;
  return { agrees, chance: agrees ? Math.min(1, chance) : 1 };
}

/** Null if the source has no DM. With no error given, the DM is taken as good to a few percent. */
export function fitDm(dm: number, error: number | null, known: KnownSource): Fit | null {
  if (known.dm === null) return null;
  // Scattering, and a profile that changes over the band, bias any DM that a search measures.
  const bias = 0.3 + 0.007 * dm;
  const total = Math.hypot(error ?? 0.5 + 0.015 * dm, known.dmError, bias);
  return fit(dm - known.dm, 0, total, LOG_SPREAD * (dm + 10));
}

export function spinHzAt({ hz, hzPerS, epochMjd }: Spin, mjd: number | null): number {
  return mjd && epochMjd ? hz + hzPerS * (mjd - epochMjd) * SECONDS_PER_DAY : hz;
}

/** At the harmonic that fits best, in either frame; null if none agrees. */
export function fitSpin(
  seen: { hz: number; errorHz: number; mjd: number | null },
  spin: Spin,
): (Fit & { ratio: Ratio }) | null {
  const spinHz = spinHzAt(spin, seen.mjd);
  const knownShare = Math.hypot(spin.errorHz, SLOWING_ERROR * (spinHz - spin.hz)) / spinHz;
  const errorShare = Math.hypot(seen.errorHz / seen.hz, knownShare, MAX_DOPPLER / 3);
  let best: (Fit & { ratio: Ratio }) | null = null;
  for (let m = 1; m <= MAX_RATIO_TERM; m++) {
    const n = Math.round(m * seen.hz / spinHz);
    if (n < 1 || n > (m === 1 ? MAX_HARMONIC : MAX_RATIO_TERM)) continue;
    const offset = m * seen.hz / (n * spinHz) - 1;
    // A search seldom gives a high harmonic, and there are many of them to hit by chance.
    const spread = LOG_SPREAD / (n * m) ** 3;
    const found = fit(offset, MAX_DOPPLER + spin.orbitalShift, errorShare, spread);
    if (found.chance < (best?.chance ?? 1)) best = { ...found, ratio: { n, m } };
  }
  return best;
}
