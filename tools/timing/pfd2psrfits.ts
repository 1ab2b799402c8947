import { z } from "zod";
import { encodeFoldArchive } from "../../lib/formats/folds/psrfits.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import { openForTiming } from "../../lib/presto/toas.ts";
import { hasSiteTimes, toArchive } from "../../lib/timing/arrivals/archive.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";

export const pfd2psrfits: Tool = defineRunTool({
  name: "pfd2psrfits",
  description: "Save a fold as PSRFITS, for PSRCHIVE.",
  profiles: ["review_qc"],
  needs: null,
  files: { pfd_file: file(openForTiming, ".pfd") },
  result: { psrfits_file: z.string() },
  async run({ pfd_file }, run) {
    if (!hasSiteTimes(pfd_file)) {
      run.warn(
        "The fold's times are barycentric, and PSRCHIVE takes them for the site's: do not time it.",
      );
    }
    const bytes = encodeFoldArchive(toArchive(pfd_file, run.manifest.synthetic));
    return {
      psrfits_file: await run.files.writeArtifact(
        `${safeStem(stemOf(pfd_file.file.name))}.ar`,
        bytes,
      ),
    };
  },
});
