import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import { readBestprof } from "../../lib/formats/bestprof.ts";
import { durationS } from "../../lib/formats/observation.ts";
import { type AccelInput, openAccel } from "../../lib/presto/accel.ts";
import { openRawOrSeries, samplingOf, stageFoldInput } from "../../lib/presto/fold_input.ts";
import { profileBins, refinementFlags } from "../../lib/presto/fold_options.ts";
import { chooseFrame } from "../../lib/presto/frame.ts";
import { openMask, requireMaskFits } from "../../lib/presto/mask.ts";
import { keepAllAs, safeStem } from "../../lib/presto/names.ts";
import { stageInf } from "../../lib/presto/series.ts";
import type { Run } from "../../lib/runs/run.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { barycenter, dm, maybeNumber, maybeText, outputPrefix } from "../parameters.ts";

const NOTABLE_LOSS = 0.02;

async function stageCandidate(run: Run, accel: AccelInput, number: number): Promise<string[]> {
  await stageInf(run, accel.inf, "found");
  return [
    "-accelcand",
    String(number),
    "-accelfile",
    run.files.link(accel.candFile!.path, "found_ACCEL_0.cand"),
  ];
}

export const prepfold: Tool = defineRunTool({
  name: "prepfold",
  description: "Fold raw data or a time series at period_seconds, or at a candidate of accel_file.",
  profiles: ["periodic"],
  needs: { programs: ["prepfold"] },
  files: {
    input_file: file(openRawOrSeries, "Raw data or .dat"),
    accel_file: optional(file(openAccel, "_ACCEL_ table")),
    mask_file: optional(file(openMask, ".mask")),
  },
  input: {
    period_seconds: z.number().min(1e-6).max(60).optional(),
    dm: dm.optional(),
    candidate_number: z.int().min(1).default(1),
    refine: z.boolean().optional().describe(
      "Search period and DM nearby; default: for a candidate",
    ),
    barycenter,
    output_prefix: outputPrefix("fold"),
  },
  result: {
    period_s: z.number().describe("Measured, at the start of the observation"),
    period_error_s: maybeNumber,
    period_derivative: z.number(),
    dm: maybeNumber,
    reduced_chi2: z.number(),
    sigma: z.number().describe("With no allowance for trials"),
    seconds_folded: z.number(),
    frame: z.string(),
    output_prefix: z.string(),
    pfd_file: z.string(),
    ps_file: maybeText,
    bestprof_file: z.string(),
    png_file: maybeText,
  },
  check({ input_file, accel_file, mask_file, period_seconds, dm, candidate_number }) {
    if ((accel_file === undefined) === (period_seconds === undefined)) {
      throw invalidArgument(
        "the fold needs exactly one of period_seconds and accel_file",
        "Give one.",
      );
    }
    if (accel_file && (!accel_file.candFile || candidate_number > accel_file.candidates.length)) {
      const count = accel_file.candFile ? accel_file.candidates.length : "no .cand file of";
      const problem = `${quote(accel_file.file.name)} has ${count} candidates`;
      throw invalidArgument(problem, "Take accel_file and candidate_number from presto_sifting.");
    }
    if ("inf" in input_file) {
      if (mask_file) {
        throw invalidArgument("a mask applies to raw data, not to a .dat", "Leave mask_file out.");
      }
      return;
    }
    requireMaskFits(mask_file, input_file.observation);
    if (dm === undefined && !accel_file) {
      throw invalidArgument("dm is missing", "Give the DM to fold raw data at.");
    }
  },
  async run(args, run) {
    const { input_file, accel_file, candidate_number, output_prefix } = args;
    const periodS = args.period_seconds ??
      1 / accel_file!.candidates[candidate_number - 1].frequencyHz;
    const seriesDm = "inf" in input_file ? input_file.inf.radio?.dm : undefined;
    const foldDm = seriesDm ?? args.dm ?? accel_file?.inf.radio?.dm ?? 0;
    // A candidate's frequency holds only in the frame where it was found.
    const wish = accel_file ? (accel_file.inf.isBarycentred ? "on" : "off") : args.barycenter;
    const frame = "inf" in input_file
      ? (input_file.inf.isBarycentred ? "barycentric" : "topocentric")
      : await chooseFrame(run, input_file.observation, wish);
    const sampling = samplingOf(input_file);
    const stem = safeStem(output_prefix);
    await run.exec([
      "prepfold",
      ...["-noxwin", "-o", stem, ...frame === "topocentric" ? ["-topo"] : []],
      ...accel_file
        ? await stageCandidate(run, accel_file, candidate_number)
        : ["-p", String(periodS)],
      ...["-dm", String(foldDm), "-n", String(profileBins(periodS, sampling.sampleTimeS))],
      ...args.refine ?? accel_file !== undefined ? refinementFlags(periodS) : ["-nosearch"],
      ...await stageFoldInput(run, input_file, args.mask_file),
    ]);
    const pfd = (await run.files.listProducts()).find((name) => name.endsWith(".pfd")) ??
      `${stem}.pfd`;
    await run.files.product(pfd);
    const best = await readBestprof(await run.files.product(`${pfd}.bestprof`));
    const pfd_file = output_prefix + pfd.slice(stem.length);
    const kept = await keepAllAs(run.files, pfd, pfd_file);
    const secondsFolded = Math.min(best.samplesFolded * best.sampleTimeS, durationS(sampling));
    if (secondsFolded < (1 - NOTABLE_LOSS) * durationS(sampling)) {
      run.warn(
        `prepfold takes whole blocks: it folded ${secondsFolded.toFixed(2)} of ${
          durationS(sampling).toFixed(2)
        } s.`,
      );
    }
    return {
      period_s: best.spin.periodS,
      period_error_s: best.spin.periodErrorS,
      period_derivative: best.spin.periodDerivative,
      dm: seriesDm ?? best.dm,
      reduced_chi2: best.reducedChi2,
      sigma: best.sigma,
      seconds_folded: secondsFolded,
      frame,
      output_prefix,
      pfd_file,
      ps_file: kept.find((name) => name.endsWith(".ps")) ?? null,
      bestprof_file: `${pfd_file}.bestprof`,
      png_file: kept.find((name) => name.endsWith(".png")) ?? null,
    };
  },
});
