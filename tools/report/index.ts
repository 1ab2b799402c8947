import type { Tool } from "../define.ts";
import { compileCandidateReportPdf } from "./compile_candidate_report_pdf.ts";
import { exportCandidatesCsv } from "./export_candidates_csv.ts";
import { generateCandidateWaterfalls } from "./generate_candidate_waterfalls.ts";
import { generateModernReportBundle } from "./generate_modern_report_bundle.ts";
import { generateReportHtml } from "./generate_report_html.ts";
import { generateReportMarkdown } from "./generate_report_markdown.ts";
import { generateSummaryJson } from "./generate_summary_json.ts";
import { generateVisualArtifacts } from "./generate_visual_artifacts.ts";
import { importLabels } from "./import_labels.ts";
import { labelCandidate } from "./label_candidate.ts";
import { reviewCandidates } from "./review_candidates.ts";
import { VIEWER_TOOLS } from "./viewer_tools.ts";

export const REPORT_TOOLS: Tool[] = [
  reviewCandidates,
  ...VIEWER_TOOLS,
  labelCandidate,
  importLabels,
  generateReportHtml,
  exportCandidatesCsv,
  generateSummaryJson,
  generateVisualArtifacts,
  generateCandidateWaterfalls,
  generateReportMarkdown,
  generateModernReportBundle,
  compileCandidateReportPdf,
];
