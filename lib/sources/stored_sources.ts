import { readSurvey } from "../candidates/beams/beam_index.ts";
import type { Survey } from "../candidates/beams/survey.ts";
import { type Reader, readSearchCandidates } from "../candidates/search_candidates.ts";
import { CodedError, quote } from "../errors.ts";
import { withSearchesOfFolders } from "../runs/run_folders.ts";
import { byMerit } from "./detection.ts";
import { groupDetections } from "./grouping.ts";
import { type Selection, selectSources } from "./selection.ts";
import { idOf, type Source, toSource } from "./source.ts";

/** The sources of a survey: strong before weak before interference, and then by S/N. */
export class Sources {
  readonly all: Source[];
  readonly #byRun = new Map<string, Set<Source>>();

  constructor(readonly survey: Survey) {
    this.all = groupDetections(survey).map(toSource)
      .sort((a, b) => byMerit(a.detections[0], b.detections[0]));
    for (const { runId } of survey.beams) this.#byRun.set(runId, new Set());
    for (const source of this.all) {
      for (const { beam } of source.detections) this.#byRun.get(beam.runId)!.add(source);
    }
  }

  /** Those that any of the searches found, each with all its detections. */
  foundBy(runIds: string[]): Source[] {
    const found = new Set(runIds.flatMap((runId) => [...this.#byRun.get(runId) ?? []]));
    return [...found].sort((a, b) => byMerit(a.detections[0], b.detections[0]));
  }
}

const sourcesOfSurveys = new WeakMap<Survey, Sources>();

/** Those of all the stored searches. */
export async function readSources(services: Reader): Promise<Sources> {
  const survey = await readSurvey(services, services.warnings);
  if (!sourcesOfSurveys.has(survey)) sourcesOfSurveys.set(survey, new Sources(survey));
  return sourcesOfSurveys.get(survey)!;
}

/** With no run ids, of all searches. A run without candidates is refused, not read as "none". */
export async function findSources(
  services: Reader,
  runIds: string[],
  selection: Selection,
): Promise<Source[]> {
  const searchIds = await withSearchesOfFolders(services.store, runIds, services.warnings);
  const sources = await readSources(services);
  for (const runId of searchIds) {
    if (!sources.survey.runIds.has(runId)) await readSearchCandidates(services, runId);
  }
  if (sources.survey.beams.length === 0) services.warnings.push("No finished search is stored.");
  return selectSources(runIds.length > 0 ? sources.foundBy(searchIds) : sources.all, selection);
}

/** The id of any of its detections names a source, so an id outlasts the deletion of other runs. */
export async function readSource(services: Reader, sourceId: string): Promise<Source> {
  const wanted = sourceId.trim().toUpperCase();
  const found = (await readSources(services)).foundBy([wanted.split(":")[0]])
    .find(({ detections }) => detections.some((one) => idOf(one).toUpperCase() === wanted));
  if (found) return found;
  const problem = `there is no source ${quote(sourceId)}`;
  throw new CodedError("SOURCE_NOT_FOUND", problem, "Take a source_id from presto_list_sources.");
}
