import { durationS, type Observation } from "../../observation/observation.ts";
import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import type { PeriodicDetection } from "../detection.ts";
import { isSignificant, logFalseAlarms } from "../thresholds.ts";
import { doubts, type Draft, type Finding, passes, rejects, verdictOf } from "../verdicts.ts";
import { type Folded, foldFamilies, mainsAtZeroDm, type PeriodicStage } from "./family_folds.ts";
import { neededFoldSnr, vetFold } from "./fold_tests.ts";
import { MeasuredFold } from "./measured_fold.ts";
import { type Family, type HitGroup, peaksAtZeroDm, sift } from "./sift.ts";

function draftOf({ best, sigma, sigmaByDm }: HitGroup): Draft {
  const falseAlarms = Math.exp(logFalseAlarms(best));
  const expected = falseAlarms < 1e-6 ? "under 1e-6" : falseAlarms.toPrecision(1);
  const found = `${sigma.toFixed(1)} sigma in the ${best.method.replaceAll("_", " ")} search`;
  const numSegments = Math.round(1 / (best.endFraction - best.startFraction));
  const segment = `segment ${Math.round(best.endFraction * numSegments)} of ${numSegments}`;
  return {
    candidate_type: "periodic",
    method: best.method,
    dm: best.dm,
    snr_or_sigma: sigma,
    period_sec: 1 / best.frequencyHz,
    frequency_hz: best.frequencyHz,
    acceleration_m_s2: best.numDrifts > 1
      ? SPEED_OF_LIGHT_M_S * best.frequencyDerivativeHzS / best.frequencyHz
      : null,
    dm_curve: [...sigmaByDm].sort(([a], [b]) => a - b),
    findings: [
      passes(`${found}; noise gives ${expected} such per search`),
      ...numSegments > 1 ? [passes(`found and folded in ${segment}`)] : [],
    ],
  };
}

function judgeUnfolded(
  family: Family,
  failure: string | undefined,
  observation: Observation,
): Finding {
  const mains = mainsAtZeroDm(family, observation);
  if (mains) return rejects(`at ${mains}, and strongest at zero DM`);
  if (failure) return doubts(`not vetted, because its fold failed: ${failure.slice(0, 200)}`);
  const suspect = peaksAtZeroDm(family, observation) ? "; it peaks near zero DM" : "";
  return doubts(`not folded, and so not vetted: raise max_folds${suspect}`);
}

/** `brighter` are the folds so far that stand above the noise; this one joins them if it does. */
function judgeFolded({ fold, group: { best } }: Folded, brighter: MeasuredFold[]): Finding[] {
  const findings = vetFold({ ...best, fold });
  if (fold.snr < neededFoldSnr({ ...best, fold })) return findings;
  const alias = fold.judgeAlias(brighter);
  brighter.push(fold);
  return [...findings, ...alias];
}

/** Sifts, folds and vets. */
export async function findPeriodicCandidates(
  detections: PeriodicDetection[],
  stage: PeriodicStage,
): Promise<Draft[]> {
  const { observation } = stage;
  const { families, outcomes } = await foldFamilies(sift(detections, observation), stage);
  const brighter: MeasuredFold[] = [];
  const drafts = new Map<Family, Draft>();
  for (const family of families) {
    const outcome = outcomes.get(family);
    const [group, measured, tests] = typeof outcome === "object"
      ? [outcome.group, outcome.fold.measurements(observation), judgeFolded(outcome, brighter)]
      : [family, {}, [judgeUnfolded(family, outcome, observation)]];
    const absorbed = [family, ...family.absorbed].filter((one) => one !== group).map(draftOf);
    const merging = `merged with ${absorbed.length} of its harmonics and their leakage`;
    const draft = draftOf(group);
    const findings = [...tests, ...draft.findings, ...absorbed.length > 0 ? [passes(merging)] : []];
    const whole = { ...draft, ...measured, findings, absorbed };
    const apartHz = ({ best }: Family): number =>
      Math.abs(best.frequencyHz - family.best.frequencyHz);
    const shadow = family.isShadowed && verdictOf(findings) !== "strong"
      ? drafts.keys().find((other) => apartHz(other) * durationS(observation) < 1)
      : undefined;
    if (shadow) drafts.get(shadow)!.absorbed!.push(whole);
    else drafts.set(family, whole);
  }
  const unvetted = [...drafts.keys()].filter((family) =>
    !outcomes.has(family) && isSignificant(family.best) && !peaksAtZeroDm(family, observation)
  );
  if (unvetted.length > 0) {
    stage.warn(
      `${unvetted.length} significant periodic candidate(s) were not folded and count as weak: raise max_folds.`,
    );
  }
  return [...drafts.values()];
}
