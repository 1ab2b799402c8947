import type { Settings } from "../../config/settings.ts";
import { readInf } from "../../formats/presto/inf.ts";
import type { Services } from "../../runs/services.ts";
import type { ReportCandidate } from "./candidate.ts";
import { readChainCandidates } from "./chain_candidates.ts";
import { describeObservation, describesMask, type ObservationFacts } from "./observation.ts";
import { findOrigin } from "./origin.ts";
import { markRepeats } from "./repeats.ts";
import { summariseRfi } from "./rfi.ts";
import type { Source } from "./sources.ts";

/** They find candidates, in lists that no reader here takes. */
const UNREAD_TOOLS = ["search_bin", "stacksearch"];

/** The single runs among the sources, taken together. */
export interface Chain {
  sources: Source[];
  inputFiles: string[];
  /** That of the first input file. */
  observation: ObservationFacts | null;
  observationsByRun: Map<string, ObservationFacts | null>;
  /** Sorted; those at which a series was made or searched. */
  dms: number[];
  /** By the newest mask among these runs. */
  percentMasked: number | null;
  candidates: ReportCandidate[];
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

/** Each run is described by its own data and their products, never by another observation's. */
async function describeEach(
  settings: Settings,
  origins: Map<Source, string | null>,
): Promise<Chain["observationsByRun"]> {
  const described: Chain["observationsByRun"] = new Map();
  for (const own of Map.groupBy(origins.keys(), (run) => origins.get(run) ?? run).values()) {
    const origin = origins.get(own[0]);
    const facts = await describeObservation(settings, origin ? [origin] : [], own);
    for (const { id } of own) described.set(id, facts);
  }
  return described;
}

function unreadWarnings({ id, manifest }: Source): string[] {
  if (!manifest || !UNREAD_TOOLS.includes(manifest.tool)) return [];
  return [
    `The candidates of the ${manifest.tool} run ${id} are not in this report: see that run's result.`,
  ];
}

export async function readChain(
  { settings, store }: Services,
  sources: Source[],
  warnings: string[],
): Promise<Chain> {
  warnings.push(...sources.flatMap(unreadWarnings));
  const origins = new Map<Source, string | null>();
  for (const source of sources) {
    origins.set(source, await findOrigin(store, source.manifest, warnings));
  }
  const originsByRun = new Map([...origins].map(([{ id }, origin]) => [id, origin]));
  const candidates = await readChainCandidates(sources, warnings);
  for (const one of candidates) one.input_file = originsByRun.get(one.source_run_id) ?? null;
  // Runs of unknown origin may be of different data, so their candidates are never matched.
  Map.groupBy(candidates, (c) => c.input_file ?? c.source_run_id).forEach(markRepeats);
  const inputFiles = [...new Set(origins.values())].filter((origin) => origin !== null);
  const observationsByRun = await describeEach(settings, origins);
  const first = sources.find((source) => origins.get(source) === inputFiles[0]);
  let observation = first ? observationsByRun.get(first.id) ?? null : null;
  if (inputFiles.length <= 1) {
    // With no sign of a second observation, runs that tell nothing are taken to be of the one.
    observation ??= [...observationsByRun.values()].find(Boolean) ?? null;
    for (const [id, own] of observationsByRun) observationsByRun.set(id, own ?? observation);
  }
  return {
    sources,
    inputFiles,
    observation,
    observationsByRun,
    dms: await trialDms(sources, candidates),
    // The report's own summary of all masks warns of those that are damaged.
    percentMasked: (await summariseRfi(sources, [])).pct_masked,
    candidates,
  };
}
