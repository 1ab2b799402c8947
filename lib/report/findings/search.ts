import {
  CANDIDATES_FILE,
  type CandidatesFile,
  readCandidatesFile,
} from "../../candidates/candidate.ts";
import { type Sensitivity, sensitivitySchema } from "../../formats/sensitivity.ts";
import { isRunId } from "../../runs/run_id.ts";
import type { Services } from "../../runs/services.ts";
import type { RunStore } from "../../runs/store.ts";
import { type Label, readLabels } from "../../candidates/labels.ts";
import { newCandidate, type ReportCandidate } from "./candidate.ts";
import { describeObservation, type ObservationFacts } from "./observation.ts";
import { fileNamed, orSkipped, type Source } from "./sources.ts";

/** One finished search: one observation, beam or pointing. */
export interface Search {
  source: Source;
  stored: CandidatesFile;
  observation: ObservationFacts | null;
  /** From the newest measure_sensitivity run of this search. */
  sensitivity: (Sensitivity & { runId: string }) | null;
  /** In the order of `stored.candidates`. */
  candidates: ReportCandidate[];
}

export function isSearch({ manifest, files }: Source): boolean {
  return manifest ? manifest.tool === "search" : files.some(({ name }) => name === CANDIDATES_FILE);
}

/** Null, with a warning, for a search that left no list of candidates. */
export async function readSearch(
  { settings, store }: Services,
  source: Source,
  warnings: string[],
): Promise<Search | null> {
  const file = fileNamed(source, CANDIDATES_FILE);
  if (!file) {
    warnings.push(
      `The search ${source.id} has no ${CANDIDATES_FILE}: none of it is in this report.`,
    );
    return null;
  }
  const stored = await orSkipped(file.relativePath, warnings, () => readCandidatesFile(file.path));
  if (!stored) return null;
  const labels = isRunId(source.id)
    ? await readLabels(store, source.id, warnings)
    : new Map<string, Label>();
  const candidates = stored.candidates.map(({ evidence_file, dm_curve: _, rank, ...found }) => {
    const evidence = evidence_file === null ? null : fileNamed(source, evidence_file) ?? null;
    if (evidence_file !== null && !evidence) {
      warnings.push(`${source.id}/artifacts/${evidence_file} is missing or is a link.`);
    }
    return newCandidate(source.id, file, {
      ...found,
      source_stage: "search",
      source_candidate_id: found.candidate_id,
      input_file: stored.input_files[0] ?? null,
      native_rank: rank,
      acceleration_or_z: found.acceleration_m_s2,
      folded: evidence_file?.endsWith(".pfd") ?? false,
      label: labels.get(found.candidate_id) ?? null,
      raw_metadata: { engine: stored.engine, frame: stored.coverage.frame, evidence_file },
      evidence,
      spanS: stored.coverage.seconds_searched,
    });
  });
  const observation = await describeObservation(settings, stored.input_files, [source]);
  return { source, stored, observation, sensitivity: null, candidates };
}

/** Looks through the runs made since the oldest of the searches. */
export async function attachSensitivity(
  store: RunStore,
  searches: Search[],
  warnings: string[],
): Promise<void> {
  const waiting = new Map(searches.map((search) => [search.source.id, search]));
  const [oldestSecond] = searches[0]?.source.id.split("-") ?? [];
  for (const runId of await store.listIds()) {
    if (waiting.size === 0 || runId < oldestSecond) return;
    const manifest = await store.readIfWhole(runId, warnings);
    if (manifest?.tool !== "measure_sensitivity") continue;
    const measured = sensitivitySchema.safeParse(manifest.result).data;
    const search = measured && waiting.get(measured.search_run_id);
    if (!search) continue;
    search.sensitivity = { ...measured, runId };
    waiting.delete(measured.search_run_id);
  }
}
