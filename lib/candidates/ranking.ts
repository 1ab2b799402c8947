import { epochAfter, mjdOf } from "../observation/epoch.ts";
import { durationS, type Frame, type Observation } from "../observation/observation.ts";
import type { StoredCandidate } from "./candidate.ts";
import { ID_PREFIXES } from "./listed.ts";
import { doubts, type Draft, reasonsOf, rejects, VERDICT_ORDER, verdictOf } from "./verdicts.ts";

/** For each candidate: a bright pulsar has thousands of pulses. */
const MAX_MERGED = 500;

export interface Ranked {
  candidate: StoredCandidate;
  draft: Draft;
}

export function digits(value: number | null | undefined, count: number): number | null {
  return Number.isFinite(value) ? Number(value!.toPrecision(count)) : null;
}

/** Reasons give it to a tenth. Rounded twice, 14.451 would be 14.5 there and 14.4 in a table. */
export function storedSnr(snr: number): number {
  const rounded = Number(snr.toFixed(2));
  return rounded.toFixed(1) === snr.toFixed(1) ? rounded : Number(snr.toFixed(6));
}

function idOf({ candidate_type }: Draft, number: number): string {
  return `${ID_PREFIXES[candidate_type]}-${String(number).padStart(4, "0")}`;
}

function toCandidate(
  draft: Draft,
  place: Pick<StoredCandidate, "candidate_id" | "rank">,
  observation: Observation,
  periodFrame: Frame,
): StoredCandidate {
  const { candidate_type, method, time_sec = null, findings } = draft;
  return {
    ...{ ...place, candidate_type },
    dm: Number(draft.dm.toFixed(4)),
    snr_or_sigma: storedSnr(draft.snr_or_sigma),
    period_sec: digits(draft.period_sec, 12),
    frequency_hz: digits(draft.frequency_hz, 12),
    acceleration_m_s2: digits(draft.acceleration_m_s2, 4),
    time_sec: time_sec && Number(time_sec.toFixed(6)),
    width_sec: digits(draft.width_sec, 3),
    verdict: verdictOf(findings),
    reasons: reasonsOf(findings),
    known_source: draft.known_source ?? null,
    label: null,
    method,
    frame: time_sec === null ? periodFrame : observation.frame,
    epoch_mjd: draft.epoch_mjd ??
      mjdOf(epochAfter(observation.start, time_sec ?? durationS(observation) / 2)),
    period_error_sec: digits(draft.period_error_sec, 2),
    dm_error: digits(draft.dm_error, 2),
    acceleration_error_m_s2: digits(draft.acceleration_error_m_s2, 2),
    band_mhz: draft.band_mhz?.map((mhz) => Number(mhz.toFixed(3))) ?? null,
    merged_into: null,
    evidence_file: null,
    dm_curve: draft.dm_curve.map(([dm, sigma]) => [dm, Number(sigma.toFixed(2))]),
  };
}

/** Strong before weak before interference, and then by S/N. `frame` is that of the periods. */
export function rankDrafts(drafts: Draft[], observation: Observation, frame: Frame): Ranked[] {
  const order = (draft: Draft): number => VERDICT_ORDER.indexOf(verdictOf(draft.findings));
  const counts = { periodic: 0, single_pulse: 0 };
  return drafts.toSorted((a, b) => order(a) - order(b) || b.snr_or_sigma - a.snr_or_sigma)
    .map((draft, at) => {
      const place = { candidate_id: idOf(draft, ++counts[draft.candidate_type]), rank: at + 1 };
      return { draft, candidate: toCandidate(draft, place, observation, frame) };
    });
}

/** What each candidate absorbed. None is a source of its own, so none is strong. */
export function listMerged(
  ranked: Ranked[],
  observation: Observation,
  frame: Frame,
): StoredCandidate[] {
  const under = ({ absorbed = [] }: Draft): Draft[] =>
    absorbed.flatMap((one) => [one, ...under(one)]);
  let rank = ranked.length;
  return ranked.flatMap(({ draft, candidate: { candidate_id: owner, verdict } }) =>
    under(draft).sort((a, b) => b.snr_or_sigma - a.snr_or_sigma).slice(0, MAX_MERGED)
      .map((merged, at) => {
        const place = { candidate_id: `${owner}-m${at + 1}`, rank: ++rank };
        const finding = (verdict === "interference" ? rejects : doubts)(`merged into ${owner}`);
        const findings = [finding, ...merged.findings];
        const listed = toCandidate({ ...merged, findings }, place, observation, frame);
        return { ...listed, merged_into: owner, dm_curve: [] };
      })
  );
}
