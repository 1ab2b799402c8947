import { z } from "zod";
import { toCodedError } from "../../lib/errors.ts";
import { openMask } from "../../lib/presto/mask.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import { openTimeSeries } from "../../lib/presto/series.ts";
import type { Run } from "../../lib/runs/run.ts";
import type { Call, Reply, Structure, Tool, Values } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, fileList, optional } from "../file_parameters.ts";
import { maybeText, texts } from "../parameters.ts";
import { burstRowSchema, checkBurstSource, writeBursts } from "../../lib/presto/burst_files.ts";
import { MAX_SPD_FILES } from "./make_spd.ts";
import { ranNatively } from "./rows.ts";
import { groupEvents, groupingInput, GROUPS_FILE, openRadioInf } from "./rrattrap.ts";
import { searchInput, searchSeries } from "./single_pulse_search.ts";

const resultShape = {
  stages: z.array(
    z.object({ stage: z.string(), run_id: z.string(), status: z.string(), error: maybeText }),
  ),
  singlepulse_files: texts,
  groups_file: maybeText,
  spd_files: texts,
  plot_pngs: texts,
  bursts: z.array(burstRowSchema),
  notes: texts,
};
type Result = Values<typeof resultShape>;

async function plotBurst(run: Run, spdFile: string, justWaterfall: boolean): Promise<string> {
  const { readSpd } = await import("../../lib/formats/pulses/spd.ts");
  const { drawBurst } = await import("../../lib/report/plots/index.ts");
  const options = { isSynthetic: run.manifest.synthetic, justWaterfall };
  const { png } = await drawBurst(await readSpd(run.files.artifactPath(spdFile)), options);
  return await run.files.writeArtifact(`${spdFile}.png`, png);
}

const chain = defineRunTool({
  name: "single_pulse_diagnostic",
  description: "Run single_pulse_search, rrattrap, make_spd and plot_spd in one call.",
  profiles: ["single_pulse"],
  needs: { programs: ["single_pulse_search.py"] },
  files: {
    dat_files: fileList(openTimeSeries, ".dat"),
    inf_file: file(openRadioInf, ".inf"),
    raw_file: file(openRawData, "Raw data"),
    mask_file: optional(file(openMask, ".mask")),
  },
  input: {
    apply_mask: z.boolean().default(false),
    ...searchInput,
    ...groupingInput,
    just_waterfall: z.boolean().default(false),
    max_spd_plots: z.int().min(0).max(1000).default(10),
  },
  check: (args) => checkBurstSource(args, args.dat_files[0].inf),
  result: resultShape,
  async run(args, run) {
    const { dat_files, max_spd_plots } = args;
    const asPath = (name: string): string => `${run.id}/artifacts/${name}`;
    const lists = { singlepulse_files: [], spd_files: [], plot_pngs: [], bursts: [], notes: [] };
    const result: Result = { stages: [], groups_file: null, ...lists };

    /** A failed run keeps no result, so what was done until then is stored beside it. */
    async function stage<T>(name: string, step: () => Promise<T>): Promise<T> {
      const record: Result["stages"][0] = {
        stage: name,
        run_id: run.id,
        status: "SUCCESS",
        error: null,
      };
      result.stages.push(record);
      try {
        run.signal.throwIfAborted();
        return await step();
      } catch (error) {
        Object.assign(record, { status: "FAILED", error: toCodedError(error).problem });
        run.manifest.partial_result = result;
        throw error;
      }
    }

    const found = await stage("single_pulse_search", () => searchSeries(run, dat_files, args));
    result.singlepulse_files = found.singlepulse_files.map(asPath);

    const events = found.singlepulse_files.map((name, at) => (
      { path: run.files.artifactPath(name), inf: dat_files[at].inf }
    ));
    const grouped = await stage("rrattrap", () => groupEvents(run, events, args.inf_file, args));
    result.groups_file = asPath(GROUPS_FILE);
    result.notes = [...grouped.notes, ranNatively("make_spd.py", "and plot_spd.py fail likewise")];

    const limit = Math.max(MAX_SPD_FILES, max_spd_plots);
    const how = { inf: dat_files[0].inf, prefix: "spd", limit };
    result.bursts = await stage("make_spd", () => writeBursts(run, args, grouped.groups, how));
    result.spd_files = result.bursts.map((burst) => asPath(burst.spd_file));

    for (const { spd_file } of result.bursts.slice(0, max_spd_plots)) {
      const png = await stage("plot_spd", () => plotBurst(run, spd_file, args.just_waterfall));
      result.plot_pngs.push(asPath(png));
    }
    return result;
  },
});

/** As in the Python server, a failed call still tells which stages ran. */
export const singlePulseDiagnostic: Tool = {
  ...chain,
  async invoke(args: Structure, call: Call): Promise<Reply> {
    const reply = await chain.invoke(args, call);
    if (!("structure" in reply) || !reply.structure.error) return reply;
    const { partial_result = null } = await call.jobs.manifest(String(reply.structure.run_id));
    return { structure: { ...reply.structure, result: partial_result } };
  },
};
