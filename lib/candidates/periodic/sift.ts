import { durationS, hasBand, type Observation } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { sigmaOfLogChance } from "../../signal/statistics/significance.ts";
import {
  type PeriodicDetection,
  type PeriodicHit,
  stretchMiddleS,
  stretchS,
} from "../detection.ts";
import { findRatio, type Ratio } from "../harmonics.ts";
import { logFalseAlarms } from "../thresholds.ts";
import { hitErrorHz, type PeriodicSignal, predicts, signalOfHit } from "./echoes.ts";
import { groupIntoLines } from "./lines.ts";

const MAX_LINES = 2000;
/** Signals that are told apart within one Fourier bin. Interference in one channel has every DM. */
const MAX_PER_LINE = 4;
/** Hits that noise would give more often than this, in the whole search, start no candidate. */
const MAX_FALSE_ALARMS = 3;
/** That two unrelated signals at one DM come as close to so simple a ratio. */
const MAX_RATIO_CHANCE = 0.02;
const SAME_DM_TURNS = 0.25;
const MAX_RIVALS = 2;
const RIVAL_SHARE = 0.6;

/** One frequency, at all the DMs where it was seen. */
export interface HitGroup {
  best: PeriodicDetection;
  /** For one trial. */
  sigma: number;
  sigmaByDm: Map<number, number>;
  /** A stronger signal at another DM has its frequency: only a fold can tell whether it is its own. */
  isShadowed: boolean;
}

/** One source. */
export interface Family extends HitGroup {
  /** The groups that it predicts, such as its harmonics. */
  absorbed: HitGroup[];
  /** Those nearly as strong at a fraction of its frequency: only a fold can tell the fundamental. */
  rivals: HitGroup[];
}

/** Within an eighth of a turn of no sweep at all, which for a sinusoid is not to be told from it. */
export function peaksAtZeroDm({ best }: HitGroup, observation: Observation): boolean {
  return hasBand(observation) &&
    sweepS(observation, best.dm) * best.frequencyHz * best.numHarmonics < 0.125;
}

/** The hits of one Fourier bin, strongest first, each under the first that predicts it. */
function splitLine(line: PeriodicDetection[], observation: Observation): HitGroup[] {
  const groups: (HitGroup & { signal: PeriodicSignal })[] = [];
  for (const hit of line) {
    const sigma = sigmaOfLogChance(hit.logChance);
    const group = groups.find(({ signal }) => predicts(signal, hit, observation));
    if (group) group.sigmaByDm.set(hit.dm, group.sigmaByDm.get(hit.dm) ?? sigma);
    else if (groups.length < MAX_PER_LINE && logFalseAlarms(hit) <= Math.log(MAX_FALSE_ALARMS)) {
      const isShadowed = groups.some(({ signal }) =>
        Math.abs(signal.frequencyHz - hit.frequencyHz) <=
          2 * (signal.frequencyErrorHz + hitErrorHz(hit, observation))
      );
      const signal = signalOfHit(hit, observation);
      groups.push({ best: hit, sigma, sigmaByDm: new Map([[hit.dm, sigma]]), isShadowed, signal });
    }
  }
  return groups;
}

/** The ratio of two hits at one DM, if it is closer to a simple one than chance would bring it. */
function ratioOf(
  weak: PeriodicHit,
  strong: PeriodicHit,
  observation: Observation,
): Ratio | null {
  const lengthS = Math.min(stretchS(weak, observation), stretchS(strong, observation));
  const apartS = Math.abs(stretchMiddleS(weak, observation) - stretchMiddleS(strong, observation));
  const toleranceHz = (n: number, m: number): number => {
    const drifts = [m * weak.frequencyDerivativeHzS, n * strong.frequencyDerivativeHzS];
    return m * hitErrorHz(weak, observation) + n * hitErrorHz(strong, observation) +
      Math.abs(drifts[0] - drifts[1]) * lengthS / 2 +
      1.5 * apartS * Math.max(...drifts.map(Math.abs));
  };
  const ratio = findRatio(weak.frequencyHz, strong.frequencyHz, toleranceHz);
  if (!ratio) return null;
  // About 0.3 m² fractions up to this denominator lie between two harmonics.
  const chance = 0.6 * ratio.m * toleranceHz(ratio.n, ratio.m) / strong.frequencyHz;
  const sharpHz = weak.frequencyHz * Math.max(ratio.m, weak.numHarmonics / 4);
  const isSameDm = Math.abs(sweepS(observation, weak.dm - strong.dm)) * sharpHz < SAME_DM_TURNS;
  return isSameDm && chance <= MAX_RATIO_CHANCE ? ratio : null;
}

/** From the detections of every method and DM to one family per source, strongest first. */
export function sift(detections: PeriodicDetection[], observation: Observation): Family[] {
  const ranked = detections.toSorted((a, b) =>
    a.logChance - b.logChance || a.dm - b.dm || a.frequencyHz - b.frequencyHz
  );
  const groups = groupIntoLines(
    ranked,
    (hit) => hit.frequencyHz * durationS(observation),
    (hit, count) => count < MAX_LINES && logFalseAlarms(hit) <= Math.log(MAX_FALSE_ALARMS),
  ).flatMap((line) => splitLine(line, observation)).sort((a, b) => b.sigma - a.sigma);
  const families: (Family & { signal: PeriodicSignal })[] = [];
  for (const group of groups) {
    const family = families.find(({ signal, best }) =>
      predicts(signal, group.best, observation) || ratioOf(group.best, best, observation)
    );
    if (!family) {
      const signal = signalOfHit(group.best, observation);
      families.push({ ...group, signal, absorbed: [], rivals: [] });
      continue;
    }
    family.absorbed.push(group);
    const multiple = family.best.frequencyHz / group.best.frequencyHz;
    const isRival = multiple > 1.5 && Math.abs(multiple - Math.round(multiple)) < 0.01 &&
      (group.sigma / family.sigma) ** 2 >= RIVAL_SHARE;
    if (isRival && family.rivals.length < MAX_RIVALS) family.rivals.push(group);
  }
  return families;
}
