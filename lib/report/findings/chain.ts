import type { Settings } from "../../config/settings.ts";
import { readInf } from "../../formats/presto/inf.ts";
import { RAW_NAME } from "../../formats/raw/formats.ts";
import type { Observation } from "../../observation/observation.ts";
import type { Services } from "../../runs/services.ts";
import type { Listed } from "../../candidates/listed.ts";
import { listSingleRuns } from "../../candidates/single_runs/listing.ts";
import { describesMask, recoverObservation } from "../../candidates/run_observation.ts";
import { markRepeats } from "../../candidates/single_runs/repeats.ts";
import type { RunFolder } from "../../runs/run_folders.ts";
import type { Manifest } from "../../runs/manifest.ts";
import type { RunStore } from "../../runs/store.ts";

const RUN_PRODUCT = /(?:^|[/\\])(\d{8}T\d{6}Z-[A-Z2-7]{6})[/\\]artifacts[/\\]/;
const MAX_CHAIN_LENGTH = 50;

/** A run's main input as tools take it. The Python server kept it only as a container's path. */
function mainInput({ input_files, inputs, container_inputs }: Manifest): string | undefined {
  return input_files[0]?.given ?? container_inputs.input_file?.replace(/^\/(data|runs)\//, "") ??
    Object.values(inputs).find((value) => RUN_PRODUCT.test(value));
}

/** The raw data, or the file in the data folder, from which a run's products descend. */
export async function findOrigin(
  store: RunStore,
  last: Manifest | null,
  warnings: string[],
): Promise<string | null> {
  let manifest = last;
  for (let step = 0; manifest && step < MAX_CHAIN_LENGTH; step++) {
    const input = mainInput(manifest);
    if (input === undefined) break;
    const parentId = RUN_PRODUCT.exec(input)?.[1];
    if (!parentId || RAW_NAME.test(input)) return input;
    manifest = await store.readIfWhole(parentId, warnings);
  }
  return null;
}

/** They find candidates, in lists that no reader here takes. */
const UNREAD_TOOLS = ["search_bin", "stacksearch"];

/** The single runs among the folders, taken together. */
export interface Chain {
  folders: RunFolder[];
  inputFiles: string[];
  /** That of the first input file. */
  observation?: Observation;
  observationsByRun: Map<string, Observation | undefined>;
  /** Sorted; those at which a series was made or searched. */
  dms: number[];
  candidates: Listed[];
}

async function trialDms(folders: RunFolder[], candidates: Listed[]): Promise<number[]> {
  const dms = candidates.filter((row) => row.candidate_type !== "folded").map(({ dm }) => dm);
  for (const { name, path } of folders.flatMap((folder) => folder.files)) {
    if (!name.endsWith(".inf") || describesMask(name)) continue;
    dms.push((await readInf(path).catch(() => null))?.radio?.dm ?? null);
  }
  const rounded = dms.flatMap((dm) => dm === null ? [] : Number(dm.toFixed(2)));
  return [...new Set(rounded)].sort((a, b) => a - b);
}

/** Each run is described by its own data and their products, never by another observation's. */
async function describeEach(
  settings: Settings,
  origins: Map<RunFolder, string | null>,
): Promise<Chain["observationsByRun"]> {
  const described: Chain["observationsByRun"] = new Map();
  for (const own of Map.groupBy(origins.keys(), (run) => origins.get(run) ?? run).values()) {
    const origin = origins.get(own[0]);
    const facts = await recoverObservation(settings, origin ? [origin] : [], own);
    for (const { id } of own) described.set(id, facts);
  }
  return described;
}

function unreadWarnings({ id, manifest }: RunFolder): string[] {
  if (!manifest || !UNREAD_TOOLS.includes(manifest.tool)) return [];
  return [
    `The candidates of the ${manifest.tool} run ${id} are not in this report: see that run's result.`,
  ];
}

export async function readChain(
  { settings, store }: Services,
  folders: RunFolder[],
  warnings: string[],
): Promise<Chain> {
  warnings.push(...folders.flatMap(unreadWarnings));
  const origins = new Map<RunFolder, string | null>();
  for (const folder of folders) {
    origins.set(folder, await findOrigin(store, folder.manifest, warnings));
  }
  const originsByRun = new Map([...origins].map(([{ id }, origin]) => [id, origin]));
  const candidates = await listSingleRuns(folders, warnings);
  for (const one of candidates) one.input_file = originsByRun.get(one.source_run_id) ?? null;
  const inputFiles = [...new Set(origins.values())].filter((origin) => origin !== null);
  const observationsByRun = await describeEach(settings, origins);
  const first = folders.find((folder) => origins.get(folder) === inputFiles[0]);
  let observation = first && observationsByRun.get(first.id);
  if (inputFiles.length <= 1) {
    // With no sign of a second observation, runs that tell nothing are taken to be of the one.
    observation ??= [...observationsByRun.values()].find(Boolean);
    for (const [id, own] of observationsByRun) observationsByRun.set(id, own ?? observation);
  }
  // Runs of unknown origin may be of different data, so their candidates are never matched.
  for (const rows of Map.groupBy(candidates, (c) => c.input_file ?? c.source_run_id).values()) {
    markRepeats(rows, observationsByRun.get(rows[0].source_run_id));
  }
  return {
    folders,
    inputFiles,
    observation,
    observationsByRun,
    dms: await trialDms(folders, candidates),
    candidates,
  };
}
