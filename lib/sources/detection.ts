import { beamWidthDeg } from "../observation/beam.ts";
import { mjdOf } from "../observation/epoch.ts";
import {
  type Beam,
  dmReach,
  receivedS,
  type Sighting,
  WIDE_DUTY_CYCLE,
} from "../candidates/beams/beam.ts";
import { withFinding } from "../candidates/beams/coincidence.ts";
import type { Survey } from "../candidates/beams/survey.ts";
import { type Finding, VERDICT_ORDER } from "../candidates/verdicts.ts";
import { SECONDS_PER_DAY } from "../signal/constants.ts";
import { dispersionDelayS } from "../signal/dedispersion/dispersion.ts";
import { MAX_ROTATION_OVER_C, siteVelocityOverC } from "../signal/motion/earth_velocity.ts";

export interface Spin {
  hz: number;
  errorHz: number;
  /** False only where the data give no position or no date. */
  isBarycentric: boolean;
}

/** A candidate, in terms that hold across beams, bands and days. */
export interface Detection {
  beam: Beam;
  /** As every reader gives it, with what other beams say of it. */
  candidate: Sighting;
  /** That of its own search. Grouping goes by this, so that later runs do not undo it. */
  ownVerdict: Sighting["verdict"];
  /** Of a burst at the telescope, or at which a period holds; NaN if the data give no date. */
  mjd: number;
  /** The same in seconds. Data without a date count from their start. */
  timeS: number;
  /** Null for a burst. */
  spin: Spin | null;
  dmReach: number;
  widthDeg: number;
}

/** What turns a frequency seen on Earth into the barycentric one; null if it cannot be known. */
export function earthDoppler({ observation }: Beam, mjd: number): number | null {
  const position = observation?.position;
  return position && mjd ? 1 + siteVelocityOverC(position, mjd, null) : null;
}

function spinOf(beam: Beam, candidate: Sighting, mjd: number): Spin {
  const { frequency_hz, period_error_sec, width_sec, snr_or_sigma } = candidate;
  const hz = frequency_hz!;
  const duty = width_sec === null ? WIDE_DUTY_CYCLE : width_sec * hz;
  const errorHz = period_error_sec
    ? period_error_sec * hz ** 2
    : 2 * duty / Math.max(1, snr_or_sigma) / beam.spanS;
  if (beam.frame === "barycentric") return { hz, errorHz, isBarycentric: true };
  const doppler = earthDoppler(beam, mjd);
  if (!doppler) return { hz, errorHz, isBarycentric: false };
  return {
    hz: hz * doppler,
    errorHz: Math.hypot(errorHz, MAX_ROTATION_OVER_C * hz),
    isBarycentric: true,
  };
}

export function toDetection(beam: Beam, own: Sighting, finding?: Finding): Detection {
  const { frequency_hz, time_sec, epoch_mjd } = own;
  const startMjd = beam.observation && mjdOf(beam.observation.start) || NaN;
  const mjd = frequency_hz === null
    ? receivedS(beam, time_sec!) / SECONDS_PER_DAY
    : epoch_mjd || startMjd + beam.spanS / 2 / SECONDS_PER_DAY;
  return {
    beam,
    candidate: withFinding(own, finding),
    ownVerdict: own.verdict,
    mjd,
    timeS: mjd ? mjd * SECONDS_PER_DAY : time_sec ?? 0,
    spin: frequency_hz === null ? null : spinOf(beam, own, mjd),
    dmReach: dmReach(beam, own),
    widthDeg: beam.observation ? beamWidthDeg(beam.observation) : 0,
  };
}

export function detectionsOf(beam: Beam, survey: Survey): Detection[] {
  const findings = survey.findingsOn(beam.runId);
  return beam.candidates.map((own) => toDetection(beam, own, findings.get(own.candidate_id)));
}

/** How much later a burst of this DM arrives at the top of a detection's band than undispersed. */
export function delayS({ beam }: Detection, dm: number): number {
  return dispersionDelayS(dm, beam.observation?.topChannelMhz || Infinity, Infinity);
}

/** Strong before weak before interference, and then by S/N. */
export function byMerit({ candidate: a }: Detection, { candidate: b }: Detection): number {
  return VERDICT_ORDER.indexOf(a.verdict) - VERDICT_ORDER.indexOf(b.verdict) ||
    b.snr_or_sigma - a.snr_or_sigma;
}
