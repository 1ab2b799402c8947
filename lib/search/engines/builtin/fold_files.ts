import { basename } from "path";
import { newPfd, writePfd } from "../../../formats/folds/pfd.ts";
import type { FoldCube } from "../../../signal/folding/fold_cube.ts";
import { type FoldSpec, foldSubbandWidth } from "../../../signal/folding/folder.ts";
import type { EngineJob } from "../engine.ts";
import { barycentricMjdOf, type Doppler } from "./frame.ts";
import { epochAfter } from "../../../observation/epoch.ts";
import type { Observation } from "../../../observation/observation.ts";
import type { FoldRequest } from "../../../candidates/periodic/family_folds.ts";

/**
 * In the frame of the data, whose frequencies `doppler` turns into those of the request. There, the
 * Earth's turning makes a steady pulsar drift.
 */
export function toFoldSpec(request: FoldRequest, source: Observation, doppler: Doppler): FoldSpec {
  const firstSample = Math.round(request.startFraction * source.numSamples);
  const numSamples = Math.round(request.endFraction * source.numSamples) - firstSample;
  const [startHz, endHz] = [request.startFraction, request.endFraction]
    .map((at) => request.frequencyHz / doppler({ startFraction: at, endFraction: at }));
  const driftHzS = (endHz - startHz) / (numSamples * source.sampleTimeS);
  return {
    ...{ ...request, firstSample, numSamples },
    frequencyHz: request.frequencyHz / doppler(request) - (endHz - startHz) / 2,
    frequencyDerivativeHzS: request.frequencyDerivativeHzS + driftHzS,
  };
}

/** Gives the path of the .pfd. As from prepfold, it is in the frame of the data, with both periods. */
export async function writeFold(
  { run, plan, source: input }: EngineJob,
  source: Observation,
  request: FoldRequest,
  cube: FoldCube,
  doppler: Doppler,
): Promise<string> {
  const { name, dm, startFraction, endFraction } = request;
  const { frequencyHz, frequencyDerivativeHzS } = cube;
  const path = await run.files.stagingPath(`${name}.pfd`);
  const startS = toFoldSpec(request, source, doppler).firstSample * source.sampleTimeS;
  const pfd = newPfd({
    cube,
    best: { dm, frequencyHz, frequencyDerivativeHzS },
    header: {
      ...source,
      start: epochAfter(source.start, startS),
      // A .pfd has equal subbands, so a short lowest one is told as reaching below the band.
      numChannels: cube.numSubbands * foldSubbandWidth(source.numChannels),
    },
    fileName: basename(path),
    dataFile: input.file.name,
    isBarycentric: source.frame === "barycentric",
  });
  const jerk = request.frequencySecondDerivativeHzS2;
  const own = pfd.isBarycentric ? pfd.barycentric : pfd.topocentric;
  if (jerk) own[2] = (2 * frequencyDerivativeHzS ** 2 / frequencyHz - jerk) / frequencyHz ** 2;
  if (plan.frame !== source.frame) {
    const periodDerivative = 0 - request.frequencyDerivativeHzS / frequencyHz ** 2;
    pfd.barycentric = [1 / request.frequencyHz, periodDerivative, own[2]];
    pfd.barycentricMjd = barycentricMjdOf(source, startS, dm);
  }
  await writePfd(path, { ...pfd, startFraction, endFraction, foldSecondDerivativeHzS2: jerk });
  return path;
}
