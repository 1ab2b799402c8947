import { join } from "path";
import { messageOf } from "../../errors.ts";
import { removeTree } from "../../files.ts";
import { workflowLogDir } from "../../log/timeline.ts";
import type { Run } from "../../runs/run.ts";
import type { Services } from "../../runs/services.ts";
import { byInterest } from "../../candidates/listed.ts";
import { gatherFindings, inputFilesOf } from "../findings/findings.ts";
import { productsOf, type RunFolder, withoutCopies } from "../../runs/run_folders.ts";
import type { Program } from "../hand_over/index.ts";
import { renderPage } from "../html/page.ts";
import { formatMarkdown } from "../markdown.ts";
import type { Report } from "../report.ts";
import { summarise, toolsOf } from "../summary.ts";
import { candidateRecord, formatCandidatesCsv } from "../tables.ts";
import { BundleFolder } from "./folder.ts";
import { addToIndex } from "./outputs_index.ts";
import { DEFAULT_MAX_PICTURES, type Policy } from "./policy.ts";
import type { BundleResult } from "./result.ts";
import type { WaterfallWishes } from "./waterfalls.ts";

const CANDIDATE_FOLDERS = 50;
const RAW_EXPORT_NAME = /\.(dat|fft|inf|mask|pfd|bestprof|singlepulse|ps|eps)$/;

export interface BundleRequest {
  tool: string;
  folders: RunFolder[];
  policy: Policy;
  /** Those met so far; more are added. */
  warnings: string[];
  inputFile?: string;
  title?: string;
  isSelfContained?: boolean;
  maxPictures?: number;
  waterfalls?: WaterfallWishes;
  /** Another program, for which the candidates are written in its own form. */
  handOver?: Program;
  onProgress?: Report["onProgress"];
  /** Of a live run that the report is about: it is listed if that run succeeds, else deleted. */
  endListeners?: Run["endListeners"];
}

function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

async function publishCandidateFolders({ findings, bundle }: Report): Promise<void> {
  const best = findings.candidates.filter((c) => !c.duplicate_of).sort(byInterest);
  for (const candidate of best.slice(0, CANDIDATE_FOLDERS)) {
    const { candidate_id, source_file, paths } = candidate;
    const path = paths.candidate_json_path = `candidates/${candidate_id}/candidate.json`;
    const about = { candidate_id, source_file };
    await bundle.publish("candidate_json", path, json(candidateRecord(candidate)), about);
  }
}

/** A product whose name another has taken goes under its path in runs/. */
async function publishRawProducts({ findings, bundle }: Report): Promise<void> {
  const files = productsOf(findings.folders).filter(({ name }) => RAW_EXPORT_NAME.test(name));
  for (const namesakes of Map.groupBy(files, ({ name }) => name.toLowerCase()).values()) {
    const distinct = namesakes.length > 1 ? await withoutCopies(namesakes) : namesakes;
    for (const [at, { name, path, relativePath }] of distinct.entries()) {
      const target = `presto_raw_exports/${at === 0 ? name : relativePath}`;
      await bundle.publish("raw_export", target, { copyOf: path }, { source_file: relativePath });
    }
  }
}

function manifestOf({ bundle, findings, inputFile, policy }: Report, logsDir: string): object {
  const logDir = workflowLogDir(logsDir, bundle.id);
  return {
    schema_version: 1,
    run_id: bundle.id,
    input_file: inputFile,
    created_at: bundle.createdAt,
    status: bundle.status,
    tools_executed: toolsOf(findings.folders),
    artifact_policy: policy,
    ...mainFiles(bundle),
    visuals: bundle.pathsOf("visual_png"),
    thumbnails: bundle.pathsOf("thumbnail"),
    waterfall_png: bundle.pathsOf("waterfall_png"),
    waterfall_pdf: bundle.pathsOf("waterfall_pdf"),
    candidate_artifacts: bundle.pathsOf("candidate_json"),
    raw_presto_exports: bundle.pathsOf("raw_export"),
    log_paths: { run_log: join(logDir, "run.log"), run_jsonl: join(logDir, "run.jsonl") },
    status_md: "status.md",
    timeline_json: "timeline.json",
    warnings: bundle.warnings,
    errors: bundle.errors,
    source_runs: findings.folders.map(({ id }) => id),
    synthetic: findings.isSynthetic,
  };
}

type MainFile = "summary_json" | "candidates_csv" | "report_html" | "report_md";

