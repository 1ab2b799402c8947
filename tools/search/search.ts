import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { readOwnCandidates } from "../../lib/candidates/search_candidates.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import type { Run } from "../../lib/runs/run.ts";
import { readFolder } from "../../lib/runs/run_folders.ts";
import { expectedLimits } from "../../lib/sandbox/sandbox.ts";
import { CheckpointFolder, NO_CHECKPOINTS, once } from "../../lib/search/checkpoints.ts";
import type { Estimate } from "../../lib/search/engines/engine.ts";
import { loadEngines, type SearchEngines } from "../../lib/search/engines/index.ts";
import { estimateSearch, findObstacle } from "../../lib/search/planning/feasibility.ts";
import { planSearch } from "../../lib/search/planning/plan.ts";
import { type SearchPlan, searchPlanSchema } from "../../lib/search/planning/search_plan.ts";
import { argumentsToResume } from "../../lib/search/resume.ts";
import { beginSearchStage } from "../../lib/search/stages.ts";
import type { Call, Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import {
  changedArguments,
  type SearchArguments,
  searchFiles,
  searchInput,
  sourceOf,
  wishesOf,
} from "./search_arguments.ts";
import { describePlan, searchResult, summarise } from "./search_result.ts";
import { type Frame, observationSchema } from "../../lib/observation/observation.ts";
import type { DataInput } from "../../lib/presto/raw_data.ts";
import type { SearchJob } from "../../lib/search/search_job.ts";
import { type Abilities, ENGINES } from "../../lib/search/engines/index.ts";

const LISTED_CANDIDATES = 20;

const findingsSchema = z.object(searchResult).omit({ engine: true, plan: true });
type Findings = z.infer<typeof findingsSchema>;

const NOTHING_SEARCHED: Findings = {
  summary: "Dry run: nothing was searched.",
  coverage: null,
  candidates: [],
  candidate_count: 0,
  strong_count: 0,
  report_html: null,
};

/** On a cluster several batches hold their intermediates at the same time. */
function atOnce(
  estimate: Estimate,
  plan: SearchPlan,
  { needs }: Abilities,
  { settings, sandbox }: Call,
): Estimate {
  if (!needs || sandbox.scheduler.isLocal || plan.keepIntermediates) {
    return estimate;
  }
  const width = Math.min(plan.batches.length, settings.slurmArrayWidth || Infinity);
  return { ...estimate, diskBytes: width * estimate.diskBytes };
}

async function frameOf(
  run: Run,
  { observation }: DataInput,
  { chosen, abilities }: SearchEngines,
  args: SearchArguments,
): Promise<Frame> {
  // A plan can be made on a machine without PRESTO.
  if (args.dry_run && abilities.needs && !await run.services.sandbox.ready().catch(() => null)) {
    run.warn("PRESTO is not ready, so the plan is made as if it could not barycentre.");
    return observation.frame;
  }
  return await chosen.frame(run, observation, args.barycenter);
}

async function writeReport(run: Run): Promise<string | null> {
  beginSearchStage(run, "writing the report");
  const { writeSearchReport } = await import("../../lib/report/search_report.ts");
  const ended = { ...run.manifest, status: "SUCCESS" as const };
  return await writeSearchReport(run, [await readFolder(run.services.store, run.id, ended)], []);
}

/** Makes the plan, or takes up the one that was made. */
async function prepare(args: SearchArguments, run: Run): Promise<SearchJob> {
  const [source, engines] = [sourceOf(args), await loadEngines(args.engine)];
  const checkpoints = args.dry_run ? NO_CHECKPOINTS : new CheckpointFolder(run);
  const plan = await once(checkpoints, "plan", searchPlanSchema, async () => {
    const means = { engines, limits: run.limits, frame: await frameOf(run, source, engines, args) };
    return planSearch(source.observation, wishesOf(args), means);
  });
  return {
    ...{ plan, engines, source, checkpoints },
    givenMask: args.mask_file?.mask,
    zapped: args.zaplist_file?.bands,
    knownSources: args.par_files,
  };
}

async function searchHere(args: SearchArguments, run: Run, job: SearchJob): Promise<Findings> {
  const [{ runPipeline }, { publish }] = await Promise.all([
    import("../../lib/search/pipeline.ts"),
    import("../../lib/search/publish.ts"),
  ]);
  const { zaplist_file, more_input_files = [] } = args;
  if (zaplist_file?.pulsars.length) {
    run.warn("Pulsars named in the zaplist were not zapped: expand it with presto_makezaplist.");
  }
  const outcome = await runPipeline(run, job);
  if (zaplist_file?.bands.length) {
    outcome.coverage.not_searched.push({
      what: `${zaplist_file.bands.length} bands of the spectrum`,
      why: "zaplist_file",
    });
  }
  const files = [job.source, ...more_input_files].map((input) => input.file.relativePath);
  await publish(run, outcome, {
    engine: args.engine,
    observation: { ...observationSchema.parse(job.source.observation), files },
  });
  const reader = { ...run.services, warnings: [] };
  const { candidates, coverage } = await readOwnCandidates(reader, run.manifest);
  return {
    summary: summarise(candidates),
    coverage,
    candidates: candidates.slice(0, LISTED_CANDIDATES),
    candidate_count: candidates.length,
    strong_count: candidates.filter((candidate) => candidate.verdict === "strong").length,
    report_html: await writeReport(run),
  };
}

/** Before a run exists. */
export async function estimateCall(args: SearchArguments, call: Call): Promise<Estimate> {
  const [{ observation }, engines] = [sourceOf(args), await loadEngines(args.engine)];
  const means = { engines, limits: expectedLimits(call.settings) };
  const plan = planSearch(observation, wishesOf(args), { ...means, frame: observation.frame });
  return atOnce(estimateSearch(observation, plan, means), plan, engines.abilities, call);
}

export const search: Tool = defineRunTool({
  name: "search",
  description:
    "Search an observation for pulsars and bursts in one call: clean, dedisperse, search, fold, vet. " +
    "input_file alone is enough. Read coverage and warnings before you say that nothing is there.",
  profiles: ["survey", "periodic", "single_pulse"],
  needs: ENGINES.presto.needs,
  needsFor: ({ engine, dry_run }) => dry_run ? null : ENGINES[engine].needs,
  withoutPresto: 'Or call again with engine "builtin", which needs no PRESTO.',
  files: searchFiles,
  input: searchInput,
  result: searchResult,
  async resume({ resume_run_id: runId, ...given }, { jobs, settings, warnings }) {
    if (typeof runId !== "string") return null;
    const { input_file, dry_run } = given;
    if (dry_run) throw invalidArgument("a resumed search cannot be a dry run", "Leave one out.");
    const args = await argumentsToResume(await jobs.manifest(runId), new PathGuard(settings));
    if (input_file !== undefined && input_file !== args.input_file) {
      throw invalidArgument(
        `the search ${runId} is of ${args.input_file}`,
        "Give resume_run_id alone.",
      );
    }
    const ignored = changedArguments(given, args);
    if (ignored.length > 0) {
      warnings.push(`A resumed search keeps its arguments, and ignores ${ignored.join(", ")}.`);
    }
    return { runId, args };
  },
  async check(args, call) {
    const [estimate, { settings }] = [await estimateCall(args, call), call];
    const obstacle = await findObstacle(estimate, expectedLimits(settings), settings.runsDir);
    if (obstacle && !args.dry_run) throw obstacle;
    if (obstacle) call.warnings.push(`This search would be refused. ${obstacle.message}`);
  },
  async run(args, run, { sandbox }) {
    const job = await prepare(args, run), { plan, engines, source } = job;
    const estimate = estimateSearch(source.observation, plan, { engines, limits: run.limits });
    const about = { engine: args.engine, plan: describePlan(plan, estimate) };
    if (args.dry_run) return { ...about, ...NOTHING_SEARCHED };
    const findings = sandbox.scheduler.isLocal
      ? await searchHere(args, run, job)
      : findingsSchema.parse(
        await (await import("../../lib/search/cluster.ts")).searchOnCluster(run, job),
      );
    run.signal.throwIfAborted();
    await new CheckpointFolder(run).remove();
    return { ...about, ...findings };
  },
  async runPart(part, args, run) {
    const job = await prepare(args, run);
    if (part === "search") return await searchHere(args, run, job);
    return await (await import("../../lib/search/cluster.ts")).cleanOnNode(run, job);
  },
});
