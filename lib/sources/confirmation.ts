// Whether another observation shows a candidate again.
import { z } from "zod";
import { type Beam, gapS, toBeam, WIDE_DUTY_CYCLE } from "../candidates/beams/beam.ts";
import { type Candidate, candidateSchema } from "../candidates/candidate.ts";
import { digits } from "../candidates/ranking.ts";
import type { StoredSearch } from "../candidates/stored_search.ts";
import {
  falseAlarmChance,
  foldTrials,
  strongFoldSnr,
  strongSnr,
} from "../candidates/thresholds.ts";
import { invalidArgument } from "../errors.ts";
import { isSyntheticName } from "../formats/synthetic.ts";
import { mjdOf } from "../observation/epoch.ts";
import { durationS, type Observation, observedBand } from "../observation/observation.ts";
import { separationDeg } from "../observation/sky.ts";
import { type MethodName, METHODS } from "../search/methods/index.ts";
import type { SearchWishes } from "../search/methods/method.ts";
import type { SearchPlan } from "../search/planning/search_plan.ts";
import { beamWidthDeg } from "../observation/beam.ts";
import { type Detection, earthDoppler, toDetection } from "./detection.ts";
import { driftShare, isAtSameDm, isNear, matchSpins, ORBIT, steadyShare } from "./matching.ts";
import { idOf } from "./source.ts";

export const confirmationShape = {
  summary: z.string(),
  confirmed: z.boolean(),
  candidate: candidateSchema.nullable().describe("The best at its DM and period, even if weak"),
  false_alarm_probability: z.number().describe("That noise alone gives as much there"),
  snr_needed: z.number().describe("To be confirmed in this observation"),
  snr_expected: z.number().nullable().describe("If steady, and the telescope is the same"),
};
type Confirmation = z.infer<z.ZodObject<typeof confirmationShape>>;

/** The candidate as it would be, if unchanged, in the other observation. */
function movedTo(seen: Detection, observation: Observation): Detection {
  const beam: Beam = { ...seen.beam, observation, spanS: durationS(observation) };
  return { ...seen, beam, widthDeg: beamWidthDeg(observation) };
}

/** Refuses data in which finding it, or not, would mean nothing. */
export function requireFairTest(seen: Detection, observation: Observation, file: string): void {
  const [first, again] = [seen.beam.observation, movedTo(seen, observation)];
  const isAtOnce = first?.telescope === observation.telescope && gapS(seen.beam, again.beam) < 0;
  if (isAtOnce || first?.files.includes(file)) {
    throw invalidArgument(
      `${file} was recorded at the same time as the candidate, so it is no independent test`,
      "Give an observation of another time.",
    );
  }
  if (isSyntheticName(observation.sourceName) && !seen.beam.isSynthetic) {
    throw invalidArgument(
      `${file} holds simulated signals, which cannot confirm a real candidate`,
      "Give the data as they were recorded.",
    );
  }
  if (first?.position && observation.position && !isNear(seen, again)) {
    const arcmin = 60 * separationDeg(first.position, observation.position);
    throw invalidArgument(
      `${file} points ${arcmin.toFixed(0)}' from the candidate, which cannot show there`,
      "Give an observation of its position.",
    );
  }
  const { dedispersedDm } = observation, { dm } = seen.candidate;
  if (dedispersedDm !== null && Math.abs(dedispersedDm - dm) > seen.dmReach) {
    throw invalidArgument(
      `${file} is dedispersed at DM ${dedispersedDm}, and the candidate has ${dm}`,
      "Give the raw data.",
    );
  }
}

