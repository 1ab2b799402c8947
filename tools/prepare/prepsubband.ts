import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { keepDedispersed, requireSweepFits, seriesLength } from "../../lib/presto/dedispersion.ts";
import { keepsTimes } from "../../lib/presto/barycentred_input.ts";
import { subbandCount } from "../../lib/presto/fold_input.ts";
import { chooseFrame } from "../../lib/presto/frame.ts";
import { openMask, requireMaskFits, stageMask } from "../../lib/presto/mask.ts";
import { stemOf, toFlags } from "../../lib/presto/names.ts";
import { openRawData, stagedBlockSamples, stageRawData } from "../../lib/presto/raw_data.ts";
import type { Run } from "../../lib/runs/run.ts";
import { productError } from "../../lib/runs/workspace.ts";
import { sweepS } from "../../lib/signal/dedispersion/dispersion.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { barycenter, dm, outputPrefix, texts } from "../parameters.ts";
import type { Recording } from "../../lib/formats/recording.ts";

// prepsubband holds every trial's file open at once.
const MAX_DMS_PER_CALL = 1000;
const MAX_DM_DECIMALS = 4;
const LEAST_DM_STEP = 2 * 10 ** -MAX_DM_DECIMALS;
// Beyond this, a pulse as narrow as the data can show loses over half of its S/N.
const NOTABLE_WIDENING = 4;

/** Within a subband, all of a call's trials are dedispersed at the DM in their middle. */
function warnOfSubbandSmearing(
  run: Run,
  observation: Recording,
  plan: { dm_low: number; dm_step: number; num_dms: number; num_subbands: number },
  downsample: number,
): void {
  const { numChannels, sampleTimeS } = observation;
  if (plan.num_subbands === numChannels) return;
  const offDm = plan.dm_step * (Math.min(plan.num_dms, MAX_DMS_PER_CALL) - 1) / 2;
  const smearingS = sweepS(observation, offDm) / plan.num_subbands;
  const otherwiseS = Math.hypot(
    sampleTimeS * downsample,
    sweepS(observation, plan.dm_step / 2),
    sweepS(observation, plan.dm_low) / numChannels,
  );
  if (smearingS < NOTABLE_WIDENING * otherwiseS) return;
  run.warn(
    `With ${plan.num_subbands} subbands, the first and last DMs are smeared by ` +
      `${(1000 * smearingS).toPrecision(2)} ms: use more subbands, or fewer DMs in a call.`,
  );
}

function requireDivisor(name: string, given: number, count: number, what: string): void {
  if (count % given === 0) return;
  const problem = `${name} ${given} does not divide the ${count} ${what}`;
  throw invalidArgument(problem, `Use ${subbandCount(count, given)}.`);
}

export const prepsubband: Tool = defineRunTool({
  name: "prepsubband",
  description: "Dedisperse raw data at many DMs, into one time series (.dat) each.",
  profiles: ["periodic", "single_pulse"],
  needs: { programs: ["prepsubband"] },
  files: {
    input_file: file(openRawData, "Raw data"),
    mask_file: optional(file(openMask, ".mask")),
  },
  input: {
    dm_low: dm,
    dm_step: z.number().min(1e-6).max(1000),
    num_dms: z.int().min(1).max(100_000),
    num_subbands: z.int().min(1).max(4096).describe("Must divide the channel count"),
    downsample: z.int().min(1).max(128).default(1),
    barycenter,
    output_prefix: outputPrefix("sub"),
  },
  echoes: ["dm_low", "dm_step", "num_dms", "num_subbands", "output_prefix"],
  result: { dat_files: texts.describe("By rising DM"), inf_files: texts, frame: z.string() },
  check({ input_file: { observation }, mask_file, dm_low, dm_step, num_dms, ...args }) {
    if (dm_step < LEAST_DM_STEP && num_dms > 1) {
      throw invalidArgument(
        `PRESTO cannot name trials ${dm_step} apart`,
        "Give a dm_step of 0.0002 or more.",
      );
    }
    requireMaskFits(mask_file, observation);
    requireSweepFits(observation, dm_low + dm_step * (num_dms - 1));
    requireDivisor("num_subbands", args.num_subbands, observation.numChannels, "channels");
    requireDivisor(
      "downsample",
      args.downsample,
      stagedBlockSamples(observation),
      "samples of a block",
    );
  },
  async run({ input_file, mask_file, barycenter, downsample, ...plan }, run) {
    const { dm_low, dm_step, num_dms, num_subbands, output_prefix } = plan;
    const { observation } = input_file;
    warnOfSubbandSmearing(run, observation, plan, downsample);
    const frame = await chooseFrame(run, observation, barycenter);
    const { names } = await stageRawData(run, input_file, {
      wholeToDm: dm_low + dm_step * num_dms,
    });
    // With too few decimals, trials overwrite each other in silence.
    const decimals = dm_step >= 0.01
      ? 2
      : Math.min(MAX_DM_DECIMALS, Math.ceil(-Math.log10(dm_step)) + 1);
    const common = [
      ...keepsTimes(observation, frame) ? ["-nobary"] : [],
      ...toFlags({ dmstep: dm_step, dmprec: decimals, nsub: num_subbands, downsamp: downsample }),
      ...stageMask(run, mask_file, observation),
      ...toFlags({ numout: seriesLength(observation, downsample), o: "series" }),
      ...names,
    ];
    await run.exec(...Array.from({ length: Math.ceil(num_dms / MAX_DMS_PER_CALL) }, (_, call) => {
      const first = call * MAX_DMS_PER_CALL;
      const numdms = Math.min(MAX_DMS_PER_CALL, num_dms - first);
      return ["prepsubband", ...toFlags({ lodm: dm_low + first * dm_step, numdms }), ...common];
    }));
    const dmTexts = (await run.files.listProducts()).filter((name) => name.endsWith(".dat"))
      .map((name) => stemOf(name).slice("series_DM".length)).sort((a, b) => Number(a) - Number(b));
    if (dmTexts.length !== num_dms) {
      throw productError(`prepsubband wrote ${dmTexts.length} of ${num_dms} series`);
    }
    const kept = [];
    for (const text of dmTexts) {
      run.signal.throwIfAborted();
      kept.push(
        await keepDedispersed(run, observation, `series_DM${text}`, `${output_prefix}_DM${text}`),
      );
    }
    return {
      dat_files: kept.map(({ file }) => file),
      inf_files: kept.map(({ infFile }) => infFile),
      frame,
    };
  },
});
