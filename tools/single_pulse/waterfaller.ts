import { z } from "zod";
import { durationS } from "../../lib/observation/observation.ts";
import { openMask, requireMaskFits, warnIfHeavy } from "../../lib/presto/mask.ts";
import { type DataInput, openRawData } from "../../lib/presto/raw_data.ts";
import { sweepS } from "../../lib/signal/dedispersion/dispersion.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { dm, texts } from "../parameters.ts";
import { ranNatively } from "./rows.ts";

function windowS(args: { input_file: DataInput; duration_s: number; nbins?: number }): number {
  return args.nbins ? args.nbins * args.input_file.observation.sampleTimeS : args.duration_s;
}

export const waterfaller: Tool = defineRunTool({
  name: "waterfaller",
  description: "Save a PNG of frequency against time around a burst, dedispersed at dm.",
  profiles: ["single_pulse", "review_qc"],
  needs: null,
  files: {
    input_file: file(openRawData, "Raw data"),
    mask_file: optional(file(openMask, ".mask")),
  },
  input: {
    start_s: z.number().min(0).max(1e6).describe("At the top of the band"),
    duration_s: z.number().min(1e-6).max(600),
    dm,
    colour_map: z.string().optional().describe("As in matplotlib"),
    nsub: z.int().min(1).max(4096).optional(),
    nbins: z.int().min(1).optional().describe("Samples; overrides duration_s"),
    downsamp: z.int().min(1).optional(),
  },
  async check(args) {
    const { requireColourMap, requireWindowInside } = await import(
      "../../lib/report/plots/index.ts"
    );
    const { observation } = args.input_file;
    requireColourMap(args.colour_map);
    const sampleTimeS = observation.sampleTimeS * (args.downsamp ?? 1);
    const numSamples = observation.numSamples / (args.downsamp ?? 1);
    requireWindowInside({ numSamples, sampleTimeS }, args.start_s, windowS(args));
    requireMaskFits(args.mask_file, observation);
  },
  echoes: ["start_s", "dm", "mask_file"],
  result: {
    input_raw: z.string(),
    duration_s: z.number(),
    output_file: z.string(),
    compat_notes: z.null(),
    nsub: z.int(),
    downsamp: z.int(),
    peak_time_s: z.number(),
    peak_snr: z.number(),
    notes: texts,
  },
  async run(args, run) {
    const { input_file: { observation, file }, start_s, dm, mask_file, nsub } = args;
    const { cutWindow, drawWaterfall, findPeak } = await import("../../lib/report/plots/index.ts");
    run.warn(...observation.warnings);
    if (mask_file) warnIfHeavy(run, mask_file.mask, observation);
    const leftS = durationS(observation) - start_s;
    const lengthS = Math.min(windowS(args), leftS);
    if (windowS(args) + sweepS(observation, dm) > leftS) {
      run.warn(
        `The file ends ${leftS.toPrecision(4)} s after start_s, inside the window or its sweep.`,
      );
    }
    const window = { startS: start_s, durationS: lengthS, dm, mask: mask_file?.mask };
    const sizes = { numSubbands: nsub, samplesPerBin: args.downsamp };
    const waterfall = await cutWindow(observation, { ...window, ...sizes }, run.signal);
    const downsamp = Math.round(waterfall.binS / observation.sampleTimeS);
    if (downsamp > (args.downsamp ?? Infinity)) {
      run.warn(`downsamp was raised to ${downsamp} to fit the picture.`);
    }
    const options = {
      title: file.name,
      colourMap: args.colour_map,
      isSynthetic: run.manifest.synthetic,
    };
    const { png } = await drawWaterfall(waterfall, options);
    const peak = findPeak(waterfall);
    return {
      input_raw: file.given,
      duration_s: lengthS,
      output_file: await run.files.writeArtifact("waterfall.png", png),
      compat_notes: null,
      nsub: waterfall.rows.length,
      downsamp,
      peak_time_s: Number(peak.timeS.toFixed(6)),
      peak_snr: Number(peak.snr.toFixed(1)),
      notes: [ranNatively("waterfaller.py", "only shows a window")],
    };
  },
});
