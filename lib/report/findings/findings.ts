import { isSyntheticName } from "../../formats/synthetic.ts";
import { isUnfinished } from "../../runs/manifest.ts";
import type { Services } from "../../runs/services.ts";
import { byStrength, type ReportCandidate } from "./candidate.ts";
import { type Chain, readChain } from "./chain.ts";
import { markCoincidences } from "./coincidence.ts";
import { type RfiSummary, summariseRfi } from "./rfi.ts";
import { attachSensitivity, isSearch, readSearch, type Search } from "./search.ts";
import type { Source } from "./sources.ts";

/** Runs that are about other runs, and have no candidates of the sky. */
const SIDE_TOOLS = ["measure_sensitivity", "compile_candidate_report_pdf"];

/** All that the sources say, from which every form of a report is written. */
export interface Findings {
  sources: Source[];
  searches: Search[];
  chain: Chain | null;
  candidates: ReportCandidate[];
  rfi: RfiSummary;
  observationsByRun: Chain["observationsByRun"];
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
  await attachSensitivity(services.store, searches, warnings);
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
  const observationsByRun = new Map([
    ...searches.map(({ source, observation }) => [source.id, observation] as const),
    ...chain?.observationsByRun ?? [],
  ]);
  // A copy of simulated data, and a run of the Python server, tell it by the source's name alone.
  const syntheticRuns = new Set(
    sources.filter(({ id, manifest }) =>
      manifest?.synthetic || isSyntheticName(observationsByRun.get(id)?.source_name)
    ).map(({ id }) => id),
  );
  for (const [at, candidate] of candidates.toSorted(byStrength).entries()) {
    candidate.rank = at + 1;
    candidate.synthetic ||= syntheticRuns.has(candidate.source_run_id);
  }
  if (!searches[0]?.observation && !chain?.observation) {
    warnings.push("The observation is unknown: no header, readfile run or .inf could be read.");
  }
  const rfi = await summariseRfi(sources, warnings);
  const isSynthetic = syntheticRuns.size > 0 || candidates.some(({ synthetic }) => synthetic);
  return {
    sources,
    searches,
    chain,
    candidates,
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
