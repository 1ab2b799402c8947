import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { parseDdplan, passSchema } from "../../lib/formats/presto/ddplan.ts";
import { MAX_CHANNELS } from "../../lib/observation/observation.ts";
import { toFlags } from "../../lib/presto/names.ts";
import {
  type DataInput,
  openRawData,
  stagedBlockSamples,
  stageRawData,
} from "../../lib/presto/raw_data.ts";
import { productError } from "../../lib/runs/workspace.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { headerFields } from "../header_fields.ts";
import { dm, maybeText, outputPrefix, texts } from "../parameters.ts";

const MAX_DM_SPAN = 5000;
const SETUP_NAMES = ["freq_mhz", "bw_mhz", "num_channels", "sample_time_us"] as const;
type Setup = Record<typeof SETUP_NAMES[number], number>;

/** Values that the caller gives win over the file's. */
function setupOf(args: Partial<Setup> & { input_file?: DataInput }): Setup {
  const header = args.input_file && headerFields(args.input_file.observation);
  const setup = {
    freq_mhz: args.freq_mhz ?? header?.central_freq_mhz,
    bw_mhz: args.bw_mhz ?? header?.total_bandwidth_mhz,
    num_channels: args.num_channels ?? header?.num_channels,
    sample_time_us: args.sample_time_us ?? header?.sample_time_us,
  };
  const missing = SETUP_NAMES.filter((name) => setup[name] === undefined);
  if (missing.length === 0) return setup as Setup;
  throw invalidArgument(
    `${missing.join(", ")} missing`,
    "Give input_file, or all four values of the set-up.",
  );
}

export const ddplan: Tool = defineRunTool({
  name: "ddplan",
  description: "Plan DM steps and downsampling, for input_file or for the four values of a set-up.",
  profiles: ["periodic", "single_pulse"],
  needs: { programs: ["DDplan.py"] },
  files: { input_file: optional(file(openRawData, "Raw data")) },
  input: {
    dm_low: dm,
    dm_high: dm,
    freq_mhz: z.number().min(1).max(1e6).optional().describe("Band centre"),
    bw_mhz: z.number().min(0.001).max(50_000).optional(),
    num_channels: z.int().min(1).max(MAX_CHANNELS).optional(),
    sample_time_us: z.number().min(0.001).max(1e9).optional(),
    num_subbands: z.int().min(1).max(4096).optional(),
    write_dedisp_script: z.boolean().default(false),
    output_prefix: outputPrefix("ddplan"),
  },
  echoes: ["dm_low", "dm_high", "input_file"],
  result: {
    num_dms: z.int(),
    freq_mhz: z.number(),
    bw_mhz: z.number(),
    num_channels: z.int(),
    sample_time_us: z.number(),
    passes: z.array(passSchema),
    plot_file: maybeText,
    dedisp_script: maybeText,
    notes: texts,
  },
  check(args) {
    const span = args.dm_high - args.dm_low;
    if (span <= 0 || span > MAX_DM_SPAN) {
      const remedy = `Give a dm_high above dm_low, by ${MAX_DM_SPAN} at most.`;
      throw invalidArgument(`the DM range is ${args.dm_low} to ${args.dm_high}`, remedy);
    }
    if (args.write_dedisp_script && !args.input_file) {
      throw invalidArgument("write_dedisp_script needs input_file", "Give the raw data file.");
    }
    const { freq_mhz, bw_mhz } = setupOf(args);
    if (bw_mhz < 2 * freq_mhz) return;
    throw invalidArgument(
      `a band of ${bw_mhz} MHz around ${freq_mhz} MHz reaches below zero`,
      "Correct one.",
    );
  },
  async run(args, run) {
    const { dm_low, dm_high, input_file, num_subbands, write_dedisp_script, output_prefix } = args;
    const setup = setupOf(args);
    const staged = input_file && write_dedisp_script ? await stageRawData(run, input_file) : null;
    const flags = toFlags({
      ...{ l: dm_low, d: dm_high, s: num_subbands, o: "plan.eps" },
      ...{ f: setup.freq_mhz, b: setup.bw_mhz, n: setup.num_channels },
      t: setup.sample_time_us / 1e6,
      k: input_file && stagedBlockSamples(input_file.observation),
    });
    // Options after the file's name would be dropped in silence.
    const { stdout } = await run.exec([
      "DDplan.py",
      ...flags,
      ...staged ? ["-w", ...staged.names] : [],
    ]);
    const passes = parseDdplan(stdout);
    if (passes.length === 0) throw productError("DDplan.py printed no plan");
    const last = passes[passes.length - 1];
    const topDm = Number(
      (last.low_dm + last.dm_step * last.dms_per_call * last.num_calls).toFixed(3),
    );
    const script = (await run.files.listProducts()).find((name) => name.startsWith("dedisp_"));
    return {
      num_dms: passes.reduce((sum, pass) => sum + pass.dms_per_call * pass.num_calls, 0),
      ...setup,
      passes,
      plot_file: await run.files.keepIfPresent("plan.eps", `${output_prefix}.eps`),
      dedisp_script: staged &&
        await run.files.keep(script ?? "dedisp.py", { as: `dedisp_${output_prefix}.py` }),
      notes: [
        ...topDm > dm_high ? [`The plan ends at DM ${topDm}, since it takes whole calls.`] : [],
        ...staged
          ? [`The script calls the raw data ${staged.names[0]}: put its own path there.`]
          : [],
      ],
    };
  },
});
