import { sigmaOfLogChance } from "../../signal/statistics/significance.ts";
import { canAccountFor, sideLobe } from "./echoes.ts";
import { findRatio, formatRatio, type Ratio } from "../harmonics.ts";
import { logFalseAlarms } from "../thresholds.ts";
import { durationS, hasBand, type Observation } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { type PeriodicDetection, stretchMiddleS, stretchS } from "../detection.ts";

const MATCH_BINS = 1.1;
const MAX_GROUPS = 2000;
/** Hits that noise would give more often than this, in the whole search, start no candidate. */
const MAX_FALSE_ALARMS = 3;
const SHADOW_BINS = 2;
const MAX_SHADOWS = 10;
const MAX_RIVALS = 2;
const RIVAL_SHARE = 0.6;
/** Low harmonics are stronger than the mean one, and several leak at once. */
const LOBE_POWER_MARGIN = 5;

/** One frequency, at all the DMs where it was seen. */
export interface HitGroup {
  best: PeriodicDetection;
  /** For one trial. */
  sigma: number;
  sigmaByDm: Map<number, number>;
}

/** One source: a group with its harmonics merged in. */
export interface Family extends HitGroup {
  /** Such as "2" and "3/8". */
  harmonics: string[];
  /** Nearly as strong at a simple ratio: only a fold can tell which is the fundamental. */
  rivals: HitGroup[];
  /** It has the frequency of interference: only a fold can tell whether it is a source of its own. */
  isShadowed: boolean;
}

/** Within an eighth of a turn of no sweep at all, which for a sinusoid is not to be told from it. */
export function peaksAtZeroDm({ best }: HitGroup, observation: Observation): boolean {
  return hasBand(observation) &&
    best.dm * sweepS(observation, 1) * best.frequencyHz * best.numHarmonics < 0.125;
}

function hitSigma(hit: PeriodicDetection): number {
  return sigmaOfLogChance(hit.logChance);
}

/** How far harmonic m of the weak hit may lie from harmonic n of the strong one and be the same line. */
function toleranceHz(
  weak: PeriodicDetection,
  strong: PeriodicDetection,
  n: number,
  m: number,
  observation: Observation,
): number {
  const lengthS = Math.min(stretchS(weak, observation), stretchS(strong, observation));
  const [weakDrift, strongDrift] = [
    m * weak.frequencyDerivativeHzS,
    n * strong.frequencyDerivativeHzS,
  ];
  // A bright line has side lobes, and a template of the wrong drift meets it anywhere along the way.
  const lobeBins = Math.min(20, Math.sqrt(strong.power / weak.power) / Math.PI);
  const driftHz = Math.abs(weakDrift - strongDrift) * lengthS / 2;
  const apartS = Math.abs(stretchMiddleS(weak, observation) - stretchMiddleS(strong, observation));
  const travelHz = 1.5 * apartS * Math.max(Math.abs(weakDrift), Math.abs(strongDrift));
  const errorBins = 0.25 * (m / weak.numHarmonics + n / strong.numHarmonics);
  return (MATCH_BINS / 2 + lobeBins + errorBins) / lengthS + driftHz + travelHz;
}

function groupAcrossDms(hits: PeriodicDetection[], observation: Observation): HitGroup[] {
  const lengthS = durationS(observation);
  const ranked = hits.map((hit) => ({ hit, sigma: hitSigma(hit) }))
    .sort((a, b) =>
      b.sigma - a.sigma || a.hit.dm - b.hit.dm || a.hit.frequencyHz - b.hit.frequencyHz
    );
  const groups: HitGroup[] = [];
  const byBin = new Map<number, HitGroup>();
  for (const { hit, sigma } of ranked) {
    const bin = Math.round(2 * hit.frequencyHz * lengthS);
    let group = byBin.get(bin) ?? byBin.get(bin - 1) ?? byBin.get(bin + 1);
    if (!group) {
      if (groups.length >= MAX_GROUPS || logFalseAlarms(hit) > Math.log(MAX_FALSE_ALARMS)) {
        continue;
      }
      groups.push(group = { best: hit, sigma, sigmaByDm: new Map() });
      byBin.set(bin, group);
    }
    if (!group.sigmaByDm.has(hit.dm)) group.sigmaByDm.set(hit.dm, sigma);
  }
  return groups;
}

