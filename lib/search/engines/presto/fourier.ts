/** The periodic search of one series: its commands, and the hits that they leave. */
import { join } from "path";
import { type AccelPeak, readAccelPeaks } from "../../../formats/presto/accel.ts";
import { durationS } from "../../../observation/observation.ts";
import { readText } from "../../../formats/text.ts";
import { accelSuffix } from "../../../presto/accel.ts";
import { stemForRednoise } from "../../../presto/names.ts";
import { productError, type Workspace } from "../../../runs/workspace.ts";
import type { Command } from "../../../sandbox/batch.ts";
import { logChanceOfPower } from "../../../signal/statistics/significance.ts";
import { segmentShape, type SeriesShape } from "./layout.ts";
import type { PeriodicHit } from "../../../candidates/detection.ts";
import {
  type FourierPass,
  type FourierSettings,
  toFourierHit,
} from "../../methods/fourier/settings.ts";

const MAX_CHANCE = 1e-6;
// accelsearch leaves out the last step of its range, of up to this many bins.
const STEP_BINS = 5120;
// Within this distance accelsearch, too, keeps one peak only.
const NEIGHBOUR_BINS = 15;
/** Far enough behind that the noise of another DM trial does not put an echo first. */
const ECHO_SHARE = 0.95;
const SMALL_SERIES_SAMPLES = 2 ** 17;
const MAX_LOG_BYTES = 16 * 2 ** 20;
export const BANDS_FILE = "zapped.txt";

export interface FourierSetup {
  periodic: FourierSettings;
  series: SeriesShape;
  /** False where the series cannot go to realfft as it is. */
  isFftReady: boolean;
  isZapping: boolean;
  keepsSpectra: boolean;
  /** Runs python/series.py. */
  editor: string[];
  env: Record<string, string>;
  threads: number;
}

/** One whitened spectrum, and the passes that search it. */
interface Spectrum {
  stem: string;
  shape: SeriesShape;
  segment: number;
  isCut: boolean;
  passes: number[];
}

function spectraOf(stem: string, setup: FourierSetup): Spectrum[] {
  const { periodic: { passes }, series, isFftReady } = setup;
  const suffix = ({ zmax, wmax }: FourierPass): string => accelSuffix(zmax, wmax);
  const groups: number[][] = [];
  for (const [index, pass] of passes.entries()) {
    // Passes share a spectrum unless their tables would have one name.
    const shares = (other: number): boolean =>
      passes[other].numSegments === pass.numSegments && suffix(passes[other]) !== suffix(pass);
    const group = groups.find((members) => members.every(shares));
    if (group) group.push(index);
    else groups.push([index]);
  }
  const whole = isFftReady && stem === stemForRednoise(stem) &&
    groups.find(([first]) => passes[first].numSegments === 1);
  return groups.flatMap((group): Spectrum[] => {
    const { numSegments } = passes[group[0]];
    return Array.from({ length: numSegments }, (_, segment) => ({
      stem: group === whole ? stem : stemForRednoise(`${stem}_p${group[0]}s${segment}`),
      shape: segmentShape(series, numSegments),
      segment,
      isCut: group !== whole,
      passes: group,
    }));
  });
}

function accelsearch(spectrum: Spectrum, index: number, setup: FourierSetup): Command {
  const { minHz, maxHz, passes } = setup.periodic;
  const { zmax, wmax, numHarmonics } = passes[index];
  const binHz = 1 / durationS(spectrum.shape);
  // The range applies to the highest harmonic of a sum, so it spans all that a fundamental needs.
  const lowHz = Math.min(Math.max(minHz, 1.01 * binHz), 0.25 / spectrum.shape.sampleTimeS);
  const highHz = maxHz * numHarmonics + STEP_BINS * binHz;
  // It sums bins of its plane that it never wrote; in a small plane they are not zero by luck.
  const zeroed = spectrum.shape.numSamples < SMALL_SERIES_SAMPLES;
  // Only a jerk search has loops long enough to repay threads, and they must sleep while they wait.
  const isThreaded = setup.threads > 1 && wmax > 0;
  return {
    argv: [
      ...["accelsearch", "-zmax", String(zmax), ...wmax > 0 ? ["-wmax", String(wmax)] : []],
      ...["-numharm", String(numHarmonics), "-flo", String(lowHz), "-fhi", String(highHz)],
      ...isThreaded ? ["-ncpus", String(setup.threads)] : [],
      `${spectrum.stem}_red.fft`,
    ],
    log: `${spectrum.stem}.pass${index}.log`,
    env: { ...setup.env, OMP_WAIT_POLICY: "passive", ...zeroed && { MALLOC_PERTURB_: "255" } },
  };
}

