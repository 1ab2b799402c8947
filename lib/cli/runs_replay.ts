import { join } from "path";
import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { ifFound } from "../files.ts";
import { sha256OfFile } from "../runs/hashes.ts";
import type { Manifest } from "../runs/manifest.ts";
import type { RunStore } from "../runs/store.ts";
import { isSameInput } from "../search/resume.ts";
import { connectForCommand } from "./connect.ts";
import { isProduct } from "./search_inputs.ts";
import { formatTable, print, printJson } from "./terminal.ts";

/** The recorded hash serves even when the product has been pruned since. */
async function productHashes(
  store: RunStore,
  manifest: Manifest,
): Promise<Map<string, string | null>> {
  const hashes = new Map<string, string | null>();
  for (const name of manifest.artifacts) {
    hashes.set(
      name,
      manifest.artifact_sha256[name] ??
        await ifFound(sha256OfFile(store.path(manifest.run_id, "artifacts", name))),
    );
  }
  return hashes;
}

/** A hash is undefined if the run had no such product, and null if it is gone and had none. */
export function compareProduct(old?: string | null, fresh?: string | null): string {
  if (fresh === undefined) return "missing";
  if (old === undefined) return "new";
  if (old === null || fresh === null) return "unknown";
  return old === fresh ? "identical" : "different";
}

/** `search` at a terminal takes files from anywhere, so the data folder may have been another. */
export async function dataDirOf({ input_files }: Manifest, dataDir: string): Promise<string> {
  const input = input_files.find(({ given }) => !isProduct(given));
  if (!input || await ifFound(Deno.realPath(join(dataDir, input.given))) === input.path) {
    return dataDir;
  }
  const isThere = input.path.endsWith(join("/", input.given)) &&
    await ifFound(Deno.stat(input.path));
  return isThere ? input.path.slice(0, -input.given.length) : dataDir;
}

async function describeChanges(before: Manifest, after: Manifest): Promise<string[]> {
  const keys = ["image_id", "presto_version", "server_version"] as const;
  const notes = keys.filter((key) => before[key] !== after[key]).map((key) =>
    `${key} was ${before[key]}, and is ${after[key]}.`
  );
  for (const input of before.input_files) {
    if (!await isSameInput(input)) notes.push(`The input ${input.given} has changed or moved.`);
  }
  return notes;
}

export async function replayRun(
  runId: string,
  store: RunStore,
  settings: Settings,
  json: boolean,
): Promise<number> {
  const before = await store.read(runId);
  if (!before.arguments) {
    const problem =
      `${runId} was made by the Python server, which did not record all its arguments`;
    throw new CodedError(
      "CANNOT_REPLAY",
      problem,
      "Call the tool again with the inputs that `runs show` prints.",
    );
  }
  await using server = await connectForCommand(settings.homeDir, {
    PRESTO_DATA_DIR: await dataDirOf(before, settings.dataDir),
  });
  const after = await store.read((await server.run(before.tool, before.arguments)).run_id);
  const [old, fresh] = [await productHashes(store, before), await productHashes(store, after)];
  const names = [...new Set([...old.keys(), ...fresh.keys()])].sort();
  const outcome = (name: string): string => compareProduct(old.get(name), fresh.get(name));
  const having = (wanted: string): string[] => names.filter((name) => outcome(name) === wanted);
  const sameResult = JSON.stringify({ ...before.result, report_html: null }) ===
    JSON.stringify({ ...after.result, report_html: null });
  const notes = await describeChanges(before, after);
  if (having("different").some((name) => /\.(e?ps|png|pdf)$/.test(name))) {
    notes.push("PRESTO's plots carry the time of drawing.");
  }
  if (json) {
    const lists = Object.fromEntries(
      ["identical", "different", "missing", "new", "unknown"].map((kind) => [kind, having(kind)]),
    );
    printJson({
      run_id: runId,
      replay_run_id: after.run_id,
      same_result: sameResult,
      ...lists,
      notes,
    });
  } else {
    const rows = [
      ["(result)", sameResult ? "identical" : "different"],
      ...names.map((name) => [name, outcome(name)]),
    ];
    print([`${runId} was run again as ${after.run_id}.`, formatTable(rows), ...notes].join("\n"));
  }
  return 0;
}
