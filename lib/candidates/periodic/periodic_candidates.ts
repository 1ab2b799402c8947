import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { foldFamilies, mainsAtZeroDm, type PeriodicStage } from "./family_folds.ts";
import { type Family, type HitGroup, peaksAtZeroDm, sift } from "./sift.ts";
import {
  doubts,
  type Draft,
  type Finding,
  judgeSnr,
  passes,
  rejects,
  verdictOf,
} from "../verdicts.ts";
import type { MeasuredFold } from "./vet_fold.ts";
import type { Observation } from "../../observation/observation.ts";
import type { PeriodicDetection } from "../detection.ts";
import { isSignificant, logFalseAlarms, strongFoldSnr } from "../thresholds.ts";

const LISTED_HARMONICS = 8;

function unfoldedDraft(family: Family, group: HitGroup): Draft {
  const { best, sigma, sigmaByDm } = group;
  const falseAlarms = Math.exp(logFalseAlarms(best));
  const expected = falseAlarms < 1e-6 ? "under 1e-6" : falseAlarms.toPrecision(1);
  const fourier = `Fourier sigma ${
    sigma.toFixed(1)
  } in ${best.numHarmonics} harmonic(s); noise gives ${expected} such per search`;
  const numSegments = Math.round(1 / (best.endFraction - best.startFraction));
  const { harmonics } = family;
  const listed = harmonics.slice(0, LISTED_HARMONICS).join(", ") +
    (harmonics.length > LISTED_HARMONICS ? ", …" : "");
  return {
    candidate_type: "periodic",
    dm: best.dm,
    method: best.method,
    snr_or_sigma: sigma,
    period_sec: 1 / best.frequencyHz,
    frequency_hz: best.frequencyHz,
    acceleration_m_s2: best.numDrifts > 1
      ? SPEED_OF_LIGHT_M_S * best.frequencyDerivativeHzS / best.frequencyHz
      : null,
    dm_curve: [...sigmaByDm].sort(([a], [b]) => a - b),
    findings: [
      (isSignificant(best) ? passes : doubts)(fourier),
      ...numSegments > 1
        ? [
          passes(
            `found and folded in segment ${
              Math.round(best.endFraction * numSegments)
            } of ${numSegments}`,
          ),
        ]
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

/** Sifts, folds and vets. */
export async function findPeriodicCandidates(
  hits: PeriodicDetection[],
  stage: PeriodicStage,
): Promise<Draft[]> {
  const { observation } = stage;
  const { families, outcomes } = await foldFamilies(sift(hits, observation), stage);
  const drafts: Draft[] = [];
  const significant: MeasuredFold[] = [];
  let unvettedCount = 0;
  for (const family of families) {
    const outcome = outcomes.get(family);
    if (typeof outcome !== "object") {
      if (family.isShadowed) continue;
      const draft = unfoldedDraft(family, family);
      const finding = judgeUnfolded(family, outcome, observation);
      if (!outcome && finding.allows === "weak" && isSignificant(family.best)) {
        unvettedCount++;
      }
      drafts.push({ ...draft, findings: [finding, ...draft.findings] });
      continue;
    }
    const { fold, group } = outcome;
    const needed = strongFoldSnr(group.best);
    const draft = unfoldedDraft(family, group);
    // Tests of shape mean nothing on what may be noise.
    const vetting = fold.snr >= needed
      ? [...fold.vet(observation), ...fold.judgeAlias(significant)]
      : [];
    if (fold.snr >= needed) significant.push(fold);
    const findings = [judgeSnr("folded S/N", fold.snr, needed), ...vetting, ...draft.findings];
    if (family.isShadowed && verdictOf(findings) !== "strong") continue;
    drafts.push({ ...draft, ...fold.measurements(), findings });
  }
  if (unvettedCount > 0) {
    stage.warn(
      `${unvettedCount} significant periodic candidate(s) were not folded and count as weak: raise max_folds.`,
    );
  }
  return drafts;
}
