import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { readInf } from "../../lib/formats/presto/inf.ts";
import { maskedFraction, readMask } from "../../lib/formats/presto/mask.ts";
import { durationS } from "../../lib/observation/observation.ts";
import { parseNumber } from "../../lib/formats/text.ts";
import { warnIfHeavy } from "../../lib/presto/mask.ts";
import { keepAllAs, safeStem } from "../../lib/presto/names.ts";
import { openRawData, stagedBlockSamples, stageRawData } from "../../lib/presto/raw_data.ts";
import { keepInf } from "../../lib/presto/series.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { maybeNumber, maybeText, outputPrefix } from "../parameters.ts";

export const rfifind: Tool = defineRunTool({
  name: "rfifind",
  description: "Find interference in raw data and write a mask for dedispersion and folding.",
  profiles: ["rfi_prep", "periodic", "single_pulse"],
  needs: { programs: ["rfifind"] },
  files: { input_file: file(openRawData, "Raw data") },
  input: {
    time: z.number().min(0.1).max(3600).default(2).describe("Seconds per interval"),
    output_prefix: outputPrefix("rfi"),
  },
  result: {
    mask_file: z.string(),
    rfi_file: z.string(),
    stats_file: z.string(),
    ps_file: maybeText,
    time_s: z.number(),
    interval_s: z.number().describe("time_s as rounded to whole blocks"),
    num_channels: z.int(),
    sample_time: z.number().describe("Seconds"),
    num_intervals: maybeNumber.describe("Cells of one channel and one interval"),
    good_intervals: maybeNumber,
    bad_intervals: maybeNumber,
    rfi_instances: maybeNumber,
    pct_masked: z.number().describe("Of the real data; padding is not counted"),
  },
  check({ input_file: { observation } }) {
    const blockSamples = stagedBlockSamples(observation);
    if (observation.numSamples >= blockSamples) return;
    throw invalidArgument(
      `the file has ${observation.numSamples} samples, fewer than PRESTO's block of ${blockSamples}`,
      "Go on without a mask: there is too little data to judge interference by.",
    );
  },
  async run({ input_file, time, output_prefix }, run) {
    const { observation } = input_file;
    const { names, blockSamples } = await stageRawData(run, input_file);
    const stem = safeStem(output_prefix);
    // rfifind rounds the time to whole blocks, and to none if it is short.
    const blockS = blockSamples * observation.sampleTimeS;
    const blocks = Math.max(1, Math.round(Math.min(time, durationS(observation)) / blockS));
    const { stdout } = await run.exec(["rfifind", "-blocks", String(blocks), "-o", stem, ...names]);
    const mask = await readMask(await run.files.product(`${stem}_rfifind.mask`));
    const inf = await readInf(await run.files.product(`${stem}_rfifind.inf`));
    await run.files.product(`${stem}_rfifind.stats`);
    const kept = await keepAllAs(run.files, `${stem}_rfifind.`, `${output_prefix}_rfifind.`);
    await keepInf(run, inf, `${output_prefix}_rfifind`);
    warnIfHeavy(run, mask, observation);
    if (mask.intervals.length < 3) {
      run.warn("With so few intervals the mask means little: shorten time.");
    }
    const count = (pattern: RegExp): number | null => parseNumber(pattern.exec(stdout)?.[1]);
    return {
      mask_file: `${output_prefix}_rfifind.mask`,
      rfi_file: `${output_prefix}_rfifind.rfi`,
      stats_file: `${output_prefix}_rfifind.stats`,
      ps_file: kept.find((name) => name.endsWith(".ps")) ?? null,
      time_s: time,
      interval_s: mask.intervalS,
      num_channels: mask.numChannels,
      sample_time: observation.sampleTimeS,
      num_intervals: count(/intervals in the data:\s*(\d+)/),
      good_intervals: count(/good\s+intervals:\s*(\d+)/),
      bad_intervals: count(/bad\s+intervals:\s*(\d+)/),
      rfi_instances: count(/There are (\d+) RFI instances/),
      pct_masked: Number((100 * maskedFraction(mask, observation.numSamples)).toFixed(3)),
    };
  },
});