/** `velocityLog` is the output of the prepsubband call that made the series, if one did. */
export function fourierCommands(
  source: string,
  velocityLog: string,
  setup: FourierSetup,
): Command[] {
  return spectraOf(source, setup).flatMap((spectrum) => {
    const { stem, shape, segment, isCut } = spectrum;
    const [log, white] = [`${stem}.log`, `${stem}_red.fft`];
    const stretch = [segment * shape.realSamples, shape.realSamples, shape.numSamples].map(String);
    const zap = [...setup.editor, "zap", white, BANDS_FILE, String(durationS(shape)), velocityLog];
    const commands: Command[] = [
      ...isCut ? [{ argv: [...setup.editor, "cut", source, stem, ...stretch], log }] : [],
      {
        argv: ["realfft", `${stem}.dat`],
        log,
        env: setup.env,
        cleanup: isCut ? [`${stem}.dat`] : [],
      },
      { argv: ["rednoise", `${stem}.fft`], log, cleanup: [`${stem}.fft`] },
      ...setup.isZapping ? [{ argv: zap, log }] : [],
      ...spectrum.passes.map((index) => accelsearch(spectrum, index, setup)),
    ];
    if (!setup.keepsSpectra) commands[commands.length - 1].cleanup = [white];
    return commands;
  });
}

/** accelsearch gives means over the padded length; a hit holds at the middle of the real data. */
function spinOf(
  { r, z, w }: AccelPeak,
  shape: SeriesShape,
): Pick<PeriodicHit, `frequency${string}` & keyof PeriodicHit> {
  const lengthS = durationS(shape);
  const shift = (shape.realSamples / shape.numSamples - 1) / 2;
  return {
    frequencyHz: (r - w / 24 + z * shift + w * shift ** 2 / 2) / lengthS,
    frequencyDerivativeHzS: (z + w * shift) / lengthS ** 2,
    frequencySecondDerivativeHzS2: w / lengthS ** 3,
  };
}

async function readPass(
  files: Workspace,
  stem: string,
  index: number,
  { zmax, wmax }: FourierPass,
): Promise<AccelPeak[]> {
  const log = await readText(await files.product(`${stem}.pass${index}.log`), MAX_LOG_BYTES);
  if (!log.includes("Timing summary")) throw productError("accelsearch did not finish its search");
  // Not the final table, from which a birdie or red noise removes any pulsar at a ratio to it.
  const name = `${stem}_red${accelSuffix(zmax, wmax)}.txtcand`;
  return await readAccelPeaks(await files.product(name, { mayBeEmpty: true }));
}

/** The most significant peak of each neighbourhood. */
function strongestPeaks(peaks: AccelPeak[]): AccelPeak[] {
  const byCell = new Map<number, AccelPeak>();
  for (const peak of peaks.sort((a, b) => b.sigma - a.sigma || b.summedPower - a.summedPower)) {
    const cell = Math.floor(peak.r / NEIGHBOUR_BINS);
    const isNear = (step: number): boolean =>
      Math.abs((byCell.get(cell + step)?.r ?? Infinity) - peak.r) < NEIGHBOUR_BINS;
    if (![-1, 0, 1].some(isNear)) byCell.set(cell, peak);
  }
  return [...byCell.values()];
}

function sharesHarmonic(weak: PeriodicHit, strong: PeriodicHit, binHz: number): boolean {
  for (let own = 1; own <= weak.numHarmonics; own++) {
    const its = Math.round(own * weak.frequencyHz / strong.frequencyHz);
    const apartHz = Math.abs(own * weak.frequencyHz - its * strong.frequencyHz);
    if (its >= 1 && its <= strong.numHarmonics && apartHz < binHz) return true;
  }
  return false;
}

/**
 * A hit's chance allows for the error of the noise level, which costs a sum of few harmonics most. So
 * a bright signal would lose to the sums that only contain it. `hits` are in accelsearch's own order.
 */
export function keepEchoesBehind(hits: PeriodicHit[], binHz: number): PeriodicHit[] {
  const sources: PeriodicHit[] = [];
  return hits.map((hit) => {
    const source = sources.find((strong) => sharesHarmonic(hit, strong, binHz));
    if (!source) sources.push(hit);
    return {
      ...hit,
      logChance: Math.max(hit.logChance, ECHO_SHARE * (source?.logChance ?? -Infinity)),
    };
  });
}

/** Throws a coded error if a search left no whole result. */
export async function readPeriodicHits(
  files: Workspace,
  { folder, stem, dm }: { folder: string; stem: string; dm: number },
  setup: FourierSetup,
): Promise<PeriodicHit[]> {
  const { minHz, maxHz, passes } = setup.periodic;
  const hits: PeriodicHit[] = [];
  for (const { stem: name, shape, segment, passes: indices } of spectraOf(stem, setup)) {
    const counts = (peak: AccelPeak): boolean => {
      const { frequencyHz } = spinOf(peak, shape);
      return frequencyHz >= minHz && frequencyHz <= maxHz &&
        logChanceOfPower(peak.summedPower, peak.numHarmonics) <= Math.log(MAX_CHANCE);
    };
    for (const pass of indices) {
      const peaks = await readPass(files, join(folder, name), pass, passes[pass]);
      const own = strongestPeaks(peaks.filter(counts)).map((peak) => {
        const [{ numHarmonics, summedPower: power }, spin] = [peak, spinOf(peak, shape)];
        // rednoise divides by a running median, over few bins at low frequencies.
        const levelBins = spin.frequencyHz < 6 ? 4 * Math.log(peak.r + 4) : 70;
        const where = { dm, segment, levelBins };
        return toFourierHit({ ...spin, numHarmonics, power }, passes[pass], where);
      });
      hits.push(...keepEchoesBehind(own, 1 / durationS(shape)));
    }
  }
  return hits;
}
