import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { durationS } from "../../lib/observation/observation.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import { writeInjectedFilterbank } from "../../lib/search/simulation/injected_file.ts";
import {
  DEFAULT_SIMULATION,
  writeSimulatedFilterbank,
} from "../../lib/search/simulation/simulated_file.ts";
import {
  channelSmearS,
  type SampledBand,
  sweepS,
} from "../../lib/signal/dedispersion/dispersion.ts";
import type { Signal } from "../../lib/signal/simulation/injection.ts";
import type { Tool, Values } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { dm, maybeNumber } from "../parameters.ts";

const DEFAULT_DUTY = 0.05;
const DEFAULT_BURST_WIDTH_S = 0.003;
/** Less than this is lost in the scatter of any measured S/N. */
const NOTABLE_LOSS = 0.01;
const FIL_FILE = "synthetic.fil";

const input = {
  period_s: z.number().min(1e-4).max(1000).optional().describe("For a pulsar"),
  time_s: z.number().min(0).optional().describe("For a burst, at the top of the band"),
  dm,
  snr: z.number().min(0).max(1e5).describe("Of the fold, or of the burst"),
  width_s: z.number().min(1e-6).max(100).optional().describe(
    "FWHM; default 5% of the period, or 3 ms",
  ),
  acceleration_m_s2: z.number().min(-1e5).max(1e5).default(0),
  seed: z.int().min(0).default(1),
};

function signalOf(args: Values<typeof input>, grid: SampledBand): Signal {
  const { period_s: periodS, time_s: timeS, dm, snr, width_s, acceleration_m_s2: accelerationMS2 } =
    args;
  const lengthS = durationS(grid);
  if (periodS !== undefined && timeS === undefined) {
    const widthS = width_s ?? DEFAULT_DUTY * periodS;
    if (periodS < 4 * grid.sampleTimeS || periodS > lengthS) {
      const remedy = `Give a period from ${4 * grid.sampleTimeS} to ${lengthS} s.`;
      throw invalidArgument(`a period of ${periodS} s cannot be seen in this file`, remedy);
    }
    if (Math.max(widthS, channelSmearS(grid, grid.numChannels / 2, dm)) > periodS / 2) {
      throw invalidArgument(
        "the pulse, smeared within a channel, is wider than half the period",
        "Lower width_s or dm.",
      );
    }
    return { periodS, dm, snr, widthS, accelerationMS2 };
  }
  if (timeS === undefined || periodS !== undefined) {
    throw invalidArgument("the signal needs exactly one of period_s and time_s", "Give one.");
  }
  if (timeS + sweepS(grid, dm) > lengthS) {
    const problem = `a burst at ${timeS} s and DM ${dm} ends after the file's ${lengthS} s`;
    throw invalidArgument(problem, "Give an earlier time_s or a lower dm.");
  }
  return { timeS, dm, snr, widthS: width_s ?? DEFAULT_BURST_WIDTH_S };
}

export const injectSignal: Tool = defineRunTool({
  name: "inject_signal",
  description: "Add a synthetic pulsar or burst to a copy of input_file, or to simulated noise.",
  profiles: ["survey", "advanced"],
  needs: null,
  files: { input_file: optional(file(openRawData, "Raw data")) },
  input,
  echoes: ["period_s", "time_s", "dm", "snr", "seed"],
  result: {
    fil_file: z.string(),
    synthetic: z.boolean(),
    snr_after_clipping: z.number(),
    width_s: z.number(),
    acceleration_m_s2: maybeNumber,
  },
  check: (args) => void signalOf(args, args.input_file?.observation ?? DEFAULT_SIMULATION),
  async run(args, run) {
    const { input_file, period_s, snr, seed } = args;
    const signal = signalOf(args, input_file?.observation ?? DEFAULT_SIMULATION);
    run.manifest.synthetic = true;
    // Written aside first, so that a cancelled run leaves no half file among its products.
    const path = await run.files.stagingPath(FIL_FILE);
    const { keptShare } = input_file
      ? await writeInjectedFilterbank(path, input_file.observation, [signal], {
        seed,
        signal: run.signal,
      })
      : await writeSimulatedFilterbank(path, { signals: [signal], seed }, run.signal);
    const snr_after_clipping = keptShare < 1 ? Number((snr * keptShare).toPrecision(3)) : snr;
    if (keptShare < 1 - NOTABLE_LOSS) {
      run.warn(
        `The pulse is clipped at the samples' highest value, which leaves an S/N of at most ` +
          `${snr_after_clipping} of the ${snr} asked for. Lower snr, or raise width_s.`,
      );
    }
    await Deno.rename(path, run.files.artifactPath(FIL_FILE));
    return {
      fil_file: FIL_FILE,
      synthetic: true,
      snr_after_clipping,
      width_s: signal.widthS,
      acceleration_m_s2: period_s === undefined ? null : args.acceleration_m_s2,
    };
  },
});
