import { markdownTable, markdownText } from "../formats/markdown.ts";
import { byInterest, type Listed } from "../candidates/listed.ts";
import { describeLabels, describeNotes } from "../candidates/opinions.ts";
import { figures } from "./plots/numbers.ts";
import type { Report } from "./report.ts";
import { type Section, sectionsOf, sourcesSection } from "./sections.ts";
import {
  CAUTION,
  describeCandidate,
  type Fact,
  headline,
  runWarnings,
  syntheticNotice,
} from "./wording.ts";

const TOP_COUNT = 25;
const EXPLAINED_COUNT = 5;

function list(items: string[]): string {
  return items.map((item) => `- ${markdownText(item)}`).join("\n");
}

function factList(facts: Fact[]): string {
  return facts.map(({ name, value }) => `- **${name}:** ${markdownText(value)}`).join("\n");
}

/** Nothing where there is nothing to put under the heading. */
function under(heading: string, ...blocks: string[]): string[] {
  return blocks.some(Boolean) ? [heading, ...blocks] : [];
}

function sectionBlocks({ name, observation, coverage, gaps, sensitivity }: Section): string[] {
  return [
    `## ${markdownText(name)}`,
    ...under("### Observation", factList(observation)),
    ...under("### Searched", factList(coverage)),
    ...under("### Not searched", list(gaps)),
    ...sensitivity
      ? [
        "### Measured sensitivity",
        markdownTable(sensitivity.columns, sensitivity.rows),
        markdownText(sensitivity.caption),
      ]
      : [],
  ];
}

function candidateTable(candidates: Listed[]): string {
  const columns = ["Id", "Verdict", "σ", "DM", "Period (ms)", "Time (s)", "Known source", "Label"];
  return markdownTable(
    columns,
    candidates.map((c) => [
      c.candidate_id,
      c.verdict,
      c.snr_or_sigma.toFixed(1),
      c.dm?.toFixed(2) ?? "",
      c.period_sec === null ? "" : figures(c.period_sec * 1000, 8),
      c.time_sec?.toFixed(4) ?? "",
      c.known_source ?? "",
      describeLabels(c.opinions).join("; "),
    ]),
  );
}

function link(text: string, path: string): string {
  return `[${markdownText(text)}](${encodeURI(path)})`;
}

function explanation(candidate: Listed): string[] {
  const { candidate_id, verdict, reasons, opinions, paths } = candidate;
  const picture = paths.visual_artifact_path ?? paths.waterfall_png_path;
  return [
    `### ${markdownText(`${candidate_id}, ${verdict}: ${describeCandidate(candidate)}`)}`,
    list([...reasons, ...describeNotes(opinions)]),
    picture ? `!${link(candidate_id, picture)}` : "",
  ];
}

export function formatMarkdown({ title, findings, bundle }: Report): string {
  const signals = findings.candidates.filter((c) => !c.duplicate_of).sort(byInterest);
  const runs = findings.folders.flatMap(({ id, manifest: m }) =>
    m ? [[id, m.tool, m.status, m.presto_version ?? "", m.image_id ?? m.image]] : []
  );
  const files = (["report_html", "candidates_csv", "summary_json"] as const)
    .flatMap((kind) => bundle.pathsOf(kind)).concat("manifest.json");
  const sources = sourcesSection(findings);
  const blocks = [
    `# ${markdownText(title)}`,
    findings.isSynthetic ? `> **${markdownText(syntheticNotice(findings))}**` : "",
    `**${headline(findings)}** Report ${bundle.id}, status ${bundle.status}.`,
    ...under("## Warnings", list([...bundle.errors, ...bundle.warnings, ...runWarnings(findings)])),
    ...sources ? [`## ${sources.heading}`, markdownTable(sources.columns, sources.rows)] : [],
    ...sectionsOf(findings).flatMap(sectionBlocks),
    ...under(
      signals.length > TOP_COUNT
        ? `## The best ${TOP_COUNT} of ${signals.length}`
        : "## Candidates",
      signals.length > 0 ? candidateTable(signals.slice(0, TOP_COUNT)) : "",
      ...signals.slice(0, EXPLAINED_COUNT).flatMap(explanation),
    ),
    ...under("## How to read this", CAUTION, list(bundle.notes)),
    ...under(
      "## Runs",
      runs.length > 0 ? markdownTable(["Run", "Tool", "Status", "PRESTO", "Image"], runs) : "",
    ),
    ...under("## Files", files.map((path) => `- ${link(path, path)}`).join("\n")),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}
