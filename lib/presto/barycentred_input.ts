// PRESTO reads no frame from a SIGPROC header: it would barycentre such data once more, and
// when told not to, it calls its products topocentric.
import { writeAtomically } from "../files.ts";
import { readPfd, writePfd } from "../formats/folds/pfd.ts";
import type { Inf } from "../formats/presto/inf.ts";
import type { Recording } from "../formats/recording.ts";
import { readText } from "../formats/text.ts";
import { epochAfter, epochOf, mjdOf } from "../observation/epoch.ts";
import { type Frame, hasBand } from "../observation/observation.ts";
import type { Run } from "../runs/run.ts";
import { dispersionDelayS } from "../signal/dedispersion/dispersion.ts";

function isMislabelled({ frame, inf }: Recording): boolean {
  return frame === "barycentric" && !inf;
}

/** Whether PRESTO must be told not to barycentre, to give results in `frame`. */
export function keepsTimes(observation: Recording, frame: Frame): boolean {
  return frame === "topocentric" || isMislabelled(observation);
}

/** A barycentred series of PRESTO's holds times at infinite frequency. */
function topChannelDelayS({ topChannelMhz, dedispersedDm }: Recording, dm: number): number {
  return dispersionDelayS(dedispersedDm || dm, topChannelMhz, Infinity);
}

/** The .inf that PRESTO wrote for a series made from `observation`. */
export function inOwnFrame(inf: Inf, observation: Recording): Inf {
  if (!isMislabelled(observation)) return inf;
  const delayS = topChannelDelayS(observation, inf.radio?.dm ?? 0);
  const { day, fraction } = epochAfter(epochOf(inf.epochMjd), -delayS);
  return { ...inf, isBarycentred: true, epochMjd: `${day}${fraction.toFixed(15).slice(1)}` };
}

/** Mends a kept fold of `observation`, and its .bestprof. */
export async function putFoldInOwnFrame(
  run: Run,
  pfdName: string,
  observation: Recording,
): Promise<void> {
  if (!isMislabelled(observation)) return;
  const [path, summaryPath] = [pfdName, `${pfdName}.bestprof`].map((name) =>
    run.files.artifactPath(name)
  );
  const pfd = await readPfd(path);
  // A fold with a band keeps its frequencies, and get_TOAs.py gives times at them.
  const delayS = hasBand(observation) ? 0 : topChannelDelayS(observation, pfd.best.dm);
  const barycentricMjd = mjdOf(epochAfter(epochOf(pfd.topocentricMjd), -delayS));
  await writePfd(path, {
    ...{ ...pfd, isBarycentric: true, barycentric: pfd.topocentric, barycentricMjd },
    ...{ topocentric: [0, 0, 0], topocentricMjd: 0 },
  });
  const summary = (await readText(summaryPath))
    .replace(/^(# Epoch_topo.*=).*\n(.*=).*/m, `$1  N/A\n$2  ${barycentricMjd.toFixed(12)}`)
    .replace(
      /((?:^# P'*_topo.*\n){3})(?:^# P'*_bary.*\n){3}/m,
      (_, lines: string) => lines.replace(/=.*/g, "=  N/A") + lines.replaceAll("_topo", "_bary"),
    );
  await writeAtomically(summaryPath, summary);
  run.warn(
    "The data were barycentred already: what prepfold's plot calls topocentric is barycentric.",
  );
}
