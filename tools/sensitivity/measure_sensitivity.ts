import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { sensitivitySchema } from "../../lib/formats/sensitivity.ts";
import { hostResources } from "../../lib/sandbox/runtime.ts";
import { clampLimits } from "../../lib/sandbox/sandbox.ts";
import {
  PERIOD_SPREAD,
  type Target,
  whyOutOfReach,
} from "../../lib/search/sensitivity/injections.ts";
import type { Tool, Values } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { dm, runId, sefdJy } from "../parameters.ts";
import { type ReopenedSearch, reopenSearch } from "./original_search.ts";
import { ENGINES } from "../../lib/search/engines/index.ts";
import { searchInput } from "../search/search_arguments.ts";

const DEFAULT_PERIODS_S = [0.005, 0.1, 4];
const USUAL_DM = 100;
const INJECTIONS_FILE = "injections.json";

const input = {
  run_id: runId.describe("A search"),
  periods_s: z.array(z.number().min(1e-4).max(1000)).min(1).max(8).optional()
    .describe("Default 0.005, 0.1, 4"),
  dms: z.array(dm).min(1).max(6).optional(),
  trials: z.int().min(4).max(1000).default(20).describe("Per period and DM"),
  duty_cycle: z.number().min(0.002).max(0.4).default(0.05),
  sefd_jy: sefdJy,
  snrs: z.array(z.number().min(1).max(500)).min(1).max(32).optional().describe("Default: adaptive"),
  seed: z.int().min(0).default(1),
};

function targetsOf(args: Values<typeof input>, search: ReopenedSearch): Target[] {
  const { observation, plan, plan: { dmRange: { low, high } } } = search;
  const middleDm = (low + high) / 2;
  const dms = args.dms ?? [low <= USUAL_DM ? Math.min(USUAL_DM, middleDm) : middleDm];
  const targets = [...new Set(args.periods_s ?? DEFAULT_PERIODS_S)].flatMap((periodS) =>
    [...new Set(dms)].map((dm) => ({ periodS, dm }))
  );
  const reasons = targets.map((target) => whyOutOfReach(target, observation, plan));
  if (reasons.includes(null)) return targets;
  const problem = `none of these pulsars could be found: ${[...new Set(reasons)].join("; ")}`;
  throw invalidArgument(problem, "Give periods_s and dms within the search's coverage.");
}

function describeMethod({ duty_cycle }: Values<typeof input>): string {
  const percent = (share: number): number => Number((100 * share).toPrecision(3));
  return `Steady, unscattered pulsars of ${percent(duty_cycle)}% duty, within ${
    percent(PERIOD_SPREAD)
  }% of each period, were added to copies of the data. The nearest trial DMs were searched with ` +
    "the whole search's thresholds, and only a strong candidate counts. Intervals are 95%.";
}

export const measureSensitivity: Tool = defineRunTool({
  name: "measure_sensitivity",
  description: "How faint a pulsar a search would have found: injects into copies of its data " +
    "and gives the S/N recovered in 50% and 90% of trials.",
  profiles: ["survey", "advanced"],
  needs: null,
  async needsFor({ run_id }, { jobs }) {
    return ENGINES[searchInput.engine.parse((await jobs.manifest(run_id)).arguments?.engine)].needs;
  },
  input,
  result: sensitivitySchema.shape,
  async check(args, call) {
    const limits = clampLimits(call.settings, hostResources());
    targetsOf(args, await reopenSearch(args.run_id, call, limits));
  },
  async run(args, run, call) {
    const { measureSensitivity } = await import("../../lib/search/sensitivity/measure.ts");
    const search = await reopenSearch(args.run_id, call, run.limits);
    const { run_id: searchRunId, input_files } = search.manifest;
    Object.assign(run.manifest, { parent_runs: [searchRunId], input_files });
    const { points, injections } = await measureSensitivity(run, search, {
      targets: targetsOf(args, search),
      trials: args.trials,
      dutyCycle: args.duty_cycle,
      snrs: args.snrs,
      sefdJy: args.sefd_jy,
      seed: args.seed,
      occupiedHz: search.occupiedHz,
    });
    return {
      search_run_id: searchRunId,
      duty_cycle: args.duty_cycle,
      points,
      method: describeMethod(args),
      injections_file: await run.files.writeArtifact(INJECTIONS_FILE, JSON.stringify(injections)),
    };
  },
});
