import { byInterest, type Listed } from "../../candidates/listed.ts";
import { describeLabels, describeNotes } from "../../candidates/opinions.ts";
import type { Findings } from "../findings/findings.ts";
import { orSkipped } from "../../runs/run_folders.ts";
import { provenanceFacts } from "../provenance.ts";
import { type Section, sectionsOf } from "../sections.ts";
import * as wording from "../wording.ts";
import { noImages, type PdfContents } from "./contents.ts";
import { Pages } from "./document.ts";

const MAX_EXHIBITS = 500;
const LISTED_CANDIDATES = 25;

export interface CompiledPdf {
  bytes: Uint8Array;
  pageCount: number;
  included: string[];
  skipped: string[];
  warnings: string[];
}

async function writeFacts(pages: Pages, facts: wording.Fact[]): Promise<void> {
  for (const { name, value } of facts) await pages.row("body", [name, value], [0.18, 0.82]);
}

async function writeSection(pages: Pages, section: Section): Promise<void> {
  const { name, observation, coverage, gaps, sensitivity } = section;
  await pages.write("heading", `Observation: ${name}`);
  await writeFacts(pages, observation);
  await pages.write("heading", "Searched");
  await writeFacts(pages, coverage);
  if (gaps.length > 0) await pages.write("heading", "Not searched");
  for (const gap of gaps) await pages.row("body", ["•", gap], [0.025, 0.975]);
  if (!sensitivity) return;
  await pages.write("heading", "Measured sensitivity");
  const shares = [0.22, 0.08, 0.2, 0.2, 0.3];
  for (const row of [sensitivity.columns, ...sensitivity.rows]) {
    await pages.row("body", row, shares);
  }
  await pages.write("quiet", sensitivity.caption);
}

async function writeSummary(pages: Pages, findings: Findings, warnings: string[]): Promise<void> {
  await pages.write("lead", wording.headline(findings));
  for (const warning of [...warnings, ...wording.runWarnings(findings)]) {
    await pages.write("notice", warning);
  }
  for (const section of sectionsOf(findings)) await writeSection(pages, section);
  const best = findings.candidates.toSorted(byInterest).slice(0, LISTED_CANDIDATES);
  if (best.length > 0) {
    const isAll = best.length === findings.candidates.length;
    await pages.write(
      "heading",
      isAll ? "Candidates" : `The best ${best.length} of ${findings.candidates.length}`,
    );
  }
  for (const candidate of best) {
    const { candidate_id, verdict, known_source, opinions } = candidate;
    const remarks = [known_source, ...describeLabels(opinions)].filter(Boolean)
      .join(", ");
    const cells = [candidate_id, verdict, wording.describeCandidate(candidate), remarks];
    await pages.row("body", cells, [0.15, 0.13, 0.42, 0.3]);
  }
  await pages.write("quiet", wording.CAUTION);
  for (const { id, manifest } of findings.folders) {
    if (!manifest) continue;
    await pages.write("heading", `Provenance of ${id}`);
    await writeFacts(pages, provenanceFacts(manifest));
  }
}

async function writeVerdict(pages: Pages, { reasons, opinions }: Listed): Promise<void> {
  await pages.write("heading", "Reasons");
  for (const reason of reasons) await pages.row("body", ["•", reason], [0.025, 0.975]);
  const lines = [...describeLabels(opinions), ...describeNotes(opinions)];
  if (lines.length > 0) await pages.write("heading", "Label");
  for (const line of lines) await pages.write("body", line);
}

/** A first page if there is a title or a search to sum up, and then one picture to a page. */
export async function compilePdf(
  { findings, exhibits, copies, warnings }: PdfContents,
  { title, isSynthetic, onProgress }: {
    title: string | null;
    isSynthetic: boolean;
    onProgress(done: number, total: number): void;
  },
): Promise<CompiledPdf> {
  const heading = title ?? "Candidate report";
  const pages = await Pages.create(heading);
  if (title !== null || findings) {
    pages.turn();
    await pages.write("title", heading);
    await pages.write(
      "quiet",
      `Written ${new Date().toISOString().slice(0, 16).replace("T", " ")} UTC`,
    );
    if (isSynthetic) await pages.write("notice", wording.syntheticNotice(findings));
    if (findings) await writeSummary(pages, findings, warnings);
  }
  const toldCount = warnings.length;
  const included: string[] = [];
  const skipped = [...copies];
  for (const [at, { relativePath, candidate, draw }] of exhibits.entries()) {
    onProgress(at, exhibits.length);
    const picture = included.length < MAX_EXHIBITS && await orSkipped(relativePath, warnings, draw);
    (picture ? included : skipped).push(relativePath);
    if (!picture) continue;
    pages.turn();
    if (candidate) {
      await pages.write(
        "lead",
        `${candidate.candidate_id}: ${wording.describeCandidate(candidate)}`,
      );
    }
    await pages.write("quiet", relativePath);
    pages.picture(picture);
    if (candidate) await writeVerdict(pages, candidate);
  }
  if (included.length === 0 && !findings) throw noImages(`no image could be read: ${warnings[0]}`);
  if (exhibits.length > MAX_EXHIBITS) {
    warnings.push(`A PDF takes ${MAX_EXHIBITS} pictures at most.`);
  }
  // The summary is written before the pictures, and a PDF is passed on without its run's result.
  if (findings && warnings.length > toldCount) {
    pages.turn();
    await pages.write("heading", "Left out");
    for (const warning of warnings.slice(toldCount)) await pages.write("body", warning);
  }
  const bytes = await pages.save(isSynthetic ? "Holds SYNTHETIC DATA." : "");
  warnings.push(...pages.lettering.shortfalls);
  return { bytes, pageCount: pages.count, included, skipped, warnings };
}
