import { join } from "path";
import { CodedError, messageOf } from "../errors.ts";
import type { Run } from "../runs/run.ts";
import type { RunFolder } from "../runs/run_folders.ts";
import type { Services } from "../runs/services.ts";
import { type BundleRequest, writeBundle } from "./bundle/bundle.ts";
import { HTML, NOTHING, TABLES, VISUALS } from "./bundle/policy.ts";

/** The tool's answer waits for them. */
const MAX_PICTURES = 30;

/** Writes the viewer with its tables and pictures. `errors` are those of other files than the page. */
export async function writePage(
  services: Services,
  wanted: Omit<BundleRequest, "policy">,
): Promise<{ path: string; errors: string[] }> {
  const policy = { ...NOTHING, ...TABLES, ...VISUALS, ...HTML };
  const request = { ...wanted, policy, maxPictures: MAX_PICTURES };
  const { output_dir, report_html, errors } = await writeBundle(services, request);
  if (report_html) return { path: join(output_dir, report_html), errors };
  throw new CodedError("REPORT_FAILED", errors.join(" "), "Mend what it names.");
}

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
    const { manifest: { tool }, services, endListeners } = run;
    const { path, errors } = await writePage(services, { tool, folders, warnings, endListeners });
    run.warn(...errors, ...warnings.slice(gaps.length));
    return path;
  } catch (error) {
    run.warn(`The report was not written (${messageOf(error)}): call presto_generate_report_html.`);
    return null;
  }
}
