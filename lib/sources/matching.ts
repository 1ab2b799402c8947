import { gapS, REACH_IN_ERRORS, RELATED_BEAM_WIDTHS } from "../candidates/beams/beam.ts";
import { findRatio, type Ratio } from "../candidates/harmonics.ts";
import { separationDeg } from "../observation/sky.ts";
import { MAX_DOPPLER, SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../signal/constants.ts";
import { delayS, type Detection } from "./detection.ts";

/** From one side of the orbit to the other, and at its sharpest, of the tightest known binaries. */
export const ORBIT = { swing: 2.5e-3, accelerationMS2: 700 };
/** The Crab's, as a share of its frequency. */
const SPIN_DOWN_PER_S = 1.3e-11;
const MAX_RATIO_TERM = 8;
/** The share of all periods that a harmonic's tolerance may take in, or it is too easily met. */
const MAX_HARMONIC_CHANCE = 0.01;
/** Light takes 43 ms to cross the Earth, and barycentring is undone no better. */
const SAME_BURST_S = { oneClock: 0.01, twoClocks: 0.055 };
/** Where only a DM links two signals, it must be well measured and the beams must overlap. */
const DM_ALONE = { reach: 5, share: 0.15, beamWidths: 1.5 };

export function isNear(a: Detection, b: Detection, beamWidths = RELATED_BEAM_WIDTHS): boolean {
  const [here, there] = [a.beam.observation, b.beam.observation];
  if (a.beam === b.beam) return true;
  if (!here || !there || a.beam.isSynthetic !== b.beam.isSynthetic) return false;
  if (!here.position && !there.position) return here.sourceName === there.sourceName;
  return here.position !== null && there.position !== null &&
    separationDeg(here.position, there.position) <= beamWidths * Math.max(a.widthDeg, b.widthDeg);
}

export function isAtSameDm(a: Detection, b: Detection): boolean {
  return (a.candidate.dm - b.candidate.dm) ** 2 <= a.dmReach ** 2 + b.dmReach ** 2;
}

/** One of them passed vetting, and the other may be real. Noise would meet a looser test too often. */
function areCredible({ ownVerdict: a }: Detection, { ownVerdict: b }: Detection): boolean {
  return (a === "strong" || b === "strong") && a !== "interference" && b !== "interference";
}

/** How far apart two measurements of a solitary pulsar's frequency may lie, as a share of it. */
export function steadyShare(a: Detection, b: Detection): number {
  const [p, q] = [a.spin!, b.spin!];
  const gap = Math.max(0, gapS(a.beam, b.beam) || 0);
  const frames = p.isBarycentric && q.isBarycentric || gap === 0 ? 0 : 2 * MAX_DOPPLER;
  return REACH_IN_ERRORS * Math.hypot(p.errorHz / p.hz, q.errorHz / q.hz) + frames;
}

/** What spin-down and an orbit can add in the time between them. */
export function driftShare(a: Detection, b: Detection): number {
  const apartS = gapS(a.beam, b.beam);
  const gap = Number.isNaN(apartS) ? SECONDS_PER_DAY : apartS < 0 ? 0 : apartS + a.beam.spanS;
  const measured = ({ beam, candidate }: Detection): number =>
    Math.abs(candidate.acceleration_m_s2 ?? 0) * beam.spanS;
  const speedMS = ORBIT.accelerationMS2 * gap + measured(a) + measured(b);
  return Math.min(ORBIT.swing, speedMS / SPEED_OF_LIGHT_M_S) + SPIN_DOWN_PER_S * gap;
}

/** How `a`'s frequency stands to `b`'s if they are one pulsar, and a cost that ranks such matches. */
export function matchSpins(a: Detection, b: Detection): { ratio: Ratio; cost: number } | null {
  const [hz, referenceHz] = [a.spin!.hz, b.spin!.hz];
  const isCredible = areCredible(a, b);
  const share = steadyShare(a, b) + (isCredible ? driftShare(a, b) : 0);
  const toleranceHz = (n: number, m: number): number =>
    n === m || n * m * share <= MAX_HARMONIC_CHANCE ? n * referenceHz * share : -1;
  const ratio = findRatio(hz, referenceHz, toleranceHz, isCredible ? MAX_RATIO_TERM : 1);
  if (!ratio) return null;
  const { n, m } = ratio;
  return { ratio, cost: n * m - 1 + Math.abs(m * hz / (n * referenceHz) - 1) };
}

/** One burst, seen in two beams or bands, or by two searches. */
export function isSameBurst(a: Detection, b: Detection): boolean {
  const dm = (a.candidate.dm + b.candidate.dm) / 2;
  const apartS = a.timeS - b.timeS - delayS(a, dm) + delayS(b, dm);
  const bandsS = Math.abs(delayS(a, a.dmReach) - delayS(b, a.dmReach));
  const widthsS = (a.candidate.width_sec ?? 0) + (b.candidate.width_sec ?? 0);
  const [here, there] = [a.beam.observation, b.beam.observation];
  const isOneClock = here?.telescope === there?.telescope && here?.frame === there?.frame;
  return Math.abs(apartS) <= SAME_BURST_S[isOneClock ? "oneClock" : "twoClocks"] + widthsS + bandsS;
}

/** For a burst and another burst, or a burst and a pulsar, that are at the same DM. */
export function isLinkedByDm(a: Detection, b: Detection): boolean {
  const isSharp = ({ dmReach, candidate }: Detection): boolean =>
    dmReach <= DM_ALONE.reach + DM_ALONE.share * candidate.dm;
  const isFaintPulsar = ({ spin, ownVerdict }: Detection): boolean =>
    spin !== null && ownVerdict !== "strong";
  return areCredible(a, b) && [a, b].every((one) => isSharp(one) && !isFaintPulsar(one)) &&
    isNear(a, b, DM_ALONE.beamWidths);
}
