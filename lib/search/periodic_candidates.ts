import { readPfd } from "../formats/pfd.ts";
import { CodedError, messageOf } from "../errors.ts";
import type { FoldRequest, FoldResult, PeriodicHit } from "./engine.ts";
import { describeMains } from "./harmonics.ts";
import type { SearchPlan } from "./plan_types.ts";
import { type Family, type HitGroup, sift } from "./sift.ts";
import type { SourceFacts } from "./source.ts";
import type { Trials } from "./trials.ts";
import { doubts, type Draft, type Finding, judgeSnr, passes, rejects } from "./verdicts.ts";
import { MeasuredFold } from "./vet_fold.ts";
import { SPEED_OF_LIGHT_M_S } from "../signal/constants.ts";

// The fold's S/N is the strict test. This one stops red noise, which a fold takes for signal.
const MAX_STRONG_FALSE_ALARMS = 0.05;
const LEAST_INTERPULSE_SIGMA = 10;
const LISTED_HARMONICS = 8;

export interface PeriodicStage {
  plan: SearchPlan;
  facts: SourceFacts;
  trials: Trials;
  fold(requests: FoldRequest[]): Promise<FoldResult[]>;
  warn(text: string): void;
}

function foldRequest(
  name: string,
  hit: PeriodicHit,
  { plan, facts, trials }: PeriodicStage,
): FoldRequest {
  const { numSegments } = plan.periodic!.passes[hit.pass];
  const { frequencyHz, frequencyDerivativeHzS: drift, frequencySecondDerivativeHzS2: jerk } = hit;
  const halfS = trials.segmentLengthS(hit) / 2;
  const samplesPerTurn = 1 / (frequencyHz * facts.sampleTimeS);
  return {
    name,
    dm: hit.dm,
    frequencyHz: frequencyHz - drift * halfS + jerk * halfS ** 2 / 2,
    frequencyDerivativeHzS: drift - jerk * halfS,
    frequencySecondDerivativeHzS2: jerk,
    numBins: Math.max(
      8,
      Math.min(frequencyHz < 10 ? 256 : 128, 2 ** Math.ceil(Math.log2(samplesPerTurn))),
    ),
    startFraction: hit.segment / numSegments,
    endFraction: (hit.segment + 1) / numSegments,
  };
}

/** Within an eighth of a turn of no sweep at all, which for a sinusoid is not to be told from it. */
function peaksAtZeroDm({ best }: HitGroup, facts: SourceFacts): boolean {
  return facts.observation !== null &&
    best.dm * facts.sweepPerDmS * best.frequencyHz * best.numHarmonics < 0.125;
}

function mainsAtZeroDm(family: Family, facts: SourceFacts): string | null {
  const isUndispersed = peaksAtZeroDm(family, facts) && family.best.dm < 2;
  return isUndispersed ? describeMains(family.best.frequencyHz, 1 / facts.lengthS) : null;
}

/** A pulsar with an interpulse is strongest at twice its frequency, where both pulses add up. */
function atTwiceThePeriod(family: Family, { plan, facts }: PeriodicStage): HitGroup[] {
  const { best, sigma, rivals } = family;
  const frequencyHz = best.frequencyHz / 2;
  const isRival = rivals.some((rival) => Math.abs(rival.best.frequencyHz / frequencyHz - 1) < 0.1);
  const isWorthAFold = sigma >= LEAST_INTERPULSE_SIGMA && frequencyHz >= plan.periodic!.minHz &&
    !peaksAtZeroDm(family, facts);
  if (isRival || !isWorthAFold) return [];
  const slower = {
    ...best,
    frequencyHz,
    frequencyDerivativeHzS: best.frequencyDerivativeHzS / 2,
    frequencySecondDerivativeHzS2: best.frequencySecondDerivativeHzS2 / 2,
  };
  return [{ ...family, best: slower }];
}

/** Folds the likeliest families. Each gets its fold and the group that folded best, or the reason why not. */
async function foldFamilies(
  families: Family[],
  stage: PeriodicStage,
): Promise<Map<Family, { fold: MeasuredFold; group: HitGroup } | string>> {
  const { plan, facts } = stage;
  // Zero-DM suspects come last, so that a forest of birdies cannot use up the folds.
  const chosen = families.filter((family) => !mainsAtZeroDm(family, facts))
    .sort((a, b) => Number(peaksAtZeroDm(a, facts)) - Number(peaksAtZeroDm(b, facts))).slice(
      0,
      plan.maxFolds,
    );
  const jobs = chosen.flatMap((family) =>
    [family, ...family.rivals, ...atTwiceThePeriod(family, stage)].map((group) => ({
      family,
      group,
    }))
  );
  const requests = jobs.map(({ group }, at) => foldRequest(`fold-${at + 1}`, group.best, stage));
  const results = requests.length > 0 ? await stage.fold(requests) : [];
  const drifts = plan.periodic!.passes.some((pass) => pass.zmax > 0 || pass.wmax > 0);
  const outcomes = new Map<Family, { fold: MeasuredFold; group: HitGroup } | string>();
  for (const [at, { family, group }] of jobs.entries()) {
    const result = results[at];
    const pfd = "failure" in result
      ? result.failure
      : await readPfd(result.pfdPath).catch(messageOf);
    const earlier = outcomes.get(family);
    if (typeof pfd === "string") {
      if (!earlier) outcomes.set(family, pfd);
      continue;
    }
    const fold = new MeasuredFold(pfd, group.best.dm, drifts);
    if (typeof earlier !== "object" || fold.isFundamentalOf(earlier.fold)) {
      outcomes.set(family, { fold, group });
    }
  }
  const failures = [...outcomes.values()].filter((outcome) => typeof outcome === "string");
  if (failures.length > 0 && failures.length === outcomes.size) {
    const remedy = "Mend the cause, and call presto_search with resume_run_id.";
    throw new CodedError("FOLD_FAILED", `no candidate could be folded: ${failures[0]}`, remedy);
  }
  if (failures.length > 0) {
    stage.warn(
      `${failures.length} fold(s) failed, so those candidates are not vetted: ${failures[0]}`,
    );
  }
  return outcomes;
}

