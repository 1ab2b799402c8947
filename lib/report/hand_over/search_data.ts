import { byInterest, type Listed } from "../../candidates/listed.ts";
import type { Settings } from "../../config/settings.ts";
import type { Recording } from "../../formats/recording.ts";
import { badFile } from "../../formats/text.ts";
import { epochAfter, mjdOf } from "../../observation/epoch.ts";
import { durationS, type Frame, hasBand, type Observation } from "../../observation/observation.ts";
import { findTelescope } from "../../observation/telescopes.ts";
import { openParts } from "../../presto/raw_data.ts";
import { PathGuard } from "../../runs/path_guard.ts";
import { orSkipped } from "../../runs/run_folders.ts";
import { SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { barycentricDelayS, siteVelocityOverC } from "../../signal/motion/earth_velocity.ts";
import type { Report } from "../report.ts";

/** One search, with the candidates that a program is to get. */
export interface Handed {
  runId: string;
  observation: Observation;
  /** The files that were searched, as tools take them. */
  inputFiles: string[];
  frame: Frame;
  candidates: Listed[];
}

/** Only a search knows its candidates' data, frame and epoch. The best come first. */
export function handedOver(
  { findings, bundle }: Report,
  isWanted: (candidate: Listed) => boolean,
): Handed[] {
  if (findings.chain?.candidates.length) {
    bundle.warnings.push(
      "Only the candidates of searches are handed over, not those of single runs.",
    );
  }
  const handed = findings.searches.flatMap(({ stored, candidates: all }) => {
    const { runId, observation, input_files: inputFiles, coverage: { frame } } = stored;
    const candidates = all.filter(isWanted).sort(byInterest);
    if (candidates.length === 0) return [];
    if (observation) return [{ runId, observation, inputFiles, frame, candidates }];
    bundle.warnings.push(`${runId} is not handed over: the header of its data is unknown.`);
    return [];
  });
  if (handed.length === 0) {
    bundle.warnings.push("No candidate is of a kind that this program takes.");
  }
  return handed;
}

/** Null, with a warning, where they are a time series or can no longer be read. */
export function openSearched(
  { bundle }: Report,
  settings: Settings,
  { runId, inputFiles }: Handed,
): Promise<Recording | null> {
  return orSkipped(`the raw data of ${runId}`, bundle.warnings, async () => {
    const data = await openParts(new PathGuard(settings), inputFiles);
    if (hasBand(data)) return data;
    throw badFile(data.files[0], "is a time series");
  });
}

export interface Spin {
  frequencyHz: number;
  derivativeHzS: number;
}

/** A candidate's spin in the frame of its data, at their middle. */
export function spinAtMiddle(candidate: Listed, { observation, frame }: Handed): Spin {
  const { position, telescope } = observation;
  const middleMjd = middleMjdOf(observation);
  const site = findTelescope(telescope)?.siteM ?? null;
  const isShifted = position && (candidate.frame ?? frame) !== observation.frame;
  const delayS = isShifted ? barycentricDelayS(position, middleMjd, site) : 0;
  const dopplerAt = (offsetS: number): number =>
    isShifted ? 1 - siteVelocityOverC(position, middleMjd + offsetS / SECONDS_PER_DAY, site) : 1;
  const frequencyHz = dopplerAt(0) / candidate.period_sec!;
  const ownHzS = frequencyHz * (candidate.acceleration_m_s2 ?? 0) / SPEED_OF_LIGHT_M_S;
  const spanS = durationS(observation);
  const siteHzS = frequencyHz * (dopplerAt(spanS / 2) - dopplerAt(-spanS / 2)) / spanS;
  // One that was found in a part of the data has its epoch there.
  const sinceS = candidate.epoch_mjd
    ? (middleMjd - candidate.epoch_mjd) * SECONDS_PER_DAY + delayS
    : 0;
  return { frequencyHz: frequencyHz + ownHzS * sinceS, derivativeHzS: ownHzS + siteHzS };
}

export function middleMjdOf(observation: Observation): number {
  return mjdOf(epochAfter(observation.start, durationS(observation) / 2));
}
