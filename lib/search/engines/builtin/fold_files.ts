import { basename } from "path";
import { newPfd, writePfd } from "../../../formats/folds/pfd.ts";
import type { FoldCube } from "../../../signal/folding/fold_cube.ts";
import { type FoldSpec, foldSubbandWidth } from "../../../signal/folding/folder.ts";
import type { EngineJob } from "../engine.ts";
import { epochAfter } from "../../../observation/epoch.ts";
import type { Observation } from "../../../observation/observation.ts";
import type { FoldRequest } from "../../../candidates/periodic/family_folds.ts";

export function toFoldSpec(request: FoldRequest, source: Observation): FoldSpec {
  const firstSample = Math.round(request.startFraction * source.numSamples);
  const numSamples = Math.round(request.endFraction * source.numSamples) - firstSample;
  return { ...request, firstSample, numSamples };
}

/** Gives the path of the .pfd. */
export async function writeFold(
  { run, plan, source: input }: EngineJob,
  source: Observation,
  request: FoldRequest,
  cube: FoldCube,
): Promise<string> {
  const { name, dm, frequencyHz, frequencyDerivativeHzS, startFraction, endFraction } = request;
  const path = await run.files.stagingPath(`${name}.pfd`);
  const startS = toFoldSpec(request, source).firstSample * source.sampleTimeS;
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
    isBarycentric: plan.frame === "barycentric",
  });
  const foldSecondDerivativeHzS2 = request.frequencySecondDerivativeHzS2;
  await writePfd(path, { ...pfd, startFraction, endFraction, foldSecondDerivativeHzS2 });
  return path;
}
