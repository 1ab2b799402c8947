import { messageOf } from "../errors.ts";
import type { Coverage } from "../candidates/candidate.ts";
import type { Run } from "../runs/run.ts";
import { findBurstCandidates } from "../candidates/bursts/burst_candidates.ts";
import { type Checkpoints, NO_CHECKPOINTS } from "./checkpoints.ts";
import { coverageOf } from "./coverage.ts";
import { searchAllDms } from "./dm_stage.ts";
import type { EngineSession, MaskFiles } from "./engines/engine.ts";
import { type SearchEngines, sharesOf } from "./engines/index.ts";
import {
  type KnownSource,
  matchKnownSources,
  matchRadiusDeg,
} from "../candidates/known_sources.ts";
import { type AppliedMask, chooseMask } from "./mask_stage.ts";
import { findPeriodicCandidates } from "../candidates/periodic/periodic_candidates.ts";
import type { SearchPlan } from "./planning/search_plan.ts";
import { beginSearchStage } from "./stages.ts";
import { type Draft, verdictOf } from "../candidates/verdicts.ts";
import type { Observation } from "../observation/observation.ts";
import type { DataInput } from "../presto/raw_data.ts";
import type { Detection, PeriodicHit, PulseHit } from "../candidates/detection.ts";
import { METHOD_NAMES, METHODS } from "./methods/index.ts";
import type { ZappedBand } from "./methods/method.ts";

export interface SearchJob {
  plan: SearchPlan;
  engines: SearchEngines;
  source: DataInput;
  givenMask?: MaskFiles | null;
  zapped?: ZappedBand[];
  /** From the user's .par files. Null skips all matching, the catalogue's too. */
  knownSources?: KnownSource[] | null;
  checkpoints?: Checkpoints;
  /** The plan whose trials set the thresholds, where this search is a slice of a wider one. */
  trialsPlan?: SearchPlan;
}

export interface SearchOutcome {
  drafts: Draft[];
  coverage: Coverage;
  mask: AppliedMask | null;
  pulses: PulseHit[];
}

async function readCatalogue(
  run: Run,
  session: EngineSession,
  observation: Observation,
): Promise<KnownSource[]> {
  const unchecked = (why: string): [] => {
    run.warn(`No pulsar catalogue was checked: ${why}. Only par_files can name a known source.`);
    return [];
  };
  if (!observation.position) return unchecked("the header gives no position");
  try {
    return await session.catalogue(observation.position, matchRadiusDeg(observation)) ??
      unchecked("this engine has none");
  } catch (error) {
    run.signal.throwIfAborted();
    return unchecked(messageOf(error));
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
    }));
  });
}

/** The stages of a search, in order. Engines and methods find; lib/candidates judges. */
export async function runPipeline(run: Run, job: SearchJob): Promise<SearchOutcome> {
  const { source, plan, zapped = [], knownSources = [], checkpoints = NO_CHECKPOINTS } = job;
  const { observation } = source;
  const { trialsPlan = plan } = job;
  const warn = (text: string): void => run.warn(text);
  observation.warnings.forEach(warn);
  await using stack = new AsyncDisposableStack();
  const opened: EngineSession[] = [];
  const shares = sharesOf(job.engines, plan);
  for (const [engine, share] of shares) {
    opened.push(stack.use(await engine.open({ run, source, plan: share, zapped })));
  }
  const [session] = opened;
  const sessions = new Map(
    plan.batches.map((
      one,
    ) => [one, opened[shares.findIndex(([, { batches }]) => batches.includes(one))]]),
  );

  const mask = await chooseMask(run, session, {
    plan,
    observation,
    given: job.givenMask ?? null,
    checkpoints,
  });
  const maskFiles = mask?.files ?? null;
  const results = await searchAllDms(run, sessions, maskFiles, checkpoints);
  const coverage = coverageOf(plan, observation, results, mask?.fraction ?? 0);
  const failedCount = results.reduce((count, result) => count + result.failed.length, 0);
  if (failedCount > 0) warn(`${failedCount} DM trial(s) failed: see coverage.not_searched.`);

  beginSearchStage(run, "folding");
  const periodic = await findPeriodicCandidates(
    toDetections(results.flatMap((result) => result.periodic), trialsPlan, observation),
    {
      ...plan,
      observation,
      warn,
      fold: (requests) => session.fold(requests, maskFiles),
      minHz: plan.methods.fourier?.minHz ?? 0,
      drifts: plan.methods.fourier?.passes.some((pass) => pass.zmax + pass.wmax > 0) ?? false,
    },
  );

  beginSearchStage(run, "vetting single pulses");
  const pulses = results.flatMap((result) => result.pulses);
  const pulsars = periodic.filter((draft) => verdictOf(draft.findings) === "strong");
  const bursts = await findBurstCandidates(toDetections(pulses, trialsPlan, observation), {
    observation,
    mask: mask?.mask ?? null,
    pulsars,
    signal: run.signal,
    warn,
  });

  const drafts = [...periodic, ...bursts];
  const plausible = drafts.filter((draft) => verdictOf(draft.findings) !== "interference");
  if (knownSources && plausible.length > 0) {
    matchKnownSources(
      plausible,
      [...knownSources, ...await readCatalogue(run, session, observation)],
      observation,
    );
  }
  return { drafts, coverage, mask, pulses };
}
