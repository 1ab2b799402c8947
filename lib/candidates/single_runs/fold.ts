import type { z } from "zod";
import { readPfd, writePfd } from "../../formats/folds/pfd.ts";
import { durationS, type Frame, type Observation } from "../../observation/observation.ts";
import { candidateSchema } from "../candidate.ts";
import { vetFold } from "../periodic/fold_tests.ts";
import { MeasuredFold } from "../periodic/measured_fold.ts";
import { rankDrafts } from "../ranking.ts";

/** The periods, drifts and DMs that one fold is refined over. */
const TRIALS = { logTrials: Math.log(1000), allowanceSigma: 1 };

export const measuredFoldSchema = candidateSchema.pick({
  ...{ verdict: true, reasons: true, snr_or_sigma: true, epoch_mjd: true },
  ...{ period_sec: true, period_error_sec: true, dm: true, dm_error: true },
  ...{ acceleration_m_s2: true, acceleration_error_m_s2: true },
});

/** How a fold was made. With `refines`, prepfold searched around `dm` and the period. */
interface Folding {
  dm: number;
  frame: Frame;
  refines: boolean;
  isByEphemeris: boolean;
}

/** Measures and vets a fold of prepfold's as a search would. `startMjd` is in its frame. */
export async function judgeSingleFold(
  path: string,
  observation: Observation,
  { dm, frame, refines, isByEphemeris }: Folding,
): Promise<{ measured: z.infer<typeof measuredFoldSchema>; startMjd: number }> {
  const pfd = await readPfd(path);
  const fold = new MeasuredFold(pfd, {
    ...{ dm: refines && pfd.cube.numSubbands > 1 ? pfd.best.dm : dm, drifts: true, frame },
    startS: pfd.startFraction * durationS(observation),
  });
  const draft = {
    ...{ candidate_type: "periodic" as const, method: null, dm, snr_or_sigma: 0, dm_curve: [] },
    ...fold.measurements(observation),
    // An ephemeris takes out more of the spin's changes than the fold records.
    ...isByEphemeris && {
      ...{ period_sec: null, period_error_sec: null },
      ...{ acceleration_m_s2: null, acceleration_error_m_s2: null },
    },
    findings: vetFold({ fold, ...TRIALS }),
  };
  const [{ candidate }] = rankDrafts([draft], observation, frame);
  // prepfold shifts subbands by whole bins, which in a narrow band leaves its DM many units off.
  if (refines) await writePfd(path, { ...pfd, best: { ...pfd.best, dm: candidate.dm } });
  return { measured: measuredFoldSchema.parse(candidate), startMjd: fold.epochMjd(observation, 0) };
}
