import { hostname } from "node:os";
import { join } from "path";
import type { Settings } from "../../config/settings.ts";
import { removeTree, writeJson } from "../../files.ts";
import { cacheDir } from "../../sandbox/probe.ts";
import { browserDown } from "../browser/browser.ts";
import { findChromium } from "../browser/chromium.ts";
import type { EngineName } from "../../search/engines/index.ts";
import type { Table } from "../config/load.ts";
import { type Batch, batchVerdict, runBatch } from "../runs/batch.ts";
import { REPORT_FILE } from "../runs/record.ts";
import type { RunRecord } from "../runs/record_schema.ts";
import { Link, type Page, type PageTable, renderPage, versionsTable } from "../runs/report.ts";
import { seal } from "../runs/seal.ts";
import { servicesDown } from "../services/lifecycle.ts";
import { serviceLog } from "../services/status.ts";
import { newId, requireEmptyFolder, timestamp, type Verdict, worst } from "../terms.ts";
import { openWorkspace, type Workspace } from "../workspace.ts";
import { writeEmbeddedWorkspace } from "./embedded_workspace.ts";

/** What a suite makes of its runs. */
export interface Findings {
  verdicts?: string[];
  tables?: PageTable[];
  /** File name to PNG. */
  pictures?: Record<string, Uint8Array>;
}

export interface Suite {
  title: string;
  engine: EngineName;
  cases: Record<string, Table>;
  batches: Batch[];
  /** Case name to the reason why it is left out. */
  notCovered: Record<string, string>;
  conclude?(runs: RunRecord[], workspace: Workspace): Promise<Findings>;
}

export interface BundleOptions {
  settings: Settings;
  folder?: string;
  signal: AbortSignal;
  onRun(record: RunRecord): void;
}

/** With all that bundle.json holds. */
export interface Bundle {
  status: Verdict;
  not_covered: Record<string, string>;
  tables: PageTable[];
  evidence: string;
  report: string;
  digest: string;
}

const NO_BROWSER = "no Chromium or Chrome was found";

async function runSuite(
  workspace: Workspace,
  suite: Suite,
  onRun: BundleOptions["onRun"],
): Promise<RunRecord[]> {
  const runs = [];
  try {
    for (const batch of suite.batches) {
      const lacksBrowser = workspace.config.cases[batch.caseName].browser &&
        !await findChromium(workspace);
      if (lacksBrowser) suite.notCovered[batch.caseName] = NO_BROWSER;
      else runs.push(...await runBatch(workspace, batch, onRun));
    }
  } finally {
    // Nobody else knows this workspace, so there is no one to lock out.
    await servicesDown(workspace, Object.keys(workspace.config.services));
    await browserDown(workspace);
  }
  for (const name of Object.keys(workspace.config.services)) {
    await Deno.writeTextFile(
      join(workspace.root, `${name}.log`),
      await serviceLog(workspace, name),
    );
  }
  await removeTree(workspace.stateDir);
  return runs;
}

function versionsIn(runs: RunRecord[]): Record<string, unknown> {
  const entries = runs.flatMap(({ versions, variant }) =>
    Object.entries(versions).map(([part, version]) => [
      part === "presto" && variant !== "baseline" ? `presto (${variant})` : part,
      version,
    ])
  );
  return { ...Object.fromEntries(entries), host: hostname(), finished: timestamp() };
}

function runRows(record: RunRecord): unknown[][] {
  const { id, variant, iteration, status, reason, checks } = record;
  const name = variant === "baseline" ? record.case : `${record.case}, ${variant} ${iteration}`;
  const link = new Link(name, `runs/${id}/${REPORT_FILE}`);
  const shown = checks.map((check) => ["", check.name, check.status, check.detail]);
  return [[link, "", status, reason], ...variant === "baseline" ? shown : []];
}

function pageOf(suite: Suite, runs: RunRecord[], status: Verdict, findings: Findings): Page {
  return {
    title: suite.title,
    status,
    notes: [
      "All data here are synthetic. To check that this folder is unchanged, run " +
      "“presto-mcp harness runs check FOLDER” or “sha256sum -c SHA256SUMS” on any machine.",
    ],
    pictures: Object.keys(findings.pictures ?? {}).map((name) => new Link(name)),
    tables: [
      ...findings.tables ?? [],
      { heading: "Not covered", columns: ["Case", "Why"], rows: Object.entries(suite.notCovered) },
      {
        heading: "Cases",
        columns: ["Case", "Check", "Status", "Detail"],
        rows: runs.flatMap(runRows),
      },
      versionsTable(versionsIn(runs)),
    ],
  };
}

async function makeFolder(folder: string): Promise<string> {
  await Deno.mkdir(folder, { recursive: true });
  return await Deno.realPath(folder);
}

/** Runs a suite in a workspace of its own, and seals that folder as the evidence. */
export async function makeBundle(suite: Suite, options: BundleOptions): Promise<Bundle> {
  const { settings, signal } = options;
  const id = newId();
  const root = await makeFolder(options.folder ?? join(settings.outputsDir, "verify", id));
  await requireEmptyFolder(root);
  // Under the runs folder, which the runtime, and a cluster's nodes, are known to reach.
  const home = await makeFolder(join(cacheDir(settings), `verify-${id}`));
  await Deno.mkdir(join(home, "data"));
  // Its ports and folders are its own, so its locks concern no other workspace.
  Deno.env.set("ECHO_KIT_DATA_HOME", join(home, "journal"));
  await writeEmbeddedWorkspace(root, { settings, engine: suite.engine, home, cases: suite.cases });
  const workspace = await openWorkspace({ root, signal, actor: "presto-mcp verify" });
  const runs = await runSuite(workspace, suite, options.onRun).finally(() => removeTree(home));
  const findings = await suite.conclude?.(runs, workspace) ?? {};
  const status = worst([batchVerdict(workspace, runs), ...findings.verdicts ?? []]);
  for (const [name, png] of Object.entries(findings.pictures ?? {})) {
    await Deno.writeFile(join(root, name), png);
  }
  const summary = {
    status,
    not_covered: suite.notCovered,
    versions: versionsIn(runs),
    runs: runs.map(({ id, case: name, variant, status, reason, checks, metrics }) => (
      { id, case: name, variant, status, reason, checks, metrics }
    )),
    tables: findings.tables ?? [],
  };
  await writeJson(join(root, "bundle.json"), summary);
  const report = join(root, REPORT_FILE);
  await Deno.writeTextFile(report, renderPage(pageOf(suite, runs, status, findings)));
  return { ...summary, evidence: root, report, digest: await seal(root) };
}
