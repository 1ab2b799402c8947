import Mustache from "mustache";
import { Buffer } from "node:buffer";
import { join } from "path";
import { VERSION } from "../../version.ts";
import { byInterest, type Listed, VERDICTS } from "../../candidates/listed.ts";
import type { Findings } from "../findings/findings.ts";
import type { RunFolder } from "../../runs/run_folders.ts";
import { plural } from "../plots/numbers.ts";
import { commandLines, provenanceFacts } from "../provenance.ts";
import type { Report } from "../report.ts";
import { sectionsOf, sourcesSection } from "../sections.ts";
import * as wording from "../wording.ts";
import { script, securityPolicy, style } from "./assets.ts";
import facts from "./facts.mustache" with { type: "text" };
import redirectTemplate from "./redirect.mustache" with { type: "text" };
import reportTemplate from "./report.mustache" with { type: "text" };
import { toViewerRow } from "./rows.ts";

const CANDIDATE_CARDS = 24;
const MAX_OPEN_WARNINGS = 4;

type Addresser = (path: string) => Promise<string>;

/** Slashes stay, so that ids and paths can be found in the page's source as they are. */
function escape(text: unknown): string {
  return String(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function renderRedirect(path: string): string {
  return Mustache.render(redirectTemplate, { address: encodeURI(path) }, {}, { escape });
}

async function viewerData(
  { searches }: Findings,
  candidates: Listed[],
  addressOf: Addresser,
): Promise<string> {
  const pictures: string[] = [];
  const rows = [];
  for (const candidate of candidates) {
    const path = candidate.paths.waterfall_png_path ?? candidate.paths.visual_artifact_path;
    rows.push(toViewerRow(candidate, path ? pictures.push(await addressOf(path)) - 1 : undefined));
  }
  const covered = searches.map(({ stored: { coverage } }) => (
    { dm: coverage.dm_high, time: coverage.seconds_searched }
  ));
  // No text within a script element may look like its end.
  return JSON.stringify({ rows, pictures, covered }).replaceAll("<", "\\u003c");
}

function galleryCards({ pictures }: Report, addressOf: Addresser): Promise<object[]> {
  const ofCandidates = pictures.filter(({ candidateId }) => candidateId !== null);
  const others = pictures.filter(({ candidateId }) => candidateId === null);
  return Promise.all(
    [...ofCandidates.slice(0, CANDIDATE_CARDS), ...others].map(async (picture) => ({
      ...picture,
      address: encodeURI(picture.path),
      thumbnail: await addressOf(picture.thumbnail ?? picture.path),
    })),
  );
}

function runView({ id, manifest }: RunFolder): object[] {
  if (!manifest) return [];
  return [{
    id,
    tool: manifest.tool,
    outcome: manifest.status,
    facts: provenanceFacts(manifest),
    commands: commandLines(manifest).join("\n"),
  }];
}

/** With `embedsPictures` the page needs no file beside it. */
export async function renderPage(report: Report, embedsPictures: boolean): Promise<string> {
  const { title, findings, bundle, policy } = report;
  const addressOf: Addresser = async (path) => {
    if (!embedsPictures) return encodeURI(path);
    const png = await Deno.readFile(join(bundle.dir, path));
    return `data:image/png;base64,${Buffer.from(png).toString("base64")}`;
  };
  const repeatsLast = (a: Listed, b: Listed): number =>
    Number(!b.duplicate_of) - Number(!a.duplicate_of) || byInterest(a, b);
  const listed = findings.candidates.toSorted(repeatsLast).slice(0, policy.max_candidates_in_html);
  const cut = listed.length < findings.candidates.length
    ? [
      `This page lists the best ${listed.length} of ${findings.candidates.length} rows; candidates.csv has all.`,
    ]
    : [];
  const warnings = [...bundle.errors, ...bundle.warnings, ...cut, ...wording.runWarnings(findings)];
  const sections = sectionsOf(findings);
  const runs = findings.folders.flatMap(runView);
  const cards = await galleryCards(report, addressOf);
  const rfi = wording.rfiFacts(findings);
  const view = {
    ...{ script, securityPolicy, style, title, warnings, sections, runs, cards, rfi },
    id: bundle.id,
    sources: sourcesSection(findings),
    createdAt: bundle.createdAt,
    version: VERSION,
    status: bundle.status,
    isPartial: bundle.status !== "success",
    synthetic: findings.isSynthetic && wording.syntheticNotice(findings),
    headline: wording.headline(findings),
    caution: wording.CAUTION,
    notes: bundle.notes,
    warningCount: warnings.length > 0 && plural(warnings.length, "warning"),
    hasFewWarnings: warnings.length <= MAX_OPEN_WARNINGS,
    hasCandidates: listed.length > 0,
    hasCards: cards.length > 0,
    hasRfi: rfi.length > 0,
    isOnlySection: sections.length === 1,
    isOnlyRun: runs.length === 1,
    verdicts: VERDICTS.filter((verdict) => listed.some((c) => c.verdict === verdict)),
    files: embedsPictures
      ? []
      : [...bundle.pathsOf("candidates_csv"), ...bundle.pathsOf("summary_json")],
    data: await viewerData(findings, listed.sort(byInterest), addressOf),
  };
  return Mustache.render(reportTemplate, view, { facts }, { escape });
}
