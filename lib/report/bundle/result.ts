import { z } from "zod";

const ARTIFACT_KINDS = [
  "summary_json",
  "candidates_csv",
  "visual_png",
  "thumbnail",
  "waterfall_png",
  "waterfall_pdf",
  "report_html",
  "report_md",
  "candidate_json",
  "raw_export",
  "manifest",
  "hand_over",
] as const;
export type ArtifactKind = typeof ARTIFACT_KINDS[number];

const maybeText = z.string().nullable();
const texts = z.array(z.string());

const artifactSchema = z.object({
  artifact_id: z.string(),
  artifact_kind: z.enum(ARTIFACT_KINDS),
  path: z.string(),
  source_file: maybeText,
  created_by_tool: z.string(),
  candidate_id: maybeText,
  mime_type: z.string(),
  description: maybeText,
  size_bytes: z.int(),
});
export type Artifact = z.infer<typeof artifactSchema>;

/** What every reporting tool returns. Paths but the first two are within `output_dir`. */
export const bundleResultShape = {
  run_id: z.string(),
  tool: z.string(),
  status: z.enum(["success", "partial", "failed"]),
  output_dir: z.string(),
  manifest_path: z.string(),
  summary_json: maybeText,
  candidates_csv: maybeText,
  report_html: maybeText,
  report_md: maybeText,
  candidate_count: z.int(),
  artifact_count: z.int(),
  artifacts: z.array(artifactSchema),
  synthetic: z.boolean(),
  warnings: texts,
  errors: texts,
  notes: texts,
};
export type BundleResult = z.infer<z.ZodObject<typeof bundleResultShape>>;
