import { z } from "zod";
import { realSamples } from "../../lib/formats/presto/inf.ts";
import {
  formatSinglepulse,
  type PulseEvent,
  readSinglepulse,
} from "../../lib/formats/pulses/singlepulse.ts";
import { distinctStems } from "../../lib/presto/names.ts";
import { keepInf, openTimeSeries, type SeriesInput } from "../../lib/presto/series.ts";
import { stageExtendedSeries } from "../../lib/presto/single_pulse.ts";
import type { Run } from "../../lib/runs/run.ts";
import type { Tool, Values } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { fileList } from "../file_parameters.ts";
import { maybeNumber, maybeText, texts } from "../parameters.ts";
import { pulseRow, pulseRowSchema } from "./rows.ts";

const LISTED_PULSES = 10;
/** single_pulse_search.py has no wider boxcar, whatever it is asked for, and does not say so. */
const WIDEST_BOXCAR_SAMPLES = 300;

export const searchInput = {
  threshold: z.number().min(1).max(50).default(5).describe("Sigma"),
  max_width_s: z.number().min(1e-6).max(10).default(0.1),
};

const resultShape = {
  input_dat_files: texts,
  singlepulse_files: texts,
  inf_files: texts,
  ps_file: maybeText,
  pulse_count: z.int(),
  max_snr: maybeNumber,
  top_pulses: z.array(pulseRowSchema),
};

function warnOfWidths(run: Run, series: SeriesInput[], maxWidthS: number): void {
  const widestS = WIDEST_BOXCAR_SAMPLES * Math.min(...series.map(({ inf }) => inf.sampleTimeS));
  // A pulse of up to twice the boxcar's width keeps most of its S/N.
  if (maxWidthS <= 2 * widestS) return;
  run.warn(
    `Widths over ${widestS.toPrecision(3)} s (${WIDEST_BOXCAR_SAMPLES} samples) were not tried ` +
      `in the finest series, though max_width_s is ${maxWidthS}. ` +
      "Search a downsampled one too, or use presto_search.",
  );
}

export async function searchSeries(
  run: Run,
  input_files: SeriesInput[],
  { threshold, max_width_s }: Values<typeof searchInput>,
): Promise<Values<typeof resultShape>> {
  warnOfWidths(run, input_files, max_width_s);
  const stems = distinctStems(input_files.map((input) => input.file.name));
  for (const [at, input] of input_files.entries()) {
    await stageExtendedSeries(run, input, stems[at]);
  }
  // Without -b, a block that holds a bright burst is thrown away as bad.
  const flags = ["-b", "-t", String(threshold), "-m", String(max_width_s)];
  await run.exec(["single_pulse_search.py", ...flags, ...stems.map((stem) => `${stem}.dat`)]);
  let [pulseCount, brightest] = [0, [] as PulseEvent[]];
  for (const [at, { inf }] of input_files.entries()) {
    const name = `${stems[at]}.singlepulse`;
    const { events, unmeasuredCount } = await readSinglepulse(
      await run.files.product(name, { mayBeEmpty: true }),
    );
    if (unmeasuredCount > 0) {
      run.warn("Events of infinite sigma, from constant or saturated data, were left out.");
    }
    const real = events.filter((event) => event.sample < realSamples(inf));
    await run.files.writeArtifact(name, formatSinglepulse(real));
    await keepInf(run, inf, stems[at]);
    pulseCount += real.length;
    brightest = brightest.concat(real).sort((a, b) => b.sigma - a.sigma).slice(0, LISTED_PULSES);
  }
  const plot = (await run.files.listProducts()).find((name) => name.endsWith("_singlepulse.ps"));
  return {
    input_dat_files: input_files.map((input) => input.file.given),
    singlepulse_files: stems.map((stem) => `${stem}.singlepulse`),
    inf_files: stems.map((stem) => `${stem}.inf`),
    ps_file: plot ? await run.files.keep(plot, { as: plot.replace(/^_/, `${stems[0]}_`) }) : null,
    pulse_count: pulseCount,
    max_snr: brightest[0]?.sigma ?? null,
    top_pulses: brightest.map(pulseRow),
  };
}

export const singlePulseSearch: Tool = defineRunTool({
  name: "single_pulse_search",
  description: "Search time series for single pulses. One burst gives events at many DMs.",
  profiles: ["single_pulse"],
  needs: { programs: ["single_pulse_search.py"] },
  files: { input_files: fileList(openTimeSeries, ".dat") },
  input: searchInput,
  echoes: ["threshold", "max_width_s"],
  result: resultShape,
  run: (args, run) => searchSeries(run, args.input_files, args),
});
