import { place, type Placement } from "../candidates/beams/falloff.ts";
import type { Verdict } from "../candidates/verdicts.ts";
import type { SkyPosition } from "../observation/sky.ts";
import { median } from "../signal/statistics/robust.ts";
import { type BurstPeriod, findBurstPeriod } from "./burst_period.ts";
import { byMerit, delayS, type Detection, earthDoppler } from "./detection.ts";
import { isSameBurst, matchSpins } from "./matching.ts";

export const MAX_PERIOD_CHANCE = 0.01;
/** Within this a pulsar is taken to keep its strength, so that pointings can be compared. */
const SITTING_S = 6 * 3600;

/** One thing on the sky, or one interfering signal at one pointing. */
export interface Source {
  id: string;
  kind: "periodic" | "repeating" | "burst";
  /** Its best detection's. */
  verdict: Verdict;
  /** A periodic source's best periodic detection; else its best burst. */
  best: Detection;
  /** Best first. Every spin among them is brought to that of `best`. */
  detections: Detection[];
  /** The detections of each of its bursts, best first. */
  bursts: Detection[][];
  position: SkyPosition | null;
  placement: Placement | null;
  dm: number;
  /** Barycentric where the data give a position and a date. */
  periodS: number | null;
  periodErrorS: number | null;
  /** Of the period that its bursts' times fit best, even where that is too likely to be believed. */
  periodChance: number | null;
}

export function idOf({ beam, candidate }: Detection): string {
  return `${beam.runId}:${candidate.candidate_id}`;
}

/** In runs of time: each holds what is `isClose` to the one before it. */
export function splitInTime(
  detections: Detection[],
  isClose: (a: Detection, b: Detection) => boolean = (a, b) => b.timeS - a.timeS < SITTING_S,
): Detection[][] {
  const runs: Detection[][] = [];
  const undispersed = (one: Detection): number =>
    one.timeS - delayS(one, detections[0].candidate.dm);
  for (const one of detections.toSorted((a, b) => undispersed(a) - undispersed(b))) {
    const last = runs.at(-1);
    if (last && isClose(last.at(-1)!, one)) last.push(one);
    else runs.push([one]);
  }
  return runs.map((run) => run.sort(byMerit));
}

function atFundamental(one: Detection, best: Detection): Detection {
  if (!one.spin || !best.spin || one === best) return one;
  // Two that matched a third need not match each other, as at the far ends of an orbit.
  const { hz, errorHz } = one.spin;
  const rough = hz > best.spin.hz
    ? Math.round(hz / best.spin.hz)
    : 1 / Math.round(best.spin.hz / hz);
  const ratio = matchSpins(one, best)?.ratio;
  const harmonic = ratio ? ratio.n / ratio.m : rough;
  return { ...one, spin: { ...one.spin, hz: hz / harmonic, errorHz: errorHz / harmonic } };
}

function periodOfBursts(bursts: Detection[], dm: number): BurstPeriod | null {
  if (bursts.length < 3) return null;
  const [best] = bursts.toSorted(byMerit);
  const precisionS = median(bursts.map(({ candidate }) => candidate.width_sec ?? 0)) / 2;
  const timeS = (one: Detection): number => one.timeS - best.timeS - delayS(one, dm);
  const strong = bursts.filter(({ candidate }) => candidate.verdict === "strong");
  // One weak burst that is noise would spoil the fit.
  const sets = strong.length < bursts.length ? [bursts, strong] : [bursts];
  const [found] = sets.flatMap((set) => findBurstPeriod(set.map(timeS), precisionS || 1e-3) ?? [])
    .sort((a, b) => a.chance - b.chance);
  if (!found) return null;
  const doppler = earthDoppler(best.beam, best.mjd) ?? 1;
  return {
    ...found,
    periodS: found.periodS / doppler,
    chance: Math.min(1, sets.length * found.chance),
  };
}

export function toSource(members: Detection[]): Source {
  const ranked = members.toSorted(byMerit);
  const { verdict } = ranked[0].candidate;
  // A period that other beams have rejected must not take the verdict of a burst at its DM.
  const best = ranked.find(({ spin, candidate }) => spin && candidate.verdict === verdict) ??
    ranked[0];
  const detections = ranked.map((one) => atFundamental(one, best));
  const trusted = detections.filter(({ candidate }) =>
    candidate.verdict !== "interference" || verdict === "interference"
  );
  const bursts = splitInTime(trusted.filter(({ spin }) => !spin), isSameBurst);
  const looks = [...splitInTime(trusted.filter(({ spin }) => spin)), ...bursts].map((group) =>
    group.map(({ beam, candidate }) => ({ beam, snr: candidate.snr_or_sigma }))
  );
  const placement = best.beam.observation?.position ? place(looks) : null;
  const { dm } = best.candidate;
  const brightest = bursts.map(([one]) => one);
  const fitted = best.spin ? null : periodOfBursts(brightest, dm);
  const period = best.spin
    ? { periodS: 1 / best.spin.hz, errorS: best.spin.errorHz / best.spin.hz ** 2 }
    : fitted && fitted.chance <= MAX_PERIOD_CHANCE
    ? fitted
    : null;
  // Noise puts a weak burst at any given DM too often for one to make a repeater.
  const repeats = period !== null ||
    brightest.filter(({ ownVerdict }) => ownVerdict === "strong").length > 1 || bursts.length > 2;
  return {
    id: idOf(members[0]),
    kind: best.spin ? "periodic" : repeats ? "repeating" : "burst",
    verdict,
    best,
    detections,
    bursts,
    position: placement?.position ?? null,
    placement,
    dm,
    periodS: period?.periodS ?? null,
    periodErrorS: period?.errorS ?? null,
    periodChance: fitted?.chance ?? null,
  };
}
