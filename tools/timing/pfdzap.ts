import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import { bestProfile, type Pfd, writePfd } from "../../lib/formats/folds/pfd.ts";
import { markFoldsIfSynthetic, openFold } from "../../lib/presto/fold_files.ts";
import type { FoldCube } from "../../lib/signal/folding/fold_cube.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { outputPrefix, texts } from "../parameters.ts";

type Axis = "parts" | "subbands";

function indicesOf(commands: string[], axis: Axis, cube: FoldCube): Set<number> {
  const count = axis === "parts" ? cube.numParts : cube.numSubbands;
  return new Set(commands.flatMap((command) => {
    const [, first, last = first] = /^\s*(\d+)(?::(\d+))?\s*$/.exec(command) ?? [];
    const [low, high] = [Number(first), Number(last)];
    if (low <= high && high < count) {
      return Array.from({ length: high - low + 1 }, (_, at) => low + at);
    }
    throw invalidArgument(
      `${quote(command)} is no range of the fold's ${count} ${axis}`,
      `Give "first:last" within 0:${count - 1}.`,
    );
  }));
}

/** The counts stay, since the time of every later part follows from them. */
function blank(pfd: Pfd, axis: Axis, indices: Set<number>): Pfd {
  const { cube, cube: { numSubbands, numBins } } = pfd;
  const isZapped = (cell: number): boolean =>
    indices.has(axis === "parts" ? Math.floor(cell / numSubbands) : cell % numSubbands);
  const [means, variances] = [cube.means, cube.variances]
    .map((values) => values.map((value, cell) => isZapped(cell) ? 0 : value));
  const sums = cube.sums.map((value, at) => isZapped(Math.floor(at / numBins)) ? 0 : value);
  return { ...pfd, cube: { ...cube, sums, means, variances } };
}

export const pfdzap: Tool = defineRunTool({
  name: "pfdzap",
  description: "Blank parts in time, or subbands, in a copy of a fold.",
  label: "experimental",
  profiles: ["advanced"],
  needs: null,
  files: { pfd_file: file(openFold, ".pfd") },
  input: {
    zap_commands: texts.min(1).max(512).describe("first:last, from 0"),
    axis: z.enum(["parts", "subbands"]).default("parts").describe("Subband 0 is the lowest"),
    output_prefix: outputPrefix("pfdzap"),
  },
  echoes: ["pfd_file"],
  result: {
    output_pfd_file: z.string(),
    zap_commands_file: z.string(),
    reduced_chi2_before: z.number(),
    reduced_chi2: z.number(),
    notes: texts,
  },
  check({ pfd_file: { pfd }, zap_commands, axis }) {
    const { cube } = blank(pfd, axis, indicesOf(zap_commands, axis, pfd.cube));
    if (cube.variances.some((variance) => variance > 0)) return;
    throw invalidArgument("nothing of the fold would be left", `Zap fewer ${axis}.`);
  },
  async run({ pfd_file, zap_commands, axis, output_prefix }, run) {
    const { pfd, polycosFile, infFile } = pfd_file;
    const indices = indicesOf(zap_commands, axis, pfd.cube);
    const name = `${output_prefix}.pfd`;
    const zapped = { ...blank(pfd, axis, indices), plotDevice: `${name}.ps/CPS` };
    await writePfd(run.files.artifactPath(name), zapped);
    await markFoldsIfSynthetic(run, name);
    const sideFiles = { [`${name}.polycos`]: polycosFile, [`${output_prefix}.inf`]: infFile };
    for (const [kept, side] of Object.entries(sideFiles)) {
      if (side) await run.files.writeArtifact(kept, await Deno.readFile(side.path));
    }
    const commands = zap_commands.map((command) => `${command.trim()}\n`).join("");
    const total = axis === "parts" ? pfd.cube.numParts : pfd.cube.numSubbands;
    return {
      output_pfd_file: name,
      zap_commands_file: await run.files.writeArtifact(`${output_prefix}.zap`, commands),
      reduced_chi2_before: bestProfile(pfd).reducedChi2,
      reduced_chi2: bestProfile(zapped).reducedChi2,
      notes: [`presto-mcp blanked ${indices.size} of the ${total} ${axis}.`],
    };
  },
});
