import { loadSettings, prepareFolders } from "../config/settings.ts";
import { integerFrom } from "../config/value_types.ts";
import type { Manifest } from "../runs/manifest.ts";
import { RunStore } from "../runs/store.ts";
import { toRunRow } from "../runs/summaries.ts";
import type { Invocation } from "./commands.ts";
import { pruneRuns } from "./runs_prune.ts";
import { replayRun } from "./runs_replay.ts";
import { formatTable, parseFlags, print, printJson, usageError } from "./terminal.ts";

async function listRuns(args: string[], store: RunStore): Promise<number> {
  const { values } = parseFlags(args, {
    limit: { type: "string", default: "50" },
    json: { type: "boolean" },
  });
  const limit = integerFrom(1).parse(values.limit);
  if (limit === undefined) throw usageError("--limit takes a whole number from 1 up");
  const runs = (await store.list(limit)).map(toRunRow);
  const rows = runs.map((
    run,
  ) => [run.run_id, run.tool, run.status, run.duration_s?.toFixed(1) ?? "", run.input_file ?? ""]);
  if (values.json) printJson({ count: runs.length, runs });
  else {print(
      runs.length > 0
        ? formatTable([["Run", "Tool", "Status", "Seconds", "Input"], ...rows])
        : "No runs yet.",
    );}
  return 0;
}

function formatRun(manifest: Manifest, folder: string): string {
  const {
    tool,
    status,
    started_at,
    duration_s,
    image,
    presto_version,
    error_code,
    error,
    hint,
    progress,
  } = manifest;
  const rows: [string, unknown][] = [
    ["Tool", tool],
    [
      "Status",
      progress ? `${status}: ${progress.stage}, ${progress.done} of ${progress.total}` : status,
    ],
    ["Error", error && [error_code, error].filter(Boolean).join(": ")],
    ["What to do", hint],
    ["Started", started_at],
    ["Seconds", duration_s],
    ["Arguments", JSON.stringify(manifest.arguments ?? manifest.inputs)],
    ["PRESTO", [presto_version, image].filter(Boolean).join(" in ")],
    ["Command", manifest.presto_argv.join(" ")],
    ...manifest.warnings.map((warning): [string, string] => ["Warning", warning]),
    [
      "Products",
      manifest.artifacts.slice(0, 20).join(" ") + (manifest.artifacts.length > 20 ? " …" : ""),
    ],
    ["Folder", folder],
  ];
  return formatTable(
    rows.filter(([, value]) => value !== null && value !== "").map((
      [label, value],
    ) => [label, String(value)]),
  );
}

export async function run(
  { args: [action = "list", ...args], homeDir }: Invocation,
): Promise<number> {
  const settings = await prepareFolders(await loadSettings(homeDir));
  const store = new RunStore(settings.runsDir);
  if (action === "list") return await listRuns(args, store);
  if (action === "prune") return await pruneRuns(args, store);
  if (action !== "show" && action !== "replay") {
    throw usageError("runs takes list, show, replay or prune");
  }
  const { values: { json = false }, positionals: [runId] } = parseFlags(args, {
    json: { type: "boolean" },
  });
  if (!runId) throw usageError(`runs ${action} needs a run id`);
  if (action === "replay") return await replayRun(runId, store, settings, json);
  const manifest = await store.read(runId);
  if (json) printJson(manifest);
  else print(formatRun(manifest, store.path(runId)));
  return 0;
}
