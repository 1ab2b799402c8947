import { join, resolve } from "path";
import { ifFound, isFolder } from "../files.ts";
import { AuthSession } from "./auth/session.ts";
import { browserDown, browserResources, browserStatus, browserUp } from "./browser/browser.ts";
import { lookUp } from "./config/load.ts";
import { inspectWorkspace } from "./inspection.ts";
import { requireOperation, resolveOperation, whileClaimed } from "./operations/claim.ts";
import { readOperations, viewOperations } from "./operations/journal.ts";
import { type Batch, batchVerdict, runBatch } from "./runs/batch.ts";
import { cleanUpLater } from "./runs/cleanup.ts";
import { compareRuns, compareVariants, type VariantComparison } from "./runs/compare.ts";
import * as records from "./runs/record.ts";
import type { RunRecord } from "./runs/record_schema.ts";
import { checkSeal, requireIntact } from "./runs/seal.ts";
import { servicesDown, servicesUp } from "./services/lifecycle.ts";
import { serviceLog, serviceResources, servicesStatus } from "./services/status.ts";
import { exportSkills } from "./skills/export.ts";
import { blocked, type Verdict, worst } from "./terms.ts";
import { initWorkspace, type Workspace } from "./workspace.ts";

export interface Request {
  root: string;
  /** Not called by the commands that need no configuration. */
  open(): Promise<Workspace>;
  operands: string[];
  flags: {
    variants?: string[];
    repeat: number;
    limit: number;
    keep?: number;
    note?: string;
    digest?: string;
  };
}

export interface Answer {
  output: unknown;
  /** Decides the exit status. A query that was answered has none. */
  verdict?: Verdict;
  /** What is shown in place of JSON. */
  runs?: RunRecord[];
  comparisons?: VariantComparison[];
}

interface Command {
  /** Operands and flags, as the help shows and the parser enforces them. */
  usage: string;
  run(request: Request): Promise<Answer>;
}

function inWorkspace(
  usage: string,
  run: (workspace: Workspace, request: Request) => Promise<Answer>,
): Command {
  return { usage, run: async (request) => run(await request.open(), request) };
}

function judged(output: { status: Verdict }): Answer {
  return { output, verdict: output.status };
}

function servicesCommand(action: "up" | "down" | "restart" | "status"): Command {
  return inWorkspace("[NAME...]", async (workspace, { operands }) => {
    const names = operands.length > 0 ? operands : Object.keys(workspace.config.services);
    if (action !== "status") {
      const resources = serviceResources(workspace, names, action !== "down");
      await whileClaimed(workspace, `services ${action}`, resources, async (claim) => {
        if (action !== "up") await servicesDown(workspace, names);
        if (action !== "down") await servicesUp(workspace, names, claim);
      });
    }
    return { output: await servicesStatus(workspace, names) };
  });
}

function authCommand(action: "login" | "check" | "logout"): Command {
  return inWorkspace("NAME", async (workspace, { operands: [name] }) => {
    const session = new AuthSession(workspace, name);
    const label = `auth ${action} ${name}`;
    return { output: await whileClaimed(workspace, label, [], (c) => session.perform(action, c)) };
  });
}

function browserCommand(action: "up" | "down" | "status"): Command {
  return inWorkspace("", async (workspace) => {
    if (action !== "status") {
      const resources = await browserResources(workspace, action === "up");
      await whileClaimed(workspace, `browser ${action}`, resources, async (claim) => {
        await (action === "up" ? browserUp(workspace, claim) : browserDown(workspace));
      });
    }
    return { output: await browserStatus(workspace) };
  });
}

const BATCH_USAGE = "CASE [--variants V...] [--repeat N]";

function batchCommand(kind: Batch["kind"]): Command {
  return inWorkspace(BATCH_USAGE, async (workspace, { operands: [caseName], flags }) => {
    const { variants = ["baseline"], repeat } = flags;
    const runs = await runBatch(workspace, { kind, caseName, variants, repeat });
    return { output: runs, runs, verdict: batchVerdict(workspace, runs) };
  });
}

async function labCompare(workspace: Workspace, { operands, flags }: Request): Promise<Answer> {
  const [caseName] = operands;
  const { variants: defined, tolerances } = lookUp("case", workspace.config.cases, caseName);
  const variants = [...new Set(flags.variants ?? ["baseline", ...Object.keys(defined)])];
  if (variants.length < 2) throw blocked("one variant is no comparison", "Name two or more.");
  const runs = await runBatch(workspace, { kind: "lab", caseName, variants, repeat: flags.repeat });
  const comparisons = compareVariants(runs, variants, tolerances);
  const verdicts = comparisons.flatMap(({ metrics }) => metrics.map(({ verdict }) => verdict));
  const status = worst([batchVerdict(workspace, runs), ...verdicts]);
  return { output: { status, runs, comparisons }, runs, comparisons, verdict: status };
}

