import { messageOf } from "../errors.ts";
import type { Coverage } from "../candidates/candidate.ts";
import type { Run } from "../runs/run.ts";
import { findBurstCandidates } from "../candidates/bursts/burst_candidates.ts";
import { NO_CHECKPOINTS } from "./checkpoints.ts";
import { coverageOf } from "./coverage.ts";
import { searchAllDms } from "./dm_stage.ts";
import type { EngineSession } from "./engines/engine.ts";
import { sharesOf } from "./engines/index.ts";
import { matchKnownSources } from "../candidates/known_sources.ts";
import type { KnownSource } from "../formats/timing/catalogue.ts";
import { findCatalogue } from "../presto/catalogue.ts";
import { realShareOf } from "./cleaning/taken.ts";
import { cleanForSearch } from "./cleaning_stage.ts";
import { findPeriodicCandidates } from "../candidates/periodic/periodic_candidates.ts";
import type { SearchPlan } from "./planning/search_plan.ts";
import { beginSearchStage, expectSearch } from "./stages.ts";
import { type Draft, verdictOf } from "../candidates/verdicts.ts";
import { durationS, type Observation } from "../observation/observation.ts";
import type { Detection, PeriodicHit, PulseHit } from "../candidates/detection.ts";
import { METHOD_NAMES, METHODS } from "./methods/index.ts";
import type { SearchJob } from "./search_job.ts";

const AGAIN = "The command line and presto_search_folder reuse this search unless given `again`.";

export interface SearchOutcome {
  drafts: Draft[];
  coverage: Coverage;
  pulses: PulseHit[];
}

/** The user's own, and those of the catalogue that they do not replace. It never fails a search. */
async function listKnownSources(
  run: Run,
  own: KnownSource[],
  observation: Observation,
): Promise<{ sources: KnownSource[]; lack?: string }> {
  if (!observation.position) return { sources: own, lack: "The header gives no position." };
  try {
    const names = new Set<string | null>(own.map(({ name }) => name));
    const listed = (await findCatalogue(run.services, run.signal)).sources
      .filter(({ name, alias }) => !names.has(name) && !names.has(alias));
    return { sources: [...own, ...listed] };
  } catch (error) {
    return { sources: own, lack: messageOf(error) };
  }
}

/** Each hit with the trials of its method. */
function toDetections<Hit extends PeriodicHit | PulseHit>(
  hits: Hit[],
  plan: SearchPlan,
  observation: Observation,
): Detection<Hit>[] {
  return METHOD_NAMES.flatMap((name) => {
    const passes = plan.batches.filter(({ methods }) => methods.includes(name));
    return hits.filter(({ method }) => method === name).map((hit) => ({
      ...hit,
      logTrials: METHODS[name].logTrials(hit, plan.methods[name], observation, passes),
      allowanceSigma: METHODS[name].allowanceSigma?.(plan.methods[name], observation),
    }));
  });
}

/** The stages of a search, in order. Engines and methods find; lib/candidates judges. */
export async function runPipeline(run: Run, job: SearchJob): Promise<SearchOutcome> {
  const { plan, zapped = [], knownSources = [], checkpoints = NO_CHECKPOINTS } = job;
  const { trialsPlan = plan } = job;
  const warn = (text: string): void => run.warn(text);
  job.source.observation.warnings.forEach(warn);
  // Begun now, so that a first look into the sandbox keeps nobody waiting.
  const known = knownSources && listKnownSources(run, knownSources, job.source.observation);
  const batchSeconds = expectSearch(run, job);
  const cleaned = await cleanForSearch(run, job);
  const observation = cleaned.recording;
  const source = { file: job.source.file, observation };
  await using stack = new AsyncDisposableStack();
  const opened: EngineSession[] = [];
  const shares = sharesOf(job.engines, plan);
  for (const [engine, share] of shares) {
    opened.push(stack.use(await engine.open({ run, source, plan: share, zapped })));
  }
  const sessions = new Map(
    plan.batches.map((
      one,
    ) => [one, opened[shares.findIndex(([, { batches }]) => batches.includes(one))]]),
  );

  const results = await searchAllDms(run, sessions, batchSeconds, checkpoints);
  const coverage = coverageOf(plan, job.source.observation, results, cleaned.taken);
  const failedCount = results.reduce((count, result) => count + result.failed.length, 0);
  if (failedCount > 0) {
    warn(`${failedCount} DM trial(s) failed: see coverage.not_searched. ${AGAIN}`);
  }

  beginSearchStage(run, "folding");
  const lengthS = durationS(observation);
  const { fourier, follow_up } = plan.methods;
  const periodic = await findPeriodicCandidates(
    toDetections(results.flatMap((result) => result.periodic), trialsPlan, observation),
    {
      ...plan,
      observation,
      warn,
      fold: (requests) => opened.at(-1)!.fold!(requests),
      realShareOf: (fromS, toS) => realShareOf(cleaned.realShares, fromS / lengthS, toS / lengthS),
      minHz: (fourier ?? follow_up)?.minHz ?? 0,
      drifts: fourier?.passes.some((pass) => pass.zmax + pass.wmax > 0) ??
        (follow_up?.driftsHzS.length ?? 0) > 1,
    },
  );

  beginSearchStage(run, "vetting single pulses");
  const pulses = results.flatMap((result) => result.pulses);
  const pulsars = periodic.filter((draft) => verdictOf(draft.findings) === "strong");
  const bursts = await findBurstCandidates(toDetections(pulses, trialsPlan, observation), {
    observation,
    pulsars,
    signal: run.signal,
    warn,
  });

  const drafts = [...periodic, ...bursts];
  const plausible = drafts.filter((draft) => verdictOf(draft.findings) !== "interference");
  if (known && plausible.length > 0) {
    const { sources, lack } = await known;
    if (lack) {
      warn(
        `No pulsar catalogue was checked, so only par_files name known sources. ${lack} ${AGAIN}`,
      );
    }
    matchKnownSources(plausible, sources, observation);
  }
  return { drafts, coverage, pulses };
}
