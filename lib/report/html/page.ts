import { createHash } from "node:crypto";
import { join } from "path";
import { VERSION } from "../../version.ts";
import { byInterest, type Listed } from "../../candidates/listed.ts";
import { readTasks, type RecordedTask } from "../../runs/commands.ts";
import type { RunFolder } from "../../runs/run_folders.ts";
import type { RunStore } from "../../runs/store.ts";
import { commonGaps } from "../common_gaps.ts";
import { plural } from "../plots/numbers.ts";
import { commandLines, provenanceFacts } from "../provenance.ts";
import type { Report } from "../report.ts";
import { sectionsOf, sourcesSection } from "../sections.ts";
import * as wording from "../wording.ts";
import { fillTemplate, style, viewerScript } from "./assets.ts";
import { toPageRows } from "./page_rows.ts";
import redirectTemplate from "./redirect.mustache" with { type: "text" };
import reportTemplate from "./report.mustache" with { type: "text" };

const CANDIDATE_CARDS = 24;
const MAX_OPEN_WARNINGS = 4;
/** Shared by the runs of one page. */
const MAX_COMMANDS = 40_000;

type Addresser = (path: string) => Promise<string>;

export function renderRedirect(path: string): string {
  return fillTemplate(redirectTemplate, { address: encodeURI(path) });
}

/** Nothing runs but our script, and nothing is fetched but pictures from beside the page. */
function securityPolicyFor(script: string): string {
  const hashOf = (text: string): string =>
    `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return [
    "default-src 'none'",
    "img-src 'self' file: data:",
    `style-src ${hashOf(style)}`,
    `script-src ${hashOf(script)}`,
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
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

function runView({ id, manifest }: RunFolder, tasks: RecordedTask[], most: number): object[] {
  if (!manifest) return [];
  const commands = commandLines(manifest, tasks);
  return [{
    id,
    tool: manifest.tool,
    outcome: manifest.status,
    facts: provenanceFacts(manifest),
    commands: commands.slice(0, most).join("\n"),
    leftOut: Math.max(0, commands.length - most),
  }];
}

/** With `embedsPictures` the page needs no file beside it. */
export async function renderPage(
  report: Report,
  store: RunStore,
  embedsPictures: boolean,
): Promise<string> {
  const { title, findings, bundle, policy } = report;
  const addressOf: Addresser = async (path) => {
    if (!embedsPictures) return encodeURI(path);
    const png = await Deno.readFile(join(bundle.dir, path));
    return `data:image/png;base64,${png.toBase64()}`;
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
  const tasksByRun = new Map<string, RecordedTask[]>();
  for (const { id } of findings.folders) {
    tasksByRun.set(id, await readTasks(join(store.runsDir, id)));
  }
  const commandsEach = Math.ceil(MAX_COMMANDS / findings.folders.length);
  const runs = findings.folders.flatMap((one) =>
    runView(one, tasksByRun.get(one.id)!, commandsEach)
  );
  const cards = await galleryCards(report, addressOf);
  const gaps = findings.searches.length < 2
    ? []
    : commonGaps(findings.searches.map(({ stored }) => stored));
  const script = await viewerScript("file_host");
  const view = {
    ...{ script, style, title, warnings, sections, runs, cards, isFile: true },
    securityPolicy: securityPolicyFor(script),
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
    commonGaps: gaps,
    hasGaps: gaps.length > 0,
    isOnlySection: sections.length === 1,
    isOnlyRun: runs.length === 1,
    files: embedsPictures
      ? []
      : [...bundle.pathsOf("candidates_csv"), ...bundle.pathsOf("summary_json")],
  };
  return fillTemplate(reportTemplate, view, {
    rows: await toPageRows(findings, listed, tasksByRun, addressOf),
    id: bundle.id,
    hasRepeats: listed.some(({ duplicate_of }) => duplicate_of),
    covered: findings.searches.map(({ stored: { coverage } }) => (
      { dm: coverage.dm_high, time: coverage.seconds_searched }
    )),
  });
}
