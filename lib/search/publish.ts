import {
  CANDIDATES_FILE,
  type CandidatesFile,
  type StoredCandidate,
} from "../candidates/candidate.ts";
import { formatSinglepulse } from "../formats/pulses/singlepulse.ts";
import { markFoldsIfSynthetic } from "../presto/fold_files.ts";
import type { Run } from "../runs/run.ts";
import type { SearchOutcome } from "./pipeline.ts";
import { type Draft, reasonsOf, VERDICT_ORDER, verdictOf } from "../candidates/verdicts.ts";
import type { Observation } from "../observation/observation.ts";

// Each costs a read of the raw data; the others are cut from it when they are looked at.
const MAX_STORED_BURSTS = 20;
const MAX_STORED_EVENTS = 200_000;
const ID_PREFIXES = { periodic: "per", single_pulse: "sp" };

function digits(value: number | null, count: number): number | null {
  return value === null ? null : Number(value.toPrecision(count));
}

/** Strong before weak before interference, and then by S/N. */
export function rankDrafts(drafts: Draft[]): { candidate: StoredCandidate; draft: Draft }[] {
  const order = (draft: Draft): number => VERDICT_ORDER.indexOf(verdictOf(draft.findings));
  const counts = { periodic: 0, single_pulse: 0 };
  return drafts.toSorted((a, b) => order(a) - order(b) || b.snr_or_sigma - a.snr_or_sigma).map((
    draft,
    at,
  ) => ({
    draft,
    candidate: {
      candidate_id: `${ID_PREFIXES[draft.candidate_type]}-${
        String(++counts[draft.candidate_type]).padStart(4, "0")
      }`,
      candidate_type: draft.candidate_type,
      rank: at + 1,
      dm: Number(draft.dm.toFixed(4)),
      snr_or_sigma: Number(draft.snr_or_sigma.toFixed(2)),
      period_sec: digits(draft.period_sec, 11),
      frequency_hz: digits(draft.frequency_hz, 11),
      acceleration_m_s2: digits(draft.acceleration_m_s2, 4),
      time_sec: draft.time_sec && Number(draft.time_sec.toFixed(6)),
      width_sec: digits(draft.width_sec, 3),
      verdict: verdictOf(draft.findings),
      reasons: reasonsOf(draft.findings),
      known_source: draft.known_source,
      label: null,
      evidence_file: null,
      dm_curve: draft.dm_curve.map(([dm, sigma]) => [dm, Number(sigma.toFixed(2))]),
    },
  }));
}

/** Writes a search's products: each candidate's fold or burst, the events, and the list itself. */
export async function publish(
  run: Run,
  { drafts, coverage, pulses }: SearchOutcome,
  { engine, observation }: { engine: string; observation: Observation },
): Promise<CandidatesFile> {
  const ranked = rankDrafts(drafts);
  let burstCount = 0;
  for (const { candidate, draft: { evidence } } of ranked) {
    run.signal.throwIfAborted();
    if (
      !evidence || (candidate.candidate_type === "single_pulse" && ++burstCount > MAX_STORED_BURSTS)
    ) continue;
    candidate.evidence_file = candidate.candidate_id + evidence.suffix;
    await evidence.write(run.files.artifactPath(candidate.evidence_file));
    if (evidence.suffix === ".pfd") await markFoldsIfSynthetic(run, candidate.evidence_file);
  }
  if (pulses.length > 0) {
    const inSamples = (seconds: number): number => Math.round(seconds / observation.sampleTimeS);
    const events = pulses.toSorted((a, b) => b.sigma - a.sigma).slice(0, MAX_STORED_EVENTS)
      .sort((a, b) => a.dm - b.dm || a.timeS - b.timeS)
      .map((hit) => ({
        ...hit,
        sample: inSamples(hit.timeS),
        widthSamples: Math.max(1, inSamples(hit.widthS)),
      }));
    await run.files.writeArtifact("search.singlepulse", formatSinglepulse(events));
  }
  const file: CandidatesFile = {
    format_version: 1,
    engine,
    input_files: observation.files,
    observation,
    coverage,
    candidates: ranked.map(({ candidate }) => candidate),
  };
  await run.files.writeArtifact(CANDIDATES_FILE, JSON.stringify(file, null, 1));
  return file;
}
