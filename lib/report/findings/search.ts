import { CANDIDATES_FILE } from "../../candidates/candidate.ts";
import type { Listed } from "../../candidates/listed.ts";
import { type JudgedSearch, judgeSearches } from "../../candidates/search_candidates.ts";
import { readStoredSearch, type StoredSearch } from "../../candidates/stored_search.ts";
import { readSurvey } from "../../candidates/beams/beam_index.ts";
import { secondsBetween } from "../../observation/epoch.ts";
import { idOf, type Source } from "../../sources/source.ts";
import { readSources } from "../../sources/stored_sources.ts";
import { type Sensitivity, sensitivitySchema } from "../../formats/sensitivity.ts";
import type { Services } from "../../runs/services.ts";
import type { RunStore } from "../../runs/store.ts";
import { fileNamed, orSkipped, type RunFolder } from "../../runs/run_folders.ts";
import { listsCandidates } from "../../runs/manifest.ts";

/** One finished search: one observation, beam or pointing. */
export interface Search {
  stored: JudgedSearch;
  /** From the newest measure_sensitivity run of this search. */
  sensitivity: (Sensitivity & { runId: string }) | null;
  /** In the order of `stored.candidates`. */
  candidates: Listed[];
}

export function isSearch({ manifest, files }: RunFolder): boolean {
  return manifest ? listsCandidates(manifest) : files.some(({ name }) => name === CANDIDATES_FILE);
}

function list(stored: JudgedSearch, folder: RunFolder, warnings: string[]): Listed[] {
  const { engine, coverage, labels, input_files } = stored;
  return stored.candidates.map((found) => {
    const { candidate_id, evidence_file } = found;
    const evidence = fileNamed(folder, evidence_file ?? "");
    if (evidence_file !== null && !evidence) {
      warnings.push(`${folder.id}/artifacts/${evidence_file} is missing or is a link.`);
    }
    return {
      ...found,
      source_stage: "search",
      source_file: fileNamed(folder, CANDIDATES_FILE)!.relativePath,
      source_run_id: folder.id,
      source_candidate_id: candidate_id,
      native_rank: found.rank,
      input_file: input_files[0] ?? null,
      opinions: labels.get(candidate_id) ?? {},
      raw_metadata: { engine, frame: coverage.frame, evidence_file },
      paths: {},
      evidence,
    };
  });
}

/** A search that left no list of candidates is left out, with a warning. */
export async function readSearches(
  services: Services,
  folders: RunFolder[],
  warnings: string[],
): Promise<Search[]> {
  const whole = new Map<RunFolder, StoredSearch>();
  for (const folder of folders.filter(isSearch)) {
    const read = (): Promise<StoredSearch> => readStoredSearch(services.settings, folder);
    const search = await orSkipped(`the search ${folder.id}`, warnings, read);
    if (search) whole.set(folder, search);
  }
  if (whole.size === 0) return [];
  const judged = await judgeSearches({ ...services, warnings }, [...whole.values()]);
  const searches = [...whole.keys()].map((folder, at): Search => (
    { stored: judged[at], sensitivity: null, candidates: list(judged[at], folder, warnings) }
  ));
  await attachSensitivity(services.store, searches, warnings);
  return searches.sort(inObservingOrder);
}

/** So that `s1` is the first beam, and not the one whose search happened to start first. */
function inObservingOrder({ stored: a }: Search, { stored: b }: Search): number {
  const [p, q] = [a.observation, b.observation];
  return p && q && (secondsBetween(q.start, p.start) || (p.beam ?? 0) - (q.beam ?? 0)) ||
    String(a.input_files[0]).localeCompare(b.input_files[0], "en", { numeric: true });
}

/** Tells each row its source. A search that is still running has none yet. */
export async function attachSources(services: Services, searches: Search[]): Promise<Source[]> {
  const runIds = searches.map(({ stored }) => stored.runId);
  if (runIds.length === 0 || (await readSurvey(services)).runIds.isDisjointFrom(new Set(runIds))) {
    return [];
  }
  const sources = (await readSources({ ...services, warnings: [] })).foundBy(runIds);
  const ids = new Map(
    sources.flatMap(({ id, detections }) => detections.map((one) => [idOf(one), id])),
  );
  for (const row of searches.flatMap(({ candidates }) => candidates)) {
    row.source_id = ids.get(`${row.source_run_id}:${row.source_candidate_id}`);
  }
  return sources;
}

/** Looks through the runs made since the oldest of the searches. */
async function attachSensitivity(
  store: RunStore,
  searches: Search[],
  warnings: string[],
): Promise<void> {
  const waiting = new Map(searches.map((search) => [search.stored.runId, search]));
  const [oldestSecond] = searches[0].stored.runId.split("-");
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
