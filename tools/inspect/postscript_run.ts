import { z } from "zod";
import { CodedError } from "../../lib/errors.ts";
import { removeTree } from "../../lib/files.ts";
import { keepFirstPage } from "../../lib/presto/postscript.ts";
import type { Envelope } from "../../lib/runs/envelope.ts";
import type { Call } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { anyFile, file } from "../file_parameters.ts";

/** Not served by itself: only a run can use the sandbox, and this is view's. */
const conversion = defineRunTool({
  name: "view",
  description: "Convert PostScript to PNG.",
  profiles: [],
  needs: { programs: ["gs"] },
  withoutPresto: "Or view the .pfd, .mask or .singlepulse file, which needs no Ghostscript.",
  files: { file: file(anyFile, "PostScript") },
  result: { png_file: z.string() },
  run: async ({ file }, run) => ({
    png_file: await keepFirstPage(run, file.path, "page.png"),
  }),
});

/** Lends `use` the first page as a PNG. The run is then removed, since view only reads. */
export async function withFirstPage<T>(
  given: string,
  call: Call,
  use: (pngPath: string) => Promise<T>,
): Promise<T> {
  const reply = await conversion.invoke({ file: given }, call);
  const { run_id, status, result, error, error_code } =
    (reply as { structure: Envelope }).structure;
  try {
    if (result) return await use(`${run_id}/artifacts/${result.png_file}`);
    throw new CodedError(
      error_code ?? "TIMEOUT",
      `the conversion of the PostScript ${error ? `failed: ${error}` : "did not end in time"}`,
      "Call again, or view the .pfd, .mask or .singlepulse file that it was drawn from.",
    );
  } finally {
    if (status === "RUNNING") await call.jobs.cancel(run_id);
    await removeTree(call.store.path(run_id));
  }
}
