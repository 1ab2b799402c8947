import { loadSettings, prepareFolders, type Settings } from "../config/settings.ts";
import { messageOf, toCodedError } from "../errors.ts";
import { lookUp, type Table } from "../harness/config/load.ts";
import { exitCodeOf } from "../harness/terms.ts";
import { listenForInterruption } from "../interruption.ts";
import { type Bundle, makeBundle, type Suite } from "../harness/presto/bundle.ts";
import {
  acceptanceSuite,
  comparisonSuite,
  imageVariant,
  recoverySuite,
  settingsVariant,
} from "../harness/presto/suites.ts";
import { DEFAULT_ENGINE, ENGINE_NAMES, type EngineName, ENGINES } from "../search/engines/index.ts";
import type { RunRecord } from "../harness/runs/record_schema.ts";
import { cellText } from "../harness/runs/report.ts";
import { writeStderr } from "../log/stderr.ts";
import { parseToolArguments } from "./call.ts";
import { parseCount, printTable } from "./harness.ts";
import {
  formatTable,
  type Invocation,
  parseChoice,
  parseFlags,
  print,
  printJson,
  usageError,
} from "./terminal.ts";

const DEFAULT_REPEAT = 3;

/** The harness starts this same program as the adapter of each embedded case. */
async function actAsAdapter(name: string): Promise<number> {
  if (name === "token") {
    printJson(await (await import("../harness/presto/http_adapter.ts")).handOverToken());
    return 0;
  }
  if (!Deno.env.has("ECHO_REQUEST")) throw usageError("only the harness starts an adapter");
  const { ADAPTERS } = await import("../harness/presto/adapters.ts");
  const { playAdapter } = await import("../harness/presto/adapter_kit.ts");
  await playAdapter(lookUp("adapter", ADAPTERS, name));
  return 0;
}

async function chooseSuite(
  settings: Settings,
  [name, ...operands]: string[],
  { engine: chosen, repeat }: { engine?: EngineName; repeat?: number },
): Promise<Suite> {
  const engine = chosen ?? DEFAULT_ENGINE;
  if (name === undefined && repeat === undefined) return acceptanceSuite(engine);
  const repeats = repeat ?? DEFAULT_REPEAT;
  if (name === "recovery" && operands.length === 0) {
    return recoverySuite(chosen ? [chosen] : ENGINE_NAMES, repeats);
  }
  const compare = (variants: Table[]): Suite =>
    comparisonSuite(`First: ${operands[0]}. Second: ${operands[1]}`, engine, variants, repeats);
  if (name === "images" && operands.length === 2 && ENGINES[engine].needs) {
    return compare(await Promise.all(operands.map((image) => imageVariant(settings, image))));
  }
  if (name === "settings" && operands.length === 2) {
    return compare(operands.map(parseToolArguments).map(settingsVariant));
  }
  throw usageError("verify takes nothing, recovery, images with two images, or settings with two");
}

/** A reason that several runs share is given once. */
function describeRun(record: RunRecord, toldReasons: Set<string>): string {
  const { variant, iteration, status, reason, checks, duration } = record;
  const name = variant === "baseline" ? record.case : `${record.case} ${variant} ${iteration}`;
  const faults = checks.filter((check) => check.status !== "passed")
    .map((check) => `${check.name}: ${cellText(check.detail)}`);
  const why = reason && toldReasons.has(reason) ? "for the same reason as above" : reason;
  if (reason) toldReasons.add(reason);
  const lines = (why ? [why] : faults).map((line) => [`            ${line}`]);
  return formatTable([[`${status.padEnd(11)} ${name} (${duration?.toFixed(1)} s)`], ...lines]);
}

function printSummary({ status, not_covered, tables, report, digest }: Bundle): void {
  for (const [name, why] of Object.entries(not_covered)) print(`not covered ${name}: ${why}`);
  tables.forEach(printTable);
  print(`\nVerdict: ${status}\nReport:  ${report}\nDigest:  ${digest}`);
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const { values, positionals } = parseFlags(args, {
    engine: { type: "string" },
    repeat: { type: "string" },
    output: { type: "string" },
    json: { type: "boolean" },
  });
  if (positionals[0] === "adapter") return await actAsAdapter(positionals[1]);
  try {
    const settings = await loadSettings(homeDir);
    const repeat = parseCount("repeat", values.repeat);
    const suite = await chooseSuite(settings, positionals, {
      engine: parseChoice("engine", values.engine, ENGINE_NAMES),
      repeat,
    });
    const toldReasons = new Set<string>();
    const bundle = await makeBundle(suite, {
      settings: await prepareFolders(settings),
      folder: values.output,
      signal: listenForInterruption(),
      onRun: (record) => values.json || print(describeRun(record, toldReasons)),
    });
    if (values.json) printJson(bundle);
    else printSummary(bundle);
    const lacksPresto = bundle.status === "blocked" && ENGINES[suite.engine].needs;
    if (lacksPresto && !values.json && !positionals[0]) {
      print("Without PRESTO, `presto-mcp verify --engine builtin` checks the built-in engine.");
    }
    return exitCodeOf(bundle.status);
  } catch (error) {
    // Status 1 is kept for a check that failed.
    if (values.json) printJson({ status: "blocked", error: messageOf(error) });
    writeStderr(`${toCodedError(error).message}\n`);
    return exitCodeOf("blocked");
  }
}
