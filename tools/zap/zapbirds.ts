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
