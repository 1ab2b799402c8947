import { z } from "zod";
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

export const zapbirds: Tool = defineRunTool({
  name: "zapbirds",
  description: "Blank known periodic interference in a copy of a spectrum.",
  profiles: ["periodic"],
  needs: { programs: ["zapbirds"] },
  needsFor: ({ zaplist_file }) => zappingNeeds(zaplist_file),
  files: {
    input_fft: file(openSpectrum, ".fft"),
    zaplist_file: file(openBirds, ".zaplist or .birds"),
  },
  input: {
    baryv: z.number().min(-0.1).max(0.1).optional().describe("v/c; default: from the .inf"),
    nfft: z.int().min(0).max(2 ** 30).optional().describe("Ignored"),
  },
  echoes: ["input_fft", "zaplist_file"],
  result: { zapped_fft: z.string(), inf_file: z.string(), ...zappedShape },
  check: ({ input_fft, baryv }) => requireVelocity(input_fft, baryv),
  async run({ input_fft, zaplist_file, baryv, nfft }, run) {
    if (nfft) run.warn("nfft has no effect: the length comes from the .inf.");
    if (baryv && !input_fft.inf.isBarycentred) {
      run.warn("The spectrum is topocentric, so baryv moves only the barycentric birdies.");
    }
    const zapped = await zapSpectrum(run, input_fft, zaplist_file, baryv);
    return { ...zapped, zapped_fft: zapped.file, inf_file: zapped.infFile };
  },
});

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
