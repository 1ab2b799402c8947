import { z } from "zod";
import { safeStem, stemForRednoise, stemOf } from "../../lib/presto/names.ts";
import { keepSeries, openSpectrum, stageSeries } from "../../lib/presto/series.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";

export const rednoise: Tool = defineRunTool({
  name: "rednoise",
  description: "Whiten a spectrum. Without this, red noise outranks pulsars in presto_accelsearch.",
  profiles: ["periodic"],
  needs: { programs: ["rednoise"] },
  files: { input_file: file(openSpectrum, ".fft") },
  result: { fft_file: z.string(), inf_file: z.string() },
  async run({ input_file }, run) {
    const own = safeStem(stemOf(input_file.file.name));
    const stem = await stageSeries(run, input_file, { stem: stemForRednoise(own) });
    await run.exec(["rednoise", `${stem}.fft`]);
    const kept = await keepSeries(run, `${stem}_red.fft`, input_file.inf, `${own}_red`);
    return { fft_file: kept.file, inf_file: kept.infFile };
  },
});
