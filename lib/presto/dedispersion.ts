import { invalidArgument } from "../errors.ts";
import { type Inf, readInf, realSamples } from "../formats/presto/inf.ts";
import { durationS } from "../observation/observation.ts";
import type { Run } from "../runs/run.ts";
import { sweepS } from "../signal/dedispersion/dispersion.ts";
import { goodFftLength } from "../signal/fourier/fft_length.ts";
import { inOwnFrame } from "./barycentred_input.ts";
import { keepSeries } from "./series.ts";
import type { Recording } from "../formats/recording.ts";

/** The length to ask PRESTO for with `-numout`. */
export function seriesLength(observation: Recording, downsample = 1): number {
  return goodFftLength(Math.ceil(observation.numSamples / downsample));
}

export function requireSweepFits(observation: Recording, dm: number): void {
  const [sweep, length] = [sweepS(observation, dm), durationS(observation)];
  if (sweep < length) return;
  throw invalidArgument(
    `at DM ${dm} a pulse takes ${sweep.toPrecision(3)} s to cross the band, and the file has ${
      length.toPrecision(3)
    } s`,
    `Stay below DM ${Math.floor(dm * length / sweep)}.`,
  );
}

/** Keeps a dedispersed series, with all that follows the real data marked as padding. */
export async function keepDedispersed(
  run: Run,
  observation: Recording,
  stem: string,
  keptStem: string,
): Promise<{ file: string; infFile: string; inf: Inf }> {
  const written = await readInf(await run.files.product(`${stem}.inf`));
  const recorded = Math.round(durationS(observation) / written.sampleTimeS);
  const lastBin = written.numSamples - 1;
  const dataEnd = Math.min(recorded, realSamples(written)) - 1;
  const earlier = written.onOffPairs.filter(([on, off]) => off > on && off < dataEnd);
  const lastOn = written.onOffPairs[earlier.length]?.[0] ?? 0;
  const onOffPairs: Inf["onOffPairs"] = dataEnd < lastBin
    ? [...earlier, [lastOn, dataEnd], [lastBin, lastBin]]
    : written.onOffPairs;
  if (recorded - dataEnd > 0.01 * recorded) {
    const lostS = (recorded - dataEnd) * written.sampleTimeS;
    run.warn(`PRESTO left out the last ${lostS.toPrecision(2)} s of the observation.`);
  }
  // PRESTO loses the sign of a declination between 0 and -1 degree.
  const inf = { ...inOwnFrame(written, observation), onOffPairs, position: observation.position };
  return { ...await keepSeries(run, `${stem}.dat`, inf, keptStem), inf };
}
