import { messageOf } from "../errors.ts";
import type { Coverage } from "../candidates/candidate.ts";
import type { Run } from "../runs/run.ts";
import { findBurstCandidates } from "../candidates/bursts/burst_candidates.ts";
import { type Checkpoints, NO_CHECKPOINTS } from "./checkpoints.ts";
import { coverageOf } from "./coverage.ts";
import { searchAllDms } from "./dm_stage.ts";
import type {
  EngineSession,
  KnownSource,
  MaskFiles,
  PulseHit,
  ZappedBand,
} from "./engines/engine.ts";
import { loadEngine } from "./engines/index.ts";
import { matchKnownSources, matchRadiusDeg } from "../candidates/known_sources.ts";
import { type AppliedMask, chooseMask } from "./mask_stage.ts";
import { findPeriodicCandidates } from "../candidates/periodic/periodic_candidates.ts";
import type { PlannedSearch } from "./planning/plan.ts";
import type { SearchPlan } from "./planning/plan_types.ts";
import { beginSearchStage } from "./stages.ts";
import { Trials } from "./trials.ts";
import { type Draft, verdictOf } from "../candidates/verdicts.ts";
import type { Observation } from "../observation/observation.ts";
import type { DataInput } from "../presto/raw_data.ts";

export interface SearchJob extends PlannedSearch {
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

/** The stages of a search, in order. The engine finds peaks and folds; all judgement is shared. */
export async function runPipeline(run: Run, job: SearchJob): Promise<SearchOutcome> {
  const { source, plan, zapped = [], knownSources = [], checkpoints = NO_CHECKPOINTS } = job;
  const { observation } = source;
  const trials = new Trials(job.trialsPlan ?? plan, observation);
  const warn = (text: string): void => run.warn(text);
  observation.warnings.forEach(warn);
  await using session = await (await loadEngine(plan.engine)).open({ run, source, plan, zapped });

  const mask = await chooseMask(run, session, {
    plan,
    observation,
    given: job.givenMask ?? null,
    checkpoints,
  });
  const maskFiles = mask?.files ?? null;
  const results = await searchAllDms(run, session, plan, maskFiles, checkpoints);
  const coverage = coverageOf(job, observation, results, mask?.fraction ?? 0);
  const failedCount = results.reduce((count, result) => count + result.failed.length, 0);
  if (failedCount > 0) warn(`${failedCount} DM trial(s) failed: see coverage.not_searched.`);

  beginSearchStage(run, "folding");
  const periodic = !plan.periodic ? [] : await findPeriodicCandidates(
    results.flatMap((result) => result.periodic),
    { plan, observation, trials, warn, fold: (requests) => session.fold(requests, maskFiles) },
  );

  beginSearchStage(run, "vetting single pulses");
  const pulses = results.flatMap((result) => result.pulses);
  const pulsars = periodic.filter((draft) => verdictOf(draft.findings) === "strong");
  const bursts = await findBurstCandidates(pulses, {
    observation,
    trials,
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