function unfoldedDraft(family: Family, group: HitGroup, { trials, plan }: PeriodicStage): Draft {
  const { best, sigma, sigmaByDm } = group;
  const falseAlarms = Math.exp(trials.logFalseAlarms(best));
  const expected = falseAlarms < 1e-6 ? "under 1e-6" : falseAlarms.toPrecision(1);
  const fourier = `Fourier sigma ${
    sigma.toFixed(1)
  } in ${best.numHarmonics} harmonic(s); noise gives ${expected} such per search`;
  const { zmax, numSegments } = plan.periodic!.passes[best.pass];
  const { harmonics } = family;
  const listed = harmonics.slice(0, LISTED_HARMONICS).join(", ") +
    (harmonics.length > LISTED_HARMONICS ? ", …" : "");
  return {
    candidate_type: "periodic",
    dm: best.dm,
    dmError: 0,
    snr_or_sigma: sigma,
    period_sec: 1 / best.frequencyHz,
    frequency_hz: best.frequencyHz,
    acceleration_m_s2: zmax > 0
      ? SPEED_OF_LIGHT_M_S * best.frequencyDerivativeHzS / best.frequencyHz
      : null,
    time_sec: null,
    width_sec: null,
    known_source: null,
    dm_curve: [...sigmaByDm].sort(([a], [b]) => a - b),
    findings: [
      (falseAlarms <= MAX_STRONG_FALSE_ALARMS ? passes : doubts)(fourier),
      ...numSegments > 1
        ? [passes(`found and folded in segment ${best.segment + 1} of ${numSegments}`)]
        : [],
      ...harmonics.length > 0
        ? [
          passes(
            group === family ? `merged with its harmonics ${listed}` : "merged with its harmonics",
          ),
        ]
        : [],
    ],
  };
}

function judgeUnfolded(family: Family, failure: string | undefined, facts: SourceFacts): Finding {
  const mains = mainsAtZeroDm(family, facts);
  if (mains) return rejects(`at ${mains}, and strongest at zero DM`);
  if (failure) return doubts(`not vetted, because its fold failed: ${failure.slice(0, 200)}`);
  const suspect = peaksAtZeroDm(family, facts) ? "; it peaks near zero DM" : "";
  return doubts(`not folded, and so not vetted: raise max_folds${suspect}`);
}

/** Sifts, folds and vets. */
export async function findPeriodicCandidates(
  hits: PeriodicHit[],
  stage: PeriodicStage,
): Promise<Draft[]> {
  const { trials, facts } = stage;
  const families = sift(hits, trials, facts);
  const outcomes = await foldFamilies(families, stage);
  const drafts: Draft[] = [];
  const significant: MeasuredFold[] = [];
  let unvettedCount = 0;
  for (const family of families) {
    const outcome = outcomes.get(family);
    if (typeof outcome !== "object") {
      const draft = unfoldedDraft(family, family, stage);
      const finding = judgeUnfolded(family, outcome, facts);
      if (!outcome && finding.allows === "weak" && draft.findings[0].allows === "strong") {
        unvettedCount++;
      }
      drafts.push({ ...draft, findings: [finding, ...draft.findings] });
      continue;
    }
    const { fold, group } = outcome;
    const needed = trials.strongFoldSnr(group.best);
    // Sifting knows simple ratios only; a bright signal leaks into many more.
    if (significant.some((stronger) => fold.isLeakOf(stronger, needed))) continue;
    const draft = unfoldedDraft(family, group, stage);
    // Tests of shape mean nothing on what may be noise.
    const vetting = fold.snr >= needed ? [...fold.vet(facts), ...fold.judgeAlias(significant)] : [];
    if (fold.snr >= needed) significant.push(fold);
    drafts.push({
      ...draft,
      ...fold.measurements(stage.plan.frame),
      findings: [judgeSnr("folded S/N", fold.snr, needed), ...vetting, ...draft.findings],
    });
  }
  if (unvettedCount > 0) {
    stage.warn(
      `${unvettedCount} significant periodic candidate(s) were not folded and count as weak: raise max_folds.`,
    );
  }
  return drafts;
}
