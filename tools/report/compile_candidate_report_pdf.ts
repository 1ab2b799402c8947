import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { artifactUri } from "../../lib/runs/uris.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { anyFile, fileList, optional } from "../file_parameters.ts";
import { maybeText, outputPrefix, texts } from "../parameters.ts";
import { runIds, title } from "./define_bundle.ts";

export const compileCandidateReportPdf: Tool = defineRunTool({
  name: "compile_candidate_report_pdf",
  description: "Put the candidates of searches, and the plots of runs, in one PDF.",
  profiles: ["review_qc"],
  needs: null,
  files: { artifact_paths: optional(fileList(anyFile, "Images", { min: 0 })) },
  input: {
    run_ids: runIds,
    include_patterns: z.array(z.string()).max(256).optional().describe("Globs"),
    title,
    output_prefix: outputPrefix("candidate_report"),
    sort_by: z.enum(["run_id_name", "mtime", "name"]).default("run_id_name"),
  },
  result: {
    pdf_file: z.string(),
    page_count: z.int(),
    title: maybeText,
    included_artifacts: texts,
    skipped_artifacts: texts,
    notes: texts,
    resource_uri: z.string(),
  },
  async check(args, call) {
    if (!args.run_ids?.length && !args.artifact_paths?.length) {
      throw invalidArgument("nothing was named", "Give run_ids or artifact_paths.");
    }
    const { chooseContents, requireUsable } = await import("../../lib/report/pdf/contents.ts");
    await requireUsable(await chooseContents(call, args));
  },
  async run(args, run) {
    const { chooseContents } = await import("../../lib/report/pdf/contents.ts");
    const { compilePdf } = await import("../../lib/report/pdf/candidate_report.ts");
    const contents = await chooseContents(run.services, args);
    const { manifest } = run;
    manifest.parent_runs = [...new Set([...manifest.parent_runs, ...args.run_ids ?? []])];
    manifest.synthetic ||= contents.findings?.isSynthetic ||
      contents.folders.some((folder) => folder.manifest?.synthetic);
    const pdf = await compilePdf(contents, {
      title: args.title || null,
      isSynthetic: manifest.synthetic,
      onProgress(done, total): void {
        run.signal.throwIfAborted();
        run.reportProgress("drawing", done, total);
      },
    });
    pdf.warnings.forEach((warning) => run.warn(warning));
    const pdf_file = await run.files.writeArtifact(`${args.output_prefix}.pdf`, pdf.bytes);
    return {
      pdf_file,
      page_count: pdf.pageCount,
      title: args.title || null,
      included_artifacts: pdf.included,
      skipped_artifacts: pdf.skipped,
      notes: contents.copies.map((copy) => `${copy} has the content of an earlier image.`),
      resource_uri: artifactUri(run.id, pdf_file),
    };
  },
});
