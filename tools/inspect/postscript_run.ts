import { z } from "zod";
import { CodedError } from "../../lib/errors.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import { keepFirstPage } from "../../lib/presto/postscript.ts";
import type { Envelope } from "../../lib/runs/envelope.ts";
import type { Call } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { anyFile, file } from "../file_parameters.ts";

/** Not served by itself: whatever uses the sandbox is a recorded run, and this is view's. */
const conversion = defineRunTool({
  name: "view",
  description: "Convert PostScript to PNG.",
  profiles: [],
  needs: { programs: ["gs"] },
  withoutPresto: "Or view the .pfd, .mask or .singlepulse file, which needs no Ghostscript.",
  files: { file: file(anyFile, "PostScript") },
  result: { png_file: z.string() },
  run: async ({ file }, run) => ({
    png_file: await keepFirstPage(run, file.path, `${safeStem(stemOf(file.name))}.png`),
  }),
});

/** Gives the PNG of the first page, as a path that tools take. */
export async function convertInSandbox(given: string, call: Call): Promise<string> {
  const reply = await conversion.invoke({ file: given }, call);
  const { run_id, result, error, error_code, hint } = (reply as { structure: Envelope }).structure;
  if (result) return `${run_id}/artifacts/${result.png_file}`;
  throw new CodedError(
    (error_code ?? "STILL_RUNNING") as Uppercase<string>,
    `the conversion, run ${run_id}, ${error ? `failed: ${error}` : "has not ended yet"}`,
    error && hint ? hint : "Wait for it with presto_wait_for_run, and view its PNG.",
  );
}
