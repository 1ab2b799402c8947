import { z } from "zod";
import { keepSeries, openTimeSeries, stageInf, stageSeries } from "../../lib/presto/series.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";

export const realfft: Tool = defineRunTool({
  name: "realfft",
  description: "Fourier-transform a time series. Next: presto_rednoise.",
  profiles: ["periodic"],
  needs: { programs: ["realfft"] },
  files: { input_file: file(openTimeSeries, ".dat") },
  result: { input_dat: z.string(), fft_file: z.string(), inf_file: z.string() },
  async run({ input_file }, run) {
    const stem = await stageSeries(run, input_file);
    const numSamples = input_file.inf.numSamples - input_file.inf.numSamples % 2;
    const onOffPairs = input_file.inf.onOffPairs.map((pair) =>
      pair.map((bin) => Math.min(bin, numSamples - 1)) as [number, number]
    );
    const inf = { ...input_file.inf, numSamples, onOffPairs };
    if (numSamples < input_file.inf.numSamples) {
      const even = await run.files.stagingPath(`${stem}.dat`);
      await Deno.writeFile(even, (await Deno.open(input_file.file.path)).readable);
      await Deno.truncate(even, 4 * numSamples);
      run.files.link(even, `${stem}.dat`);
      await stageInf(run, inf, stem);
      run.warn("realfft needs an even length, so the last sample was left out.");
    }
    await run.exec(["realfft", `${stem}.dat`]);
    const kept = await keepSeries(run, `${stem}.fft`, inf);
    return { input_dat: input_file.file.name, fft_file: kept.file, inf_file: kept.infFile };
  },
});
