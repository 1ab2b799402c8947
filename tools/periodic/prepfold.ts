import { z } from "zod";
import { readBestprof } from "../../lib/formats/folds/bestprof.ts";
import { durationS } from "../../lib/observation/observation.ts";
import { judgeSingleFold, measuredFoldSchema } from "../../lib/candidates/single_runs/fold.ts";
import { openAccel } from "../../lib/presto/accel.ts";
import { putFoldInOwnFrame } from "../../lib/presto/barycentred_input.ts";
import { openPar } from "../../lib/presto/fold_ephemeris.ts";
import { markFoldsIfSynthetic } from "../../lib/presto/fold_files.ts";
import {
  openRawOrSeries,
  profileBins,
  refinementFlags,
  stageFoldInput,
} from "../../lib/presto/fold_input.ts";
import { openMask } from "../../lib/presto/mask.ts";
import { keepAllAs, safeStem, stemOf } from "../../lib/presto/names.ts";
import { convertPostscript } from "../../lib/presto/postscript.ts";
import { keepInf } from "../../lib/presto/series.ts";
import { EITHER_TIMING_PROGRAM } from "../../lib/presto/timing_program.ts";
import type { Run } from "../../lib/runs/run.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { barycenter, dm, maybeNumber, maybeText, outputPrefix } from "../parameters.ts";
import { checkFoldRequest, foldDm, stageFoldTarget } from "../../lib/presto/fold_target.ts";

const NOTABLE_LOSS = 0.02;

function secondsFolded(run: Run, foldedS: number, lengthS: number): number {
  if (foldedS < (1 - NOTABLE_LOSS) * lengthS) {
    const share = `${foldedS.toFixed(2)} of ${lengthS.toFixed(2)} s`;
    run.warn(`prepfold takes whole blocks: it folded ${share}.`);
  }
  return Math.min(foldedS, lengthS);
}

/** With many bins, a search of DM, period and drift at once takes minutes; the drift is kept. */
function searchFlags(periodS: number, numBins: number, searchesDm: boolean): string[] {
  const flags = refinementFlags(periodS);
  const isTooLarge = searchesDm && numBins > 64 && !flags.includes("-nopdsearch");
  return isTooLarge ? [...flags, "-nopdsearch"] : flags;
}

export const prepfold: Tool = defineRunTool({
  name: "prepfold",
  description:
    "Fold raw data or a time series at period_seconds, a candidate of accel_file, or by par_file.",
  profiles: ["periodic"],
  needs: { programs: ["prepfold"] },
  needsFor: ({ par_file }) => ({
    programs: ["prepfold", ...par_file ? [EITHER_TIMING_PROGRAM] : []],
  }),
  files: {
    input_file: file(openRawOrSeries, "Raw data or .dat"),
    accel_file: optional(file(openAccel, "_ACCEL_ table")),
    par_file: optional(file(openPar, ".par")),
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
  echoes: ["output_prefix"],
  result: {
    period_s: z.number().describe("Measured, at the start of the observation"),
    period_error_s: maybeNumber,
    epoch_mjd: z.number().describe("Of period_s"),
    period_derivative: z.number(),
    dm: maybeNumber,
    reduced_chi2: z.number(),
    sigma: z.number().describe("With no allowance for trials"),
    seconds_folded: z.number(),
    frame: z.string(),
    measured: measuredFoldSchema.describe("Refined and vetted as in a search"),
    pfd_file: z.string(),
    ps_file: maybeText,
    bestprof_file: z.string(),
    png_file: maybeText,
  },
  check: checkFoldRequest,
  async run(args, run) {
    const { input_file, input_file: { observation }, output_prefix } = args;
    const { flags, periodS, frame, name, polycos } = await stageFoldTarget(run, args);
    const [usedDm, stem] = [foldDm(args)!, safeStem(output_prefix)];
    if (args.dm !== undefined && args.dm !== usedDm) {
      run.warn(`The series was dedispersed at DM ${usedDm}, so dm ${args.dm} has no effect.`);
    }
    const numBins = profileBins(periodS, observation.sampleTimeS);
    const refines = args.refine ?? args.accel_file !== undefined;
    await run.exec([
      ...["prepfold", "-noxwin", "-o", stem, ...flags],
      ...["-dm", String(usedDm), "-n", String(numBins)],
      ...refines ? searchFlags(periodS, numBins, !observation.inf) : ["-nosearch"],
      ...await stageFoldInput(run, input_file, args.mask_file),
    ]);
    const pfd = (await run.files.listProducts()).find((name) => name.endsWith(".pfd")) ??
      `${stem}.pfd`;
    await run.files.product(pfd);
    const best = await readBestprof(await run.files.product(`${pfd}.bestprof`));
    if (!await run.files.findProduct(`${pfd}.png`)) {
      await convertPostscript(run, `${pfd}.ps`, `${pfd}.png`);
    }
    const pfd_file = `${output_prefix}_${name}.pfd`;
    const kept = await keepAllAs(run.files, pfd, pfd_file);
    await putFoldInOwnFrame(run, pfd_file, observation);
    await markFoldsIfSynthetic(run, pfd_file, `${pfd_file}.bestprof`);
    // Arrival times need both: a fold holds neither its ephemeris nor a series' band.
    if (polycos) await run.files.writeArtifact(`${pfd_file}.polycos`, polycos);
    if (observation.inf) await keepInf(run, observation.inf, stemOf(pfd_file));
    const { measured, startMjd } = await judgeSingleFold(
      run.files.artifactPath(pfd_file),
      observation,
      { dm: usedDm, frame, refines, isByEphemeris: args.par_file !== undefined },
    );
    if (measured.verdict !== "strong") {
      run.warn(`Whatever its sigma, this fold fails vetting: ${measured.reasons[0]}.`);
    }
    // Without a search, prepfold reports the nearest DM of its grid in place of the one folded at.
    const rawDm = refines ? measured.dm : usedDm;
    return {
      period_s: best.spin.periodS,
      period_error_s: best.spin.periodErrorS,
      epoch_mjd: startMjd,
      period_derivative: best.spin.periodDerivative,
      dm: observation.inf ? observation.inf.radio?.dm ?? null : rawDm,
      reduced_chi2: best.reducedChi2,
      sigma: best.sigma,
      seconds_folded: secondsFolded(
        run,
        best.samplesFolded * best.sampleTimeS,
        durationS(observation),
      ),
      frame,
      measured,
      pfd_file,
      ps_file: kept.find((name) => name.endsWith(".ps")) ?? null,
      bestprof_file: `${pfd_file}.bestprof`,
      png_file: kept.find((name) => name.endsWith(".png")) ?? null,
    };
  },
});
