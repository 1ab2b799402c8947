import { integerFrom } from "../config/value_types.ts";
import { listSome, quote } from "../errors.ts";
import type { Manifest } from "../runs/manifest.ts";
import { RunStore } from "../runs/store.ts";
import { toRunRow } from "../runs/summaries.ts";
import { openHome } from "./connect.ts";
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
import { parseNumber } from "../formats/text.ts";
import { findPrunable, type Prunable, prune } from "../runs/prune.ts";

const SIZE_UNITS = { b: 1, k: 1e3, m: 1e6, g: 1e9, t: 1e12 };
const AGE_UNITS = { d: 1, h: 1 / 24, w: 7 };

/** A number with one of the units; with none, the first. */
function parseAmount(
  flag: string,
  text: string | undefined,
  units: Record<string, number>,
): number | undefined {
  if (text === undefined) return undefined;
  const [, digits, unit] = /^([\d.]+) ?([a-z]?)b?$/.exec(text.toLowerCase()) ?? [];
  const amount = (parseNumber(digits) ?? NaN) * units[unit || Object.keys(units)[0]];
  if (amount >= 0) return amount;
  const allowed = Object.keys(units).join(", ");
  throw usageError(`${flag} is ${quote(text)}; give a number and one of the units ${allowed}`);
}

const megabytes = (bytes: number): string => `${(bytes / 1e6).toFixed(1)} MB`;

function toRow({ runId, tool, bytes, paths }: Prunable): string[] {
  return [runId, tool, megabytes(bytes), listSome(paths)];
}

async function pruneRuns(args: string[], store: RunStore): Promise<number> {
  const { values } = parseFlags(args, {
    "older-than": { type: "string" },
    "keep-under": { type: "string" },
    yes: { type: "boolean" },
    json: { type: "boolean" },
  }, 0);
  const olderThanDays = parseAmount("--older-than", values["older-than"], AGE_UNITS);
  const keepUnderBytes = parseAmount("--keep-under", values["keep-under"], SIZE_UNITS);
  const hasRule = olderThanDays !== undefined || keepUnderBytes !== undefined;
  if (values.yes && !hasRule) {
    throw usageError("deleting needs --older-than 30d or --keep-under 100G");
  }
  const warnings: string[] = [];
  const found = await findPrunable(
    store,
    hasRule ? { olderThanDays, keepUnderBytes } : { olderThanDays: 0 },
    warnings,
  );
  printWarnings(warnings);
  if (!values.json && found.length > 0) {
    print(formatTable([["Run", "Tool", "Size", "Intermediates"], ...found.map(toRow)]));
  }
  const runs: Prunable[] = [];
  for (const one of found) if (!values.yes || await prune(store, one)) runs.push(one);
  const bytes = runs.reduce((sum, one) => sum + one.bytes, 0);
  if (values.json) {
    printJson({
      deleted: values.yes ?? false,
      bytes,
      runs: runs.map(({ runId, ...rest }) => ({ run_id: runId, ...rest })),
      warnings,
    });
  } else if (values.yes) print(`Freed ${megabytes(bytes)} in ${runs.length} run(s).`);
  else {
    const deleting = hasRule ? "--yes" : "--older-than 0 --yes";
    print(`Nothing was deleted. ${deleting} would free ${megabytes(bytes)}.`);
  }
  return 0;
}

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
