import { messageOf, quote } from "../errors.ts";
import { type Answer, HARNESS_COMMANDS, type Request } from "../harness/commands.ts";
import { blocked, exitCodeOf } from "../harness/terms.ts";
import { listenForInterruption } from "../interruption.ts";
import { ResourceBusy } from "../harness/operations/claim.ts";
import { comparisonTable } from "../harness/runs/compare.ts";
import { cellText, type PageTable } from "../harness/runs/report.ts";
import { Secrets } from "../harness/secrets.ts";
import { openWorkspace } from "../harness/workspace.ts";
import { VERSION } from "../version.ts";
import { formatTable, type Invocation, parseFlags, print, printJson } from "./terminal.ts";

const DEFAULT_LIST_LIMIT = 50;
const GLOBAL_USAGE = "[--workspace PATH] [--environment NAME] [--actor TEXT] [--json]";
const text = { type: "string" } as const;
const OPTIONS = {
  workspace: text,
  environment: text,
  actor: text,
  json: { type: "boolean" },
  help: { type: "boolean" },
  version: { type: "boolean" },
  variants: { type: "string", multiple: true },
  repeat: text,
  limit: text,
  keep: text,
  note: text,
  digest: text,
} as const;

const PURPOSES: Record<string, string> = {
  workspace: "Write echo-kit.toml, or check that all it names is there",
  doctor: "That check, and whether the services answer",
  services: "Processes that cases need; they outlive a run",
  auth: "Logins that cases need",
  browser: "The browser that cases are given",
  lab: "Run a case, or compare its variants; readies nothing",
  verify: "Ready a case's services, login and browser, then run it",
  runs: "Stored evidence",
  operations: "Locks, and who holds them",
  skills: "Instructions for AI assistants",
};

function help(): string {
  const groups = Map.groupBy(Object.entries(HARNESS_COMMANDS), ([name]) => name.split(" ")[0]);
  const lines = [...groups].flatMap(([group, commands]) => [
    `\n${PURPOSES[group]}:`,
    ...commands.map(([name, { usage }]) => `  ${name} ${usage}`.trimEnd()),
  ]);
  return [`Usage: presto-mcp harness ${GLOBAL_USAGE} COMMAND`, ...lines].join("\n");
}

/** `--variants a b` becomes `--variants=a --variants=b`. */
function spreadVariants(args: string[]): string[] {
  let isListing = false;
  return args.flatMap((arg, at) => {
    if (!arg.startsWith("-")) return [isListing ? `--variants=${arg}` : arg];
    // With no name after it, the flag stays, for the parser to refuse.
    isListing = arg === "--variants" && /^[^-]/.test(args[at + 1] ?? "");
    return isListing ? [] : [arg];
  });
}

export function parseCount(flag: string, given: string | undefined, least = 1): number | undefined {
  if (given === undefined) return undefined;
  if (/^\d{1,6}$/.test(given) && Number(given) >= least) return Number(given);
  throw blocked(`--${flag} is ${quote(given)}`, `Give a whole number from ${least}.`);
}

/** The command that the words name, with its operands, checked against its usage line. */
function findCommand(words: string[], flags: string[]): { name: string; operands: string[] } {
  const name = words[0] === "doctor" ? "doctor" : words.slice(0, 2).join(" ");
  if (!Object.hasOwn(HARNESS_COMMANDS, name)) {
    throw blocked(`there is no command ${quote(name)}`, "Run `presto-mcp harness help`.");
  }
  const { usage } = HARNESS_COMMANDS[name];
  const operands = words.slice(name.split(" ").length);
  const wanted = usage.split(/\[|--/)[0].split(" ").filter(Boolean);
  const isStray = (flag: string): boolean => !`${GLOBAL_USAGE} ${usage}`.includes(`--${flag}`);
  if (flags.some(isStray) || (usage !== "[NAME...]" && operands.length !== wanted.length)) {
    throw blocked(`these arguments do not fit ${name}`, `Usage: harness ${name} ${usage}`.trim());
  }
  return { name, operands };
}

export function printTable({ heading, columns, rows }: PageTable): void {
  print(`\n${heading}\n${formatTable([columns, ...rows.map((row) => row.map(cellText))])}`);
}

function show({ output, runs, comparisons }: Answer, asJson: boolean | undefined): void {
  if (asJson || !runs) return printJson(output);
  for (const { id, case: caseName, status, reason, occupants, cleanup } of runs) {
    print(`${id} ${caseName}: ${status}`);
    const why = Array.isArray(occupants) ? new ResourceBusy(occupants).message : reason;
    if (why && status !== "passed") print(formatTable([[`  ${why}`]]));
    if (cleanup === "unconfirmed") print(`  Cleanup is unconfirmed: harness runs cleanup ${id}`);
  }
  comparisons?.map(comparisonTable).forEach(printTable);
}

function describeError(error: unknown): Record<string, unknown> {
  const busy = error instanceof ResourceBusy
    ? { reason: "resource_busy", occupants: error.occupants }
    : {};
  return { status: "blocked", error: messageOf(error), ...busy };
}

export async function run({ args }: Invocation): Promise<number> {
  const signal = listenForInterruption();
  let secrets = new Secrets();
  try {
    const { values, positionals } = parseFlags(spreadVariants(args), OPTIONS);
    if (values.version || values.help || (positionals[0] ?? "help") === "help") {
      print(values.version ? `presto-mcp ${VERSION}` : help());
      return 0;
    }
    const { name, operands } = findCommand(positionals, Object.keys(values));
    const { workspace: root = ".", environment, actor, variants, note, digest } = values;
    const open: Request["open"] = async () => {
      const workspace = await openWorkspace({ root, environment, actor, signal });
      secrets = workspace.secrets;
      return workspace;
    };
    const counts = {
      repeat: parseCount("repeat", values.repeat) ?? 1,
      limit: parseCount("limit", values.limit) ?? DEFAULT_LIST_LIMIT,
      keep: parseCount("keep", values.keep, 0),
    };
    const flags = { variants, note, digest, ...counts };
    const answer = await HARNESS_COMMANDS[name].run({ root, open, operands, flags });
    show(secrets.maskValue(answer), values.json);
    return exitCodeOf(answer.verdict ?? "passed");
  } catch (error) {
    printJson(signal.aborted ? { status: "interrupted" } : secrets.maskValue(describeError(error)));
    return exitCodeOf(signal.aborted ? "interrupted" : "blocked");
  }
}
