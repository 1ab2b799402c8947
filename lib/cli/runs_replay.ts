import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { ifFound } from "../files.ts";
import { sha256OfFile } from "../hashing.ts";
import type { Manifest } from "../runs/manifest.ts";
import type { RunStore } from "../runs/store.ts";
import { isSameInput } from "../runs/inputs.ts";
import { withServer } from "./connect.ts";
import { environmentOfRun } from "./placement.ts";
import { withProgressBar } from "./progress_bar.ts";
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

async function describeChanges(before: Manifest, after: Manifest): Promise<string[]> {
  const keys = ["image_id", "presto_version", "server_version"] as const;
  const notes = keys.filter((key) => before[key] !== after[key]).map((key) =>
    `${key} was ${before[key]}, and is ${after[key]}.`
  );
  for (const input of before.input_files) {
    const path = after.input_files.find(({ given }) => given === input.given)?.path ?? input.path;
    if (path !== input.path) {
      notes.push(`The input ${input.given} was ${input.path}, and is ${path}.`);
    } else if (!await isSameInput(input)) notes.push(`The input ${input.given} has changed.`);
  }
  return notes;
}

async function runAgain(before: Manifest, settings: Settings): Promise<string> {
  const { run_id, tool, arguments: args } = before;
  if (!args) {
    const problem =
      `${run_id} was made by the Python server, which did not record all its arguments`;
    const remedy = "Call the tool again with the inputs that `runs show` prints.";
    throw new CodedError("CANNOT_REPLAY", problem, remedy);
  }
  const env = await environmentOfRun(before, settings);
  const envelope = await withServer(
    settings,
    { env },
    (server) => withProgressBar((progress) => server.run(tool, args, progress)),
  );
  return envelope.run_id;
}

export async function replayRun(
  runId: string,
  store: RunStore,
  settings: Settings,
  json: boolean,
): Promise<number> {
  const before = await store.read(runId);
  const after = await store.read(await runAgain(before, settings));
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