/** The search of all that its errors, spin-down and an orbit allow. */
export function wishesAround(seen: Detection, observation: Observation): SearchWishes {
  const { spin, dmReach, candidate: { dm, width_sec, acceleration_m_s2 } } = seen;
  const dms = { dmLow: Math.max(0, dm - dmReach), dmHigh: dm + dmReach };
  if (!spin) return { ...dms, mode: "single_pulse" };
  const again = movedTo(seen, observation);
  const doppler = observation.frame === "barycentric"
    ? 1
    : earthDoppler(again.beam, mjdOf(observation.start));
  const hz = spin.hz / (spin.isBarycentric && doppler || 1);
  const share = driftShare(seen, again) +
    steadyShare(seen, { ...again, spin: { ...spin, isBarycentric: doppler !== null } });
  const target = {
    minHz: hz / (1 + share),
    maxHz: hz * (1 + share),
    widthS: width_sec ?? WIDE_DUTY_CYCLE / hz,
    maxAccelerationMS2: Math.max(ORBIT.accelerationMS2, 2 * Math.abs(acceleration_m_s2 ?? 0)),
  };
  return { ...dms, target };
}

/** By the radiometer equation. */
function expectedSnr({ beam, candidate, spin }: Detection, again: Observation): number | null {
  const first = beam.observation;
  if (!first || first.telescope !== again.telescope) return null;
  const [firstMhz, againMhz] = [first, again].map(observedBand)
    .map((band) => band.numChannels * band.channelWidthMhz);
  const longer = spin ? durationS(again) / beam.spanS : 1;
  return digits(candidate.snr_or_sigma * Math.sqrt(longer * againMhz / firstMhz), 3);
}

function summarise(seen: Detection, result: Omit<Confirmation, "summary">): string {
  const { confirmed, candidate, snr_needed, snr_expected } = result;
  if (confirmed) {
    const next = seen.spin
      ? `With more days, give source_id ${idOf(seen)} to presto_fit_orbit.`
      : "presto_list_sources gives its bursts and any period.";
    return `Confirmed at S/N ${candidate!.snr_or_sigma}. ${next}`;
  }
  if (candidate && candidate.snr_or_sigma >= snr_needed) {
    return `Not confirmed: what shows at S/N ${candidate.snr_or_sigma} fails vetting ` +
      `(${candidate.reasons[0]}).`;
  }
  const expected = snr_expected === null ? "" : `, and ${snr_expected} was expected`;
  const excuse = seen.spin ? "A pulsar may scintillate, null or be eclipsed" : "Bursts may be rare";
  return `Not confirmed: S/N ${snr_needed} would have been${expected}. ${excuse}.`;
}

/** What the search of `wishesAround` says of the candidate. */
export function judgeConfirmation(
  seen: Detection,
  search: StoredSearch,
  plan: SearchPlan,
): Confirmation {
  const [beam, observation] = [toBeam(search, new Map()), search.observation!];
  // The trials that were paid for allow for an orbit, however faint the candidate was.
  const trusted = { ...seen, ownVerdict: "strong" as const };
  const isSame = (candidate: Candidate): boolean => {
    const one = { ...toDetection(beam, candidate), ownVerdict: "strong" as const };
    return isAtSameDm(one, seen) && (!seen.spin || matchSpins(one, trusted) !== null);
  };
  const candidate = search.candidates.find(isSame) ?? null;
  const name = (candidate?.method ?? (seen.spin ? "follow_up" : "single_pulse")) as MethodName;
  const { dm, snr_or_sigma: sigma, width_sec } = candidate ?? seen.candidate;
  const hit = { method: name, dm, sigma, timeS: 0, widthS: width_sec ?? 0 };
  const passes = plan.batches.filter(({ methods }) => methods.includes(name));
  const searched = METHODS[name].logTrials(hit, plan.methods[name], observation, passes);
  const logTrials = seen.spin ? foldTrials(searched) : searched;
  const allowanceSigma = METHODS[name].allowanceSigma?.(plan.methods[name], observation);
  const neededSnr = seen.spin
    ? strongFoldSnr({ logTrials: searched, allowanceSigma })
    : strongSnr(searched);
  const result = {
    confirmed: candidate?.verdict === "strong",
    candidate,
    false_alarm_probability: candidate ? digits(falseAlarmChance(sigma, logTrials), 2)! : 1,
    snr_needed: digits(neededSnr, 2)!,
    snr_expected: expectedSnr(seen, observation),
  };
  return { summary: summarise(seen, result), ...result };
}
