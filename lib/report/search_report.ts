import { join } from "path";
import type { CandidatesFile } from "../candidates/candidate.ts";
import type { Run } from "../runs/run.ts";
import { writeBundle } from "./bundle/bundle.ts";
import { HTML, NOTHING, TABLES, VISUALS } from "./bundle/policy.ts";
import { readFolder } from "../runs/run_folders.ts";

/** The search's answer waits for them. */
const MAX_PICTURES = 30;

/** A search's last step: its run is still live, and its products are in artifacts/. */
export async function writeSearchReport(
  { services, manifest, endListeners }: Run,
  { input_files }: CandidatesFile,
): Promise<{ reportHtml: string; warnings: string[] }> {
  const warnings: string[] = [];
  const ended = { ...manifest, status: "SUCCESS" as const };
  const folder = await readFolder(services.store, manifest.run_id, ended, warnings);
  const { output_dir, report_html, errors } = await writeBundle(services, {
    tool: "search",
    folders: [folder],
    policy: { ...NOTHING, ...TABLES, ...VISUALS, ...HTML },
    warnings,
    inputFile: input_files[0],
    maxPictures: MAX_PICTURES,
    endListeners,
  });
  if (!report_html) throw new Error(errors.join(" "));
  return { reportHtml: join(output_dir, report_html), warnings: [...errors, ...warnings] };
}
