import { CANDIDATES_FILE, type CandidatesFile } from "../candidates/candidate.ts";
import { formatSinglepulse } from "../formats/pulses/singlepulse.ts";
import { markFoldsIfSynthetic } from "../presto/fold_files.ts";
import type { Run } from "../runs/run.ts";
import type { SearchOutcome } from "./pipeline.ts";
import type { Observation } from "../observation/observation.ts";
import { listMerged, rankDrafts } from "../candidates/ranking.ts";

// Each costs a read of the raw data; the others are cut from it when they are looked at.
const MAX_STORED_BURSTS = 20;
const MAX_STORED_EVENTS = 200_000;

/** Writes a search's products: each candidate's fold or burst, the events, and the list itself. */
export async function publish(
  run: Run,
  { drafts, coverage, pulses }: SearchOutcome,
  { engine, observation }: { engine: string; observation: Observation },
): Promise<CandidatesFile> {
  const ranked = rankDrafts(drafts, observation, coverage.frame);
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
    merged: listMerged(ranked, observation, coverage.frame),
  };
  await run.files.writeArtifact(CANDIDATES_FILE, JSON.stringify(file, null, 1));
  return file;
}
