import { isSyntheticName } from "../../formats/synthetic.ts";
import { isUnfinished } from "../../runs/manifest.ts";
import type { Services } from "../../runs/services.ts";
import { byInterest, byStrength, type Listed } from "../../candidates/listed.ts";
import type { Source } from "../../sources/source.ts";
import { type Chain, readChain } from "./chain.ts";
import { type RfiSummary, summariseRfi } from "./rfi.ts";
import { attachSources, isSearch, readSearches, type Search } from "./search.ts";
import type { RunFolder } from "../../runs/run_folders.ts";

/** Runs that are about other runs, and have no candidates of the sky. */
const SIDE_TOOLS = ["measure_sensitivity", "compile_candidate_report_pdf"];

/** All that the runs say, from which every form of a report is written. */
export interface Findings {
  folders: RunFolder[];
  searches: Search[];
  chain: Chain | null;
  candidates: Listed[];
  /** Of the searches, best first. */
  sources: Source[];
  rfi: RfiSummary;
  observationsByRun: Chain["observationsByRun"];
  syntheticRuns: Set<string>;
  isSynthetic: boolean;
}

export function hasFailed({ manifest }: RunFolder): boolean {
  return manifest?.status === "FAILED" || manifest?.status === "TIMEOUT";
}

export function outcomeWarnings(folder: RunFolder): string[] {
  const { id, manifest } = folder;
  if (!manifest || manifest.status === "SUCCESS") return [];
  const outcome = isUnfinished(manifest)
    ? "has not ended, so its products may be incomplete"
    : `ended as ${manifest.status}: ${manifest.error ?? "no cause was recorded"}`;
  return [`The ${manifest.tool} run ${id} ${outcome}.`];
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
  folders: RunFolder[],
  warnings: string[],
): Promise<Findings> {
  warnings.push(...folders.flatMap(outcomeWarnings));
  const searches = await readSearches(services, folders, warnings);
  const singles = folders.filter((folder) =>
    !isSearch(folder) && !SIDE_TOOLS.includes(folder.manifest?.tool ?? "") &&
    (folder.manifest || folder.files.length > 0)
  );
  const chain = singles.length > 0 ? await readChain(services, singles, warnings) : null;
  makeIdsUnique(searches, Boolean(chain?.candidates.length));
  const candidates = [...searches, ...chain ? [chain] : []].flatMap((part) => part.candidates);
  const observationsByRun = new Map([
    ...searches.map(({ stored }) => [stored.runId, stored.observation] as const),
    ...chain?.observationsByRun ?? [],
  ]);
  // A copy of simulated data, and a run of the Python server, tell it by the source's name alone.
  const syntheticRuns = new Set(
    folders.filter(({ id, manifest }) =>
      manifest?.synthetic || isSyntheticName(observationsByRun.get(id)?.sourceName)
    ).map(({ id }) => id),
  );
  for (const [at, candidate] of candidates.toSorted(byStrength).entries()) {
    candidate.rank = at + 1;
    candidate.synthetic ||= syntheticRuns.has(candidate.source_run_id);
    candidate.observation = observationsByRun.get(candidate.source_run_id);
  }
  for (const [at, candidate] of candidates.toSorted(byInterest).entries()) {
    candidate.night_rank = at + 1;
  }
  if (!searches[0]?.stored.observation && !chain?.observation) {
    warnings.push("The observation is unknown: no header, readfile run or .inf could be read.");
  }
  const rfi = await summariseRfi(folders, searches, warnings);
  const isSynthetic = syntheticRuns.size > 0 || candidates.some(({ synthetic }) => synthetic);
  return {
    folders,
    searches,
    chain,
    candidates,
    sources: await attachSources(services, searches),
    rfi,
    observationsByRun,
    syntheticRuns,
    isSynthetic,
  };
}

export function inputFilesOf({ searches, chain }: Findings): string[] {
  const searched = searches.flatMap(({ stored }) => stored.input_files.slice(0, 1));
  return [...new Set([...searched, ...chain?.inputFiles ?? []])];
}
