import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { sensitivitySchema } from "../../lib/formats/sensitivity.ts";
import { expectedLimits } from "../../lib/sandbox/sandbox.ts";
import { PERIOD_SPREAD } from "../../lib/search/sensitivity/injections.ts";
import {
  isPulsar,
  methodsFor,
  type Target,
  whyOutOfReach,
} from "../../lib/search/sensitivity/targets.ts";
import type { Tool, Values } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { dm, runId, sefdJy } from "../parameters.ts";
import { type ReopenedSearch, reopenSearch } from "./original_search.ts";
import { ENGINES } from "../../lib/search/engines/index.ts";
import { searchInput } from "../search/search_arguments.ts";

const DEFAULT_PERIODS_S = [0.005, 0.1, 4];
const DEFAULT_BURST_WIDTHS_S = [0.005];
const USUAL_DM = 100;
const INJECTIONS_FILE = "injections.json";
const BURST_INJECTIONS_FILE = "burst_injections.json";

const input = {
  run_id: runId.describe("A search"),
  periods_s: z.array(z.number().min(1e-4).max(1000)).max(8).optional()
    .describe("Default 0.005, 0.1, 4"),
  burst_widths_s: z.array(z.number().min(1e-5).max(10)).max(8).optional()
    .describe("Default 0.005; giving one list empties the other"),
  dms: z.array(dm).min(1).max(6).optional(),
  trials: z.int().min(4).max(1000).default(20).describe("Per row of the result"),
  duty_cycle: z.number().min(0.002).max(0.4).default(0.05),
  scattering_s: z.number().min(0).max(10).default(0).describe("At the middle of the band"),
  acceleration_m_s2: z.number().min(0).max(1e5).default(0),
  burst_band_share: z.number().min(0.02).max(1).default(1),
  sefd_jy: sefdJy,
  snrs: z.array(z.number().min(1).max(500)).min(1).max(32).optional().describe("Default: adaptive"),
  seed: z.int().min(0).default(1),
};

function targetsOf(args: Values<typeof input>, search: ReopenedSearch): Target[] {
  const { observation, plan, plan: { dmRange: { low, high } } } = search;
  const middleDm = (low + high) / 2;
  const dms = args.dms ?? [low <= USUAL_DM ? Math.min(USUAL_DM, middleDm) : middleDm];
  const usual = (values: number[], arePulsars: boolean): number[] =>
    methodsFor(plan, arePulsars).length > 0 && !args.periods_s && !args.burst_widths_s
      ? values
      : [];
  const { duty_cycle: dutyCycle, acceleration_m_s2: accelerationMS2 } = args;
  const targets = [
    ...[...new Set(args.periods_s ?? usual(DEFAULT_PERIODS_S, true))]
      .map((periodS) => ({ periodS, dutyCycle, accelerationMS2 })),
    ...[...new Set(args.burst_widths_s ?? usual(DEFAULT_BURST_WIDTHS_S, false))]
      .map((widthS) => ({ widthS, bandShare: args.burst_band_share })),
  ].flatMap((kind) =>
    [...new Set(dms)].map((dm) => ({ ...kind, dm, scatteringS: args.scattering_s }))
  );
  const reasons = targets.map((target) => whyOutOfReach(target, observation, plan));
  if (reasons.includes(null)) return targets;
  const why = [...new Set(reasons)].join("; ") || "none was asked for";
  throw invalidArgument(
    `none of these sources could be found: ${why}`,
    "Give periods_s or burst_widths_s, and dms, within the search's coverage.",
  );
}

function describeMethod(args: Values<typeof input>, targets: Target[]): string {
  const percent = (share: number): number => Number((100 * share).toPrecision(3));
  const { scattering_s, acceleration_m_s2 } = args;
  const pulsars = `steady pulsars of ${percent(args.duty_cycle)}% duty, within ${
    percent(PERIOD_SPREAD)
  }% of each period${
    acceleration_m_s2 > 0 ? ` and accelerated by ±${acceleration_m_s2} m/s²` : ""
  }`;
  const bursts = `bursts in ${percent(args.burst_band_share)}% of the band`;
  const kinds = new Set(targets.map((target) => isPulsar(target) ? pulsars : bursts));
  const scattering = scattering_s > 0 ? `scattered by ${scattering_s} s` : "unscattered";
  return `Copies of the data were given ${[...kinds].join(", and ")}, all ${scattering}. ` +
    "The nearest trial DMs were searched with the whole search's thresholds, and only a strong " +
    "candidate counts. Intervals are 95%.";
}

export const measureSensitivity: Tool = defineRunTool({
  name: "measure_sensitivity",
  description:
    "How faint a pulsar or burst a search would have found: injects into copies of its data " +
    "and gives the S/N recovered in 50% and 90% of trials.",
  profiles: ["survey", "advanced"],
  needs: null,
  isHeavy: true,
  async needsFor({ run_id }, { jobs }) {
    return ENGINES[searchInput.engine.parse((await jobs.manifest(run_id)).arguments?.engine)].needs;
  },
  input,
  result: sensitivitySchema.shape,
  async check(args, call) {
    const limits = expectedLimits(call.settings);
    targetsOf(args, await reopenSearch(args.run_id, call, limits));
  },
  async run(args, run, call) {
    const { measureSensitivity } = await import("../../lib/search/sensitivity/measure.ts");
    const search = await reopenSearch(args.run_id, call, run.limits);
    const { run_id: searchRunId, input_files } = search.manifest;
    Object.assign(run.manifest, { parent_runs: [searchRunId], input_files });
    const targets = targetsOf(args, search);
    const { points, bursts, injections, burstInjections } = await measureSensitivity(run, search, {
      targets,
      trials: args.trials,
      snrs: args.snrs,
      sefdJy: args.sefd_jy,
      seed: args.seed,
      occupied: search.occupied,
    });
    return {
      search_run_id: searchRunId,
      duty_cycle: args.duty_cycle,
      points,
      bursts,
      method: describeMethod(args, targets),
      injections_file: await run.files.writeArtifact(INJECTIONS_FILE, JSON.stringify(injections)),
      burst_injections_file: bursts.length === 0
        ? null
        : await run.files.writeArtifact(BURST_INJECTIONS_FILE, JSON.stringify(burstInjections)),
    };
  },
});
