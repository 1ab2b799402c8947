import type { Par } from "../../formats/timing/par.ts";
import { turnsSince } from "../../formats/timing/polycos.ts";
import { durationS, type Observation, observationSchema } from "../../observation/observation.ts";
import { makePolycos } from "../../presto/fold_ephemeris.ts";
import type { DataInput } from "../../presto/raw_data.ts";
import type { Run } from "../../runs/run.ts";
import { cleanRecording } from "../../search/cleaning/clean.ts";
import type { CleaningMode } from "../../search/cleaning/modes.ts";
import type { Pool } from "../../search/workers/pool.ts";
import { channelDelayS } from "../../signal/dedispersion/dispersion.ts";
import type { FoldCube } from "../../signal/folding/fold_cube.ts";
import { harmonicNoise } from "../../signal/folding/fold_noise.ts";
import { FoldSums } from "../../signal/folding/fold_sums.ts";
import { type FoldSpec, foldSubbandWidth } from "../../signal/folding/folder.ts";
import { addShifted, type Harmonics } from "../../signal/folding/profile_harmonics.ts";

// Over a thirtieth of an orbit a cubic follows the phase to a thousandth of a turn.
const [LONGEST_SEGMENT_S, SEGMENTS_PER_ORBIT] = [600, 30];
const [USUAL_SEGMENTS, LEAST_TURNS] = [8, 4];
// Folds in memory at once.
const SEGMENTS_PER_PASS = 16;

/** A stretch of time in one half of the band, folded so that phase 0 is the ephemeris's. */
export interface Piece {
  harmonics: Harmonics;
  /** The variance of each harmonic. */
  noise: number[];
  /** From the start of the observation, at the top of the band. */
  midS: number;
  segment: number;
  isUpper: boolean;
  /** The mean delay of its channels at a DM of 1. */
  delayPerDmS: number;
}

export interface FoldedObservation {
  name: string;
  observation: Observation;
  pieces: Piece[];
  /** The ephemeris's phase, at seconds from the start. */
  turnsAt(timeS: number): number;
}

/** A sample stands for its middle, as it does in PRESTO and DSPSR. */
function specOf(
  { sampleTimeS }: Observation,
  turnsAt: (timeS: number) => number,
  spec: Pick<FoldSpec, "dm" | "numBins" | "firstSample" | "numSamples">,
): FoldSpec {
  const [startS, stepS] = [
    (spec.firstSample + 0.5) * sampleTimeS,
    spec.numSamples * sampleTimeS / 3,
  ];
  const [a, b, c, d] = [0, 1, 2, 3].map((step) => turnsAt(startS + step * stepS));
  const [first, second, third] = [b - a, c - 2 * b + a, d - 3 * c + 3 * b - a];
  return {
    ...spec,
    frequencyHz: (first - second / 2 + third / 3) / stepS,
    frequencyDerivativeHzS: (second - third) / stepS ** 2,
    frequencySecondDerivativeHzS2: third / stepS ** 3,
  };
}

function piecesOf(
  folded: Omit<FoldedObservation, "pieces">,
  spec: FoldSpec,
  cube: FoldCube,
  segment: number,
): Piece[] {
  const { observation, observation: { numChannels, sampleTimeS }, turnsAt } = folded;
  const sums = new FoldSums(cube);
  const [subbands, noise] = [sums.bySubband(spec), harmonicNoise(sums, spec)];
  const startS = (spec.firstSample + 0.5) * sampleTimeS;
  // A bin holds the phases from its own to that of the next.
  const laterTurns = turnsAt(startS) % 1 + 0.5 / spec.numBins;
  const width = foldSubbandWidth(numChannels);
  return [false, true].flatMap((isUpper) => {
    const chosen = [...subbands.keys()].filter((at) =>
      2 * at >= subbands.length === isUpper && sums.subbandVariances[at] > 0
    );
    if (chosen.length === 0) return [];
    const harmonics = new Float64Array(2 * sums.numHarmonics);
    let [share, delayPerDmS] = [0, 0];
    for (const at of chosen) {
      const [top, weight] = [
        (subbands.length - 1 - at) * width,
        sums.subbandVariances[at] / sums.whiteVariance,
      ];
      addShifted(harmonics, subbands[at], -laterTurns);
      share += weight;
      delayPerDmS += weight *
        channelDelayS(observation, (top + Math.min(top + width, numChannels) - 1) / 2, 1);
    }
    const midS = startS + sums.lengthS / 2;
    return {
      harmonics,
      noise: noise.map((one) => share * one),
      midS,
      segment,
      isUpper,
      delayPerDmS: delayPerDmS / share,
    };
  });
}

function countSegments(observation: Observation, { orbitalPeriodS, periodS }: Par): number {
  const lengthS = durationS(observation);
  const longestS = Math.min(LONGEST_SEGMENT_S, (orbitalPeriodS ?? Infinity) / SEGMENTS_PER_ORBIT);
  return Math.max(
    Math.ceil(lengthS / longestS),
    Math.min(USUAL_SEGMENTS, Math.floor(lengthS / periodS / LEAST_TURNS)),
  );
}

/** Cleans raw data, and folds them by the phases that tempo2 or TEMPO predicts. */
export async function foldForTiming(
  run: Run,
  pool: Pool,
  { file, observation }: DataInput,
  { par, numBins, cleaning }: { par: Par; numBins: number; cleaning: CleaningMode },
): Promise<FoldedObservation> {
  const polycos = await makePolycos(run, par, observation);
  const folded = { name: file.name, observation, turnsAt: turnsSince(polycos, observation.start) };
  const { recording } = await cleanRecording(run, observation, { mode: cleaning });
  const [source, count] = [observationSchema.parse(recording), countSegments(observation, par)];
  const numSamples = Math.floor(source.numSamples / count);
  const pieces: Piece[] = [];
  for (let first = 0; first < count; first += SEGMENTS_PER_PASS) {
    const specs = Array.from(
      { length: Math.min(SEGMENTS_PER_PASS, count - first) },
      (_, at) =>
        specOf(source, folded.turnsAt, {
          dm: par.dm!,
          numBins,
          firstSample: (first + at) * numSamples,
          numSamples,
        }),
    );
    const shares = pool.shares(specs.length).map(({ from, to }) => ({
      source,
      specs: specs.slice(from, to),
    }));
    const cubes = (await pool.all("fold", shares, () => {})).flat();
    pieces.push(...cubes.flatMap((cube, at) => piecesOf(folded, specs[at], cube, first + at)));
  }
  return { ...folded, pieces };
}
