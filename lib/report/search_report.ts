import { join } from "path";
import { messageOf } from "../errors.ts";
import type { Run } from "../runs/run.ts";
import type { RunFolder } from "../runs/run_folders.ts";
import { writeBundle } from "./bundle/bundle.ts";
import { HTML, NOTHING, TABLES, VISUALS } from "./bundle/policy.ts";

/** The run's answer waits for them. */
const MAX_PICTURES = 30;

/**
 * The last step of a search or of a folder's searches; gives the page's path. A report that fails
 * does not fail the run. `gaps` are warnings for the report alone.
 */
export async function writeSearchReport(
  run: Run,
  folders: RunFolder[],
  gaps: string[],
): Promise<string | null> {
  const warnings = [...gaps];
  try {
    const { output_dir, report_html, errors } = await writeBundle(run.services, {
      tool: run.manifest.tool,
      folders,
      policy: { ...NOTHING, ...TABLES, ...VISUALS, ...HTML },
      warnings,
      maxPictures: MAX_PICTURES,
      endListeners: run.endListeners,
    });
    if (!report_html) throw new Error(errors.join(" "));
    for (const warning of [...errors, ...warnings.slice(gaps.length)]) run.warn(warning);
    return join(output_dir, report_html);
  } catch (error) {
    run.warn(`The report was not written (${messageOf(error)}): call presto_generate_report_html.`);
    return null;
  }
}
