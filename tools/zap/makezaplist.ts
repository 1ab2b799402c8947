import { z } from "zod";
import { formatZaplist } from "../../lib/formats/presto/birds.ts";
import { type Inf, readInf } from "../../lib/formats/presto/inf.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import { findSideFile } from "../../lib/presto/series.ts";
import { type BirdsInput, openBirds, resolveBands } from "../../lib/presto/zapping.ts";
import { CodedError, quote } from "../../lib/errors.ts";
import type { InputFile, PathGuard } from "../../lib/runs/path_guard.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { texts } from "../parameters.ts";

async function openWithInf(
  file: InputFile,
  guard: PathGuard,
): Promise<BirdsInput & { inf?: Inf }> {
  const birds = await openBirds(file);
  const infFile = birds.pulsars.length ? await findSideFile(file, "inf", guard) : null;
  return infFile ? { ...birds, inf: await readInf(infFile.path) } : birds;
}

export const makezaplist: Tool = defineRunTool({
  name: "makezaplist",
  description: "Expand a list of birdies and their harmonics into a zaplist.",
  label: "experimental",
  profiles: ["rfi_prep"],
  needs: null,
  needsFor: ({ input_file }) => input_file.pulsars.length ? { programs: ["makezaplist.py"] } : null,
  files: {
    input_file: file(openWithInf, ".birds"),
    inf_file: optional(file(({ path }) => readInf(path), ".inf, for named pulsars")),
  },
  echoes: ["input_file"],
  result: { zaplist_file: z.string(), num_zaps: z.int(), notes: texts },
  check({ input_file, inf_file }) {
    if (input_file.pulsars.length === 0 || inf_file || input_file.inf) return;
    throw new CodedError(
      "SIDE_FILE_MISSING",
      `${quote(input_file.file.name)} names pulsars, whose frequencies depend on the observation`,
      "Give its .inf as inf_file.",
    );
  },
  async run({ input_file, inf_file }, run) {
    const inf = inf_file ?? input_file.inf;
    const bands = inf ? await resolveBands(run, input_file, inf) : input_file.bands;
    const name = `${safeStem(stemOf(input_file.file.name))}.zaplist`;
    return {
      zaplist_file: await run.files.writeArtifact(name, formatZaplist(bands)),
      num_zaps: bands.length,
      notes: [
        "presto-mcp wrote out the harmonics.",
        ...input_file.pulsars.length ? ["PRESTO's makezaplist.py looked up the pulsars."] : [],
      ],
    };
  },
});