function mainFiles(bundle: BundleFolder): Record<MainFile, string | null> {
  const path = (kind: MainFile): string | null => bundle.pathsOf(kind)[0] ?? null;
  return {
    summary_json: path("summary_json"),
    candidates_csv: path("candidates_csv"),
    report_html: path("report_html"),
    report_md: path("report_md"),
  };
}

/** Pictures come first, so that the tables and pages can name them. */
async function publishAll(
  report: Report,
  request: BundleRequest,
  { settings, store }: Services,
): Promise<void> {
  const { bundle, policy, findings, inputFile } = report;
  const { waterfalls, handOver, maxPictures = DEFAULT_MAX_PICTURES } = request;
  const embeds = request.isSelfContained ?? false;
  if (policy.export_visual_png) {
    const { publishVisuals } = await import("./visuals.ts");
    await bundle.step("visuals", () => publishVisuals(report, settings, maxPictures));
  }
  if (waterfalls) {
    const { publishWaterfalls } = await import("./waterfalls.ts");
    await bundle.step("waterfalls", () => publishWaterfalls(report, settings, waterfalls));
  }
  if (handOver) {
    const { HAND_OVERS } = await import("../hand_over/index.ts");
    await bundle.step(handOver, () => HAND_OVERS[handOver](report, settings));
  }
  if (policy.export_report_html || policy.export_waterfall_png) {
    await bundle.step("candidate folders", () => publishCandidateFolders(report));
  }
  if (policy.export_original_presto_outputs) {
    await bundle.step("original products", () => publishRawProducts(report));
  }
  const csv = (): string => formatCandidatesCsv(bundle.id, inputFile, findings.candidates);
  const files: [MainFile, string, boolean, () => string | Promise<string>][] = [
    ["candidates_csv", "candidates.csv", policy.export_candidates_csv, csv],
    ["summary_json", "summary.json", policy.export_summary_json, () => json(summarise(report))],
    [
      "report_html",
      "report.html",
      policy.export_report_html,
      () => renderPage(report, store, embeds),
    ],
    ["report_md", "report.md", policy.export_report_markdown, () => formatMarkdown(report)],
  ];
  for (const [kind, name, isWanted, content] of files) {
    if (isWanted) await bundle.step(name, async () => bundle.publish(kind, name, await content()));
  }
}

/** Writes one folder under outputs/, with what the policy asks for. */
export async function writeBundle(
  services: Services,
  request: BundleRequest,
): Promise<BundleResult> {
  const { tool, policy, warnings, waterfalls, onProgress = () => {} } = request;
  const { outputsDir, logsDir } = services.settings;
  const findings = await gatherFindings(services, request.folders, warnings);
  // An unknown candidate id is refused before anything is written.
  if (waterfalls) (await import("./waterfalls.ts")).chooseBursts(findings, waterfalls);
  const inputFiles = inputFilesOf(findings);
  const inputFile = request.inputFile || (inputFiles.length === 1 ? inputFiles[0] : null);
  const subject = inputFiles.length > 1 ? `${inputFiles.length} observations` : inputFile;
  const title = request.title || (subject ? `Candidates in ${subject}` : "Candidate report");
  const bundle = await BundleFolder.create(outputsDir, inputFile, {
    tool,
    warnings,
    log: services.log,
  });
  const report: Report = { title, inputFile, policy, findings, bundle, pictures: [], onProgress };
  const candidate_count = findings.candidates.length;
  const list = (): Promise<unknown> =>
    addToIndex(outputsDir, bundle, { input_file: inputFile, candidate_count })
      .catch((error) => bundle.notes.push(`outputs/INDEX.md was not updated: ${messageOf(error)}`));
  request.endListeners?.push((hasSucceeded) => hasSucceeded ? list() : removeTree(bundle.dir));
  await publishAll(report, request, services);
  await bundle.publish("manifest", "manifest.json", json(manifestOf(report, logsDir)));
  await bundle.close();
  if (!request.endListeners) await list();
  return {
    run_id: bundle.id,
    tool: `presto.${tool}`,
    status: bundle.status,
    output_dir: bundle.dir,
    manifest_path: join(bundle.dir, "manifest.json"),
    ...mainFiles(bundle),
    candidate_count,
    artifact_count: bundle.artifacts.length,
    artifacts: bundle.artifacts,
    synthetic: findings.isSynthetic,
    warnings,
    errors: bundle.errors,
    notes: bundle.notes,
  };
}
