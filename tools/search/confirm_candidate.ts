import { z } from "zod";
import { toBeam } from "../../lib/candidates/beams/beam.ts";
import { coverageSchema } from "../../lib/candidates/candidate.ts";
import {
  readOwnCandidates,
  readSearchCandidates,
  requireCandidate,
} from "../../lib/candidates/search_candidates.ts";
import { observationSchema } from "../../lib/observation/observation.ts";
import { openRawOrSeries } from "../../lib/presto/fold_input.ts";
import { loadEngines } from "../../lib/search/engines/index.ts";
import { estimateSearch, findObstacle } from "../../lib/search/planning/feasibility.ts";
import { planSearch } from "../../lib/search/planning/plan.ts";
import {
  confirmationShape,
  judgeConfirmation,
  requireFairTest,
  wishesAround,
} from "../../lib/sources/confirmation.ts";
import { type Detection, toDetection } from "../../lib/sources/detection.ts";
import type { Call, Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { runId } from "../parameters.ts";

async function readDetection(call: Call, searchId: string, id: string): Promise<Detection> {
  const search = await readSearchCandidates(call, searchId);
  return toDetection(toBeam(search, new Map()), requireCandidate(search, id));
}

export const confirmCandidate: Tool = defineRunTool({
  name: "confirm_candidate",
  description: "Look for a candidate again in another observation, fainter than a blind search " +
    "can. Allows for an orbit. What it finds joins the candidate's source.",
  profiles: ["survey", "periodic"],
  needs: null,
  isHeavy: true,
  files: { input_file: file(openRawOrSeries, "Of another time") },
  input: { run_id: runId, candidate_id: z.string().trim() },
  result: { ...confirmationShape, coverage: coverageSchema },
  async check({ run_id, candidate_id, input_file: { observation, file } }, call) {
    requireFairTest(
      await readDetection(call, run_id, candidate_id),
      observation,
      file.relativePath,
    );
  },
  async run({ run_id, candidate_id, input_file: source }, run, call) {
    const [seen, { observation }] = [await readDetection(call, run_id, candidate_id), source];
    run.manifest.parent_runs.push(run_id);
    const engines = await loadEngines("builtin");
    const frame = await engines.chosen.frame(run, observation, "auto");
    const means = { engines, frame, limits: run.limits };
    const plan = planSearch(observation, wishesAround(seen, observation), means);
    const estimate = estimateSearch(observation, plan, means);
    const obstacle = await findObstacle(estimate, run.limits, call.settings.runsDir);
    if (obstacle) throw obstacle;
    const { runPipeline } = await import("../../lib/search/pipeline.ts");
    const { publish } = await import("../../lib/search/publish.ts");
    await publish(run, await runPipeline(run, { plan, engines, source }), {
      engine: engines.name,
      observation: { ...observationSchema.parse(observation), files: [source.file.relativePath] },
    });
    const search = await readOwnCandidates(call, run.manifest);
    return { ...judgeConfirmation(seen, search, plan), coverage: search.coverage };
  },
});
