import { invalidArgument, messageOf } from "../../lib/errors.ts";
import type { CandidatesFile } from "../../lib/candidates/candidate.ts";
import { chooseFrame } from "../../lib/presto/frame.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import type { Run } from "../../lib/runs/run.ts";
import type { Limits } from "../../lib/sandbox/batch.ts";
import { hostResources } from "../../lib/sandbox/runtime.ts";
import { clampLimits } from "../../lib/sandbox/sandbox.ts";
import { CheckpointFolder, NO_CHECKPOINTS, once } from "../../lib/search/checkpoints.ts";
import type { Estimate } from "../../lib/search/engines/engine.ts";
import { loadEngine } from "../../lib/search/engines/index.ts";
import { findObstacle } from "../../lib/search/planning/feasibility.ts";
import { type PlannedSearch, planSearch } from "../../lib/search/planning/plan.ts";
import type { SearchPlan } from "../../lib/search/planning/plan_types.ts";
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

const LISTED_CANDIDATES = 20;
export const SEARCH_NEEDS = {
  programs: [
    "rfifind",
    "prepsubband",
    "realfft",
    "rednoise",
    "accelsearch",
    "prepfold",
    "single_pulse_search.py",
  ],
};

/** Before a run exists the runtime has not been asked, so the machine's size stands in for its own. */
function expectedLimits({ engine }: SearchArguments, { settings, sandbox }: Call): Limits {
  const isElsewhere = engine === "presto" && !sandbox.scheduler.isLocal;
  return clampLimits(
    settings,
    isElsewhere ? { cpus: settings.cpus || 1, memoryMb: Infinity } : hostResources(),
  );
}

/** On a cluster several batches hold their intermediates at the same time. */
function atOnce(estimate: Estimate, plan: SearchPlan, { settings, sandbox }: Call): Estimate {
  if (plan.engine === "builtin" || sandbox.scheduler.isLocal || plan.keepIntermediates) {
    return estimate;
  }
  const width = Math.min(plan.batches.length, settings.slurmArrayWidth || Infinity);
  return { ...estimate, diskBytes: width * estimate.diskBytes };
}

async function frameOf(run: Run, source: DataInput, args: SearchArguments): Promise<Frame> {
  if (args.engine === "builtin" || source.observation.inf) return source.observation.frame;
  // A plan can be made on a machine without PRESTO.
  if (args.dry_run && !await run.services.sandbox.ready().catch(() => null)) {
    run.warn("PRESTO is not ready, so the plan is made as if it could not barycentre.");
    return "topocentric";
  }
  return await chooseFrame(run, source.observation, args.barycenter);
}

async function writeReport(run: Run, file: CandidatesFile): Promise<string | null> {
  beginSearchStage(run, "writing the report");
  try {
    const { writeSearchReport } = await import("../../lib/report/search_report.ts");
    const { reportHtml, warnings } = await writeSearchReport(run, file);
    warnings.forEach((warning) => run.warn(warning));
    return reportHtml;
  } catch (error) {
    run.warn(`The report was not written (${messageOf(error)}): call presto_generate_report_html.`);
    return null;
  }
}

async function searchAndPublish(
  run: Run,
  args: SearchArguments,
  source: DataInput,
  planned: PlannedSearch,
  checkpoints: CheckpointFolder,
): Promise<CandidatesFile> {
  const [{ runPipeline }, { publish }] = await Promise.all([
    import("../../lib/search/pipeline.ts"),
    import("../../lib/search/publish.ts"),
  ]);
  const { mask_file, zaplist_file, more_input_files = [] } = args;
  if (zaplist_file?.pulsars.length) {
    run.warn("Pulsars named in the zaplist were not zapped: expand it with presto_makezaplist.");
  }
  const outcome = await runPipeline(run, {
    ...planned,
    source,
    givenMask: mask_file && { maskPath: mask_file.file.path, statsPath: mask_file.statsFile.path },
    zapped: zaplist_file?.bands,
    knownSources: args.par_files,
    checkpoints,
  });
  if (zaplist_file?.bands.length) {
    outcome.coverage.not_searched.push({
      what: `${zaplist_file.bands.length} bands of the spectrum`,
      why: "zaplist_file",
    });
  }
  const inputFiles = [source, ...more_input_files].map((input) => input.file.relativePath);
  return await publish(run, outcome, {
    engine: args.engine,
    observation: { ...observationSchema.parse(source.observation), files: inputFiles },
  });
}

export const search: Tool = defineRunTool({
  name: "search",
  description:
    "Search an observation for pulsars and bursts in one call: mask, dedisperse, search, fold, vet. " +
    "input_file alone is enough. Read coverage and warnings before you say that nothing is there.",
  profiles: ["survey", "periodic", "single_pulse"],
  needs: SEARCH_NEEDS,
  needsFor: ({ engine, dry_run }) => engine === "presto" && !dry_run ? SEARCH_NEEDS : null,
  withoutPresto: 'Or call presto_search with engine "builtin", which needs no PRESTO.',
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
    if (args.engine === "builtin" && args.barycenter === "on") {
      throw invalidArgument(
        "the built-in engine does not barycentre",
        'Use barycenter auto, or engine "presto".',
      );
    }
    if (args.engine === "builtin" && (args.zmax || args.wmax)) {
      call.warnings.push(
        "The built-in engine does no acceleration search: zmax and wmax were ignored.",
      );
    }
    const [source, engine, limits] = [
      sourceOf(args),
      await loadEngine(args.engine),
      expectedLimits(args, call),
    ];
    const { plan } = planSearch(source.observation, wishesOf(args), {
      engine,
      frame: "topocentric",
      limits,
    });
    const obstacle = await findObstacle(
      atOnce(engine.estimate(source.observation, plan, limits), plan, call),
      args.engine,
      limits,
      call.settings.runsDir,
    );
    if (obstacle && !args.dry_run) throw obstacle;
    if (obstacle) call.warnings.push(`This search would be refused. ${obstacle.message}`);
  },
  async run(args, run) {
    const [source, engine] = [sourceOf(args), await loadEngine(args.engine)];
    const checkpoints = new CheckpointFolder(run.files.runDir);
    const frame = await frameOf(run, source, args);
    const planned = await once(
      args.dry_run ? NO_CHECKPOINTS : checkpoints,
      "plan",
      () =>
        Promise.resolve(
          planSearch(source.observation, wishesOf(args), { engine, frame, limits: run.limits }),
        ),
    );
    const about = {
      engine: args.engine,
      plan: describePlan(planned, engine.estimate(source.observation, planned.plan, run.limits)),
    };
    if (args.dry_run) {
      const nothing = {
        coverage: null,
        candidates: [],
        candidate_count: 0,
        strong_count: 0,
        report_html: null,
      };
      return { ...about, ...nothing, summary: "Dry run: nothing was searched." };
    }
    const file = await searchAndPublish(run, args, source, planned, checkpoints);
    const { candidates, coverage } = file;
    const report_html = await writeReport(run, file);
    run.signal.throwIfAborted();
    await checkpoints.remove();
    return {
      ...about,
      summary: summarise(candidates),
      coverage,
      candidates: candidates.slice(0, LISTED_CANDIDATES),
      candidate_count: candidates.length,
      strong_count: candidates.filter((candidate) => candidate.verdict === "strong").length,
      report_html,
    };
  },
});
