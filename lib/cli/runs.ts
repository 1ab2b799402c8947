import { integerFrom } from "../config/value_types.ts";
import { quote } from "../errors.ts";
import type { Manifest } from "../runs/manifest.ts";
import { RunStore } from "../runs/store.ts";
import { toRunRow } from "../runs/summaries.ts";
import { openHome } from "./connect.ts";
import { pruneRuns } from "./runs_prune.ts";
import { replayRun } from "./runs_replay.ts";
import {
  formatTable,
  type Invocation,
  parseFlags,
  print,
  printJson,
  printWarnings,
  usageError,
} from "./terminal.ts";

const SHOWN_PRODUCTS = 20;

export function helpDetails(): string {
  return formatTable([
    ["  list [--limit 50]", "The newest runs."],
    ["  show ID", "One run: its outcome, arguments and products."],
    ["  replay ID", "Repeat a run, and compare the result and the products."],
    ["  prune", "Show which .dat and .fft products would go; --yes deletes them."],
    ["    --older-than 30d", "Those of runs this old, in h, d or w."],
    ["    --keep-under 100G", "The oldest, until the rest fit this size, in k, M, G or T."],
  ]);
}

function listRow(manifest: Manifest): string[] {
  const { run_id, tool, status, duration_s, input_file } = toRunRow(manifest);
  const note = manifest.error_code ?? (manifest.arguments?.dry_run ? "dry run" : "");
  return [run_id, tool, status, duration_s?.toFixed(1) ?? "", input_file ?? "", note];
}

async function listRuns(args: string[], store: RunStore): Promise<number> {
  const options = { limit: { type: "string", default: "50" }, json: { type: "boolean" } } as const;
  const { values } = parseFlags(args, options, 0);
  const limit = integerFrom(1).parse(values.limit);
  if (limit === undefined) throw usageError("--limit takes a whole number from 1 up");
  const warnings: string[] = [];
  const runs = await store.list(limit, warnings);
  printWarnings(warnings);
  const header = ["Run", "Tool", "Status", "Seconds", "Input", "Note"];
  if (values.json) printJson({ count: runs.length, runs: runs.map(toRunRow), warnings });
  else print(runs.length > 0 ? formatTable([header, ...runs.map(listRow)]) : "No runs yet.");
  return 0;
}

function formatRun(run: Manifest, folder: string): string {
  const { status, progress, artifacts } = run;
  const stage = progress ? `: ${progress.stage}, ${progress.done} of ${progress.total}` : "";
  const more = artifacts.length > SHOWN_PRODUCTS ? " …" : "";
  const rows: [string, string | number | null][] = [
    ["Tool", run.tool],
    ["Status", status + stage],
    ["Error", run.error && [run.error_code, run.error].filter(Boolean).join(": ")],
    ["What to do", run.hint],
    ["Started", run.started_at],
    ["Seconds", run.duration_s],
    ["Arguments", JSON.stringify(run.arguments ?? run.inputs)],
    ["PRESTO", [run.presto_version, run.image].filter(Boolean).join(" in ")],
    ["Command", run.presto_argv.join(" ")],
    ...run.warnings.map((warning): [string, string] => ["Warning", warning]),
    ["Products", artifacts.slice(0, SHOWN_PRODUCTS).join(" ") + more],
    ["Folder", folder],
  ];
  const shown = rows.map(([label, value]) => [label, String(value ?? "")]);
  return formatTable(shown.filter(([, value]) => value !== ""));
}

export async function run({ args: words, homeDir }: Invocation): Promise<number> {
  const [action, ...args] = /^[^-]/.test(words[0] ?? "") ? words : ["list", ...words];
  const settings = await openHome(homeDir);
  const store = new RunStore(settings.runsDir);
  if (action === "list") return await listRuns(args, store);
  if (action === "prune") return await pruneRuns(args, store);
  if (action !== "show" && action !== "replay") {
    throw usageError(`runs takes list, show, replay or prune, not ${quote(action)}`);
  }
  const { values, positionals: [runId] } = parseFlags(args, { json: { type: "boolean" } }, 1);
  if (!runId) throw usageError(`runs ${action} needs a run id`);
  if (action === "replay") return await replayRun(runId, store, settings, values.json ?? false);
  const manifest = await store.read(runId);
  if (values.json) printJson(manifest);
  else print(formatRun(manifest, store.path(runId)));
  return 0;
}