async function rebuildReport(workspace: Workspace, { operands: [id] }: Request): Promise<Answer> {
  const record = await records.requireRecord(workspace, id);
  const dir = records.runDir(workspace, id);
  await requireIntact(dir, [records.REPORT_FILE]);
  await records.closeRecord(dir, record);
  return { output: { report: join(dir, records.REPORT_FILE) } };
}

/** A folder needs no workspace, so that evidence can be checked on another machine. */
async function checkEvidence({ operands: [target], open, flags }: Request): Promise<Answer> {
  const namesFolder = /[/\\]/.test(target) || await isFolder(target);
  const dir = namesFolder ? resolve(target) : records.runDir(await open(), target);
  if (!await ifFound(Deno.stat(dir))) throw blocked(`${dir} is missing`, "Name a run or a folder.");
  const output = { evidence: dir, ...await checkSeal(dir, flags.digest) };
  return judged(output);
}

export const HARNESS_COMMANDS: Record<string, Command> = {
  "workspace init": {
    usage: "",
    async run({ root }) {
      await initWorkspace(root);
      return { output: { status: "passed", workspace: resolve(root) } };
    },
  },
  "workspace check": inWorkspace("", async (w) => judged(await inspectWorkspace(w, false))),
  "doctor": inWorkspace("", async (w) => judged(await inspectWorkspace(w, true))),
  "services up": servicesCommand("up"),
  "services down": servicesCommand("down"),
  "services restart": servicesCommand("restart"),
  "services status": servicesCommand("status"),
  "services logs": inWorkspace("NAME", async (workspace, { operands: [service] }) => ({
    output: { service, text: await serviceLog(workspace, service) },
  })),
  "auth login": authCommand("login"),
  "auth check": authCommand("check"),
  "auth logout": authCommand("logout"),
  "browser up": browserCommand("up"),
  "browser status": browserCommand("status"),
  "browser down": browserCommand("down"),
  "lab run": batchCommand("lab"),
  "lab compare": inWorkspace(BATCH_USAGE, labCompare),
  "verify run": batchCommand("verify"),
  "runs list": inWorkspace("[--limit N]", async (workspace, { flags }) => {
    const runs = await records.listRecords(workspace, flags.limit);
    return { output: runs, runs };
  }),
  "runs show": inWorkspace("ID", async (workspace, { operands: [id] }) => ({
    output: await records.requireRecord(workspace, id),
  })),
  "runs compare": inWorkspace("ID ID", async (workspace, { operands: [a, b] }) => {
    const left = await records.requireRecord(workspace, a);
    const tolerances = workspace.config.cases[left.case]?.tolerances ?? {};
    return { output: compareRuns(left, await records.requireRecord(workspace, b), tolerances) };
  }),
  "runs report": inWorkspace("ID", rebuildReport),
  "runs check": { usage: "ID|FOLDER [--digest SHA256]", run: checkEvidence },
  "runs cleanup": inWorkspace("ID", async (w, { operands }) => {
    return judged(await cleanUpLater(w, operands[0]));
  }),
  "runs prune": inWorkspace("--keep N", async (workspace, { flags: { keep } }) => {
    if (keep === undefined) throw blocked("--keep is missing", "Say how many runs to keep.");
    return { output: { removed: await records.pruneRecords(workspace, keep) } };
  }),
  "operations list": {
    usage: "[--limit N]",
    async run({ flags }) {
      const settled = (await readOperations("settled")).slice(-flags.limit);
      return { output: await viewOperations([...settled, ...await readOperations("open")]) };
    },
  },
  "operations show": {
    usage: "ID",
    run: async ({ operands: [id] }) => ({
      output: (await viewOperations([await requireOperation(id)]))[0],
    }),
  },
  "operations resolve": {
    usage: "ID --note TEXT",
    run: async ({ operands: [id], flags }) => ({
      output: await resolveOperation(id, flags.note ?? ""),
    }),
  },
  "skills export": {
    usage: "FOLDER",
    run: async ({ operands: [folder] }) => ({
      output: { status: "passed", files: await exportSkills(folder) },
    }),
  },
};
