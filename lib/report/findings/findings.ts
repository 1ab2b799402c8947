import { readInf } from "../../formats/inf.ts";
import { isSyntheticName } from "../../formats/synthetic.ts";
import { isUnfinished } from "../../runs/manifest.ts";
import type { Services } from "../../runs/services.ts";
import { byStrength, type ReportCandidate } from "./candidate.ts";
import { readChainCandidates } from "./chain.ts";
import { markCoincidences } from "./coincidence.ts";
import { describeObservation, describesMask, type ObservationFacts } from "./observation.ts";
import { findOrigin } from "./origin.ts";
import { markRepeats } from "./repeats.ts";
import { type RfiSummary, summariseRfi } from "./rfi.ts";
import { attachSensitivity, isSearch, readSearch, type Search } from "./search.ts";
import type { Source } from "./sources.ts";

/** Runs that are about other runs, and have no candidates of the sky. */
const SIDE_TOOLS = ["measure_sensitivity", "compile_candidate_report_pdf"];

/** The single runs among the sources, taken together. */
export interface Chain {
  sources: Source[];
  inputFiles: string[];
  observation: ObservationFacts | null;
  /** Sorted; those at which a series was made or searched. */
  dms: number[];
  candidates: ReportCandidate[];
}

/** All that the sources say, from which every form of a report is written. */
export interface Findings {
  sources: Source[];
  searches: Search[];
  chain: Chain | null;
  candidates: ReportCandidate[];
  rfi: RfiSummary;
  syntheticRuns: Set<string>;
  isSynthetic: boolean;
}

export function hasFailed({ manifest }: Source): boolean {
  return manifest?.status === "FAILED" || manifest?.status === "TIMEOUT";
}

export function outcomeWarnings(source: Source): string[] {
  const { id, manifest } = source;
  if (!manifest || manifest.status === "SUCCESS") return [];
  const outcome = isUnfinished(manifest)
    ? "has not ended, so its products may be incomplete"
    : `ended as ${manifest.status}: ${manifest.error ?? "no cause was recorded"}`;
  return [`The ${manifest.tool} run ${id} ${outcome}.`];
}

async function trialDms(sources: Source[], candidates: ReportCandidate[]): Promise<number[]> {
  const dms = candidates.filter(({ folded }) => !folded).map(({ dm }) => dm);
  for (const { name, path } of sources.flatMap((source) => source.files)) {
    if (!name.endsWith(".inf") || describesMask(name)) continue;
    dms.push((await readInf(path).catch(() => null))?.radio?.dm ?? null);
  }
  const rounded = dms.flatMap((dm) => dm === null ? [] : Number(dm.toFixed(2)));
  return [...new Set(rounded)].sort((a, b) => a - b);
}

async function readChain(
  { settings, store }: Services,
  sources: Source[],
  warnings: string[],
): Promise<Chain> {
  const origins = new Map<string, string | null>();
  for (const { id, manifest } of sources) origins.set(id, await findOrigin(store, manifest));
  const candidates = await readChainCandidates(sources, warnings);
  for (const candidate of candidates) candidate.input_file = origins.get(candidate.source_run_id)!;
  // Runs of unknown origin may be of different data, so their candidates are never matched.
  Map.groupBy(candidates, (c) => c.input_file ?? c.source_run_id).forEach(markRepeats);
  const inputFiles = [...new Set(origins.values())].filter((origin) => origin !== null);
  const observation = await describeObservation(settings, inputFiles.slice(0, 1), sources);
  return { sources, inputFiles, observation, dms: await trialDms(sources, candidates), candidates };
}

/** Each search numbers its own candidates, so where there are others its ids get a prefix. */
function makeIdsUnique(searches: Search[], hasOthers: boolean): void {
  for (const [at, { candidates }] of searches.entries()) {
    const prefix = hasOthers || searches.length > 1 ? `s${at + 1}-` : "";
    for (const candidate of candidates) {
      // Ids become file names.
      candidate.candidate_id = prefix + candidate.candidate_id.replace(/[^\w+-]/g, "_");
    }
  }
}

export async function gatherFindings(
  services: Services,
  sources: Source[],
  warnings: string[],
): Promise<Findings> {
  warnings.push(...sources.flatMap(outcomeWarnings));
  const searches: Search[] = [];
  for (const source of sources.filter(isSearch)) {
    const search = await readSearch(services, source, warnings);
    if (search) searches.push(search);
  }
  await attachSensitivity(services.store, searches);
  const singles = sources.filter((source) =>
    !isSearch(source) && !SIDE_TOOLS.includes(source.manifest?.tool ?? "") &&
    (source.manifest || source.files.length > 0)
  );
  const chain = singles.length > 0 ? await readChain(services, singles, warnings) : null;
  makeIdsUnique(searches, Boolean(chain?.candidates.length));
  markCoincidences(searches.map((search) => ({
    ...search,
    isBarycentric: search.stored.coverage.frame === "barycentric",
  })));
  const candidates = [...searches, ...chain ? [chain] : []].flatMap((part) => part.candidates);
  const synthetic = new Set(sources.filter((s) => s.manifest?.synthetic).map(({ id }) => id));
  // A copy of simulated data, and a run of the Python server, tell it by the source's name alone.
  const isMarked = (seen: ObservationFacts | null): boolean => isSyntheticName(seen?.source_name);
  for (const { source, observation } of searches) {
    if (isMarked(observation)) synthetic.add(source.id);
  }
  if (chain && isMarked(chain.observation)) { for (const { id } of singles) synthetic.add(id); }
  for (const [at, candidate] of candidates.toSorted(byStrength).entries()) {
    candidate.rank = at + 1;
    candidate.synthetic = synthetic.has(candidate.source_run_id);
  }
  if (!searches[0]?.observation && !chain?.observation) {
    warnings.push("The observation is unknown: no header, readfile run or .inf could be read.");
  }
  const rfi = await summariseRfi(sources, warnings);
  const isSynthetic = synthetic.size > 0;
  return { sources, searches, chain, candidates, rfi, syntheticRuns: synthetic, isSynthetic };
}

export function inputFilesOf({ searches, chain }: Findings): string[] {
  const searched = searches.flatMap(({ stored }) => stored.input_files.slice(0, 1));
  return [...new Set([...searched, ...chain?.inputFiles ?? []])];
}