/**
 * Whether the strong signal can have made the weak one, at the weak one's DM. A slow signal has a
 * harmonic near almost any frequency, and must not swallow a pulsar at another DM.
 */
function explains(
  { best: strong }: HitGroup,
  { best: weak }: HitGroup,
  { n, m }: Ratio,
  observation: Observation,
): boolean {
  // A sum that stops short of harmonic m holds nothing of the strong signal.
  if (n > 1 && m > weak.numHarmonics) return false;
  const smearS = Math.abs(weak.dm - strong.dm) * sweepS(observation, 1);
  const turns = smearS * weak.frequencyHz * Math.max(m, weak.numHarmonics / 4);
  if (turns < 0.25) return true;
  const amplitude = Math.sqrt(LOBE_POWER_MARGIN * strong.power / strong.numHarmonics);
  return canAccountFor(weak, amplitude * sideLobe(turns));
}

function ratioTo(weak: HitGroup, strong: HitGroup, observation: Observation): Ratio | null {
  const tolerance = (n: number, m: number): number =>
    toleranceHz(weak.best, strong.best, n, m, observation);
  return findRatio(weak.best.frequencyHz, strong.best.frequencyHz, tolerance);
}

/** The hits at the frequency of undispersed interference that are too strong for it at their DM. */
function shadowedBy(
  interference: HitGroup,
  hits: PeriodicDetection[],
  observation: Observation,
): Family[] {
  const { frequencyHz, dm, power, numHarmonics } = interference.best;
  const amplitude = Math.sqrt(power * Math.min(1, LOBE_POWER_MARGIN / numHarmonics));
  const unexplained = hits.filter((hit) => {
    if (Math.abs(hit.frequencyHz - frequencyHz) * durationS(observation) > SHADOW_BINS) {
      return false;
    }
    const turns = Math.abs(hit.dm - dm) * sweepS(observation, 1) * frequencyHz;
    const shares = Array.from({ length: hit.numHarmonics }, (_, at) => sideLobe((at + 1) * turns));
    return !canAccountFor(hit, amplitude * Math.hypot(...shares));
  });
  return groupAcrossDms(unexplained, observation).slice(0, 1)
    .map((group) => ({ ...group, harmonics: [], rivals: [], isShadowed: true }));
}

/** From the hits of every DM to one family per source, strongest first. */
export function sift(hits: PeriodicDetection[], observation: Observation): Family[] {
  const families: Family[] = [];
  for (const group of groupAcrossDms(hits, observation)) {
    let ratio: Ratio | null = null;
    const family = families.find((stronger) => {
      ratio = ratioTo(group, stronger, observation);
      return ratio && (ratio.n === ratio.m || explains(stronger, group, ratio, observation));
    });
    if (!family || !ratio) {
      families.push({ ...group, harmonics: [], rivals: [], isShadowed: false });
      continue;
    }
    const { n, m }: Ratio = ratio;
    if (n === m) continue;
    if (!family.harmonics.includes(formatRatio(ratio))) family.harmonics.push(formatRatio(ratio));
    const isRival = n === 1 && (group.sigma / family.sigma) ** 2 >= RIVAL_SHARE;
    if (isRival && family.rivals.length < MAX_RIVALS) family.rivals.push(group);
  }
  const shadowed = families.filter((family) => peaksAtZeroDm(family, observation)).slice(
    0,
    MAX_SHADOWS,
  )
    .flatMap((interference) => shadowedBy(interference, hits, observation));
  return [...families, ...shadowed].sort((a, b) => b.sigma - a.sigma);
}
