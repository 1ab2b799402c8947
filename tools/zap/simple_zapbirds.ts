import { openSpectrum } from "../../lib/presto/series.ts";
import {
  openBirds,
  requireVelocity,
  zappedShape,
  zappingNeeds,
  zapSpectrum,
} from "../../lib/presto/zapping.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { texts } from "../parameters.ts";

export const simpleZapbirds: Tool = defineRunTool({
  name: "simple_zapbirds",
  description: "presto_makezaplist and presto_zapbirds in one step.",
  label: "experimental / image-dependent",
  profiles: ["advanced"],
  needs: { programs: ["zapbirds"] },
  needsFor: ({ birds_file }) => zappingNeeds(birds_file),
  files: { fft_file: file(openSpectrum, ".fft"), birds_file: file(openBirds, ".birds") },
  echoes: ["birds_file"],
  result: {
    input_fft_files: texts,
    staged_fft_files: texts,
    zapped_fft_files: texts,
    ...zappedShape,
  },
  check: ({ fft_file }) => requireVelocity(fft_file),
  // simple_zapbirds.py needs TEMPO before version 6, and fails at sites that it does not know.
  async run({ fft_file, birds_file }, run) {
    const zapped = await zapSpectrum(run, fft_file, birds_file);
    return {
      input_fft_files: [fft_file.file.given],
      staged_fft_files: [zapped.file],
      zapped_fft_files: [zapped.file],
      ...zapped,
    };
  },
});
