// A time series has no channels to compare, so it is only scaled and mended.
import { writeAtSync } from "../../files.ts";
import { findFlatRuns, type Span } from "../../signal/interference/blank_spectra.ts";
import { sampleOf } from "../../signal/interference/cells.ts";
import { CLEAN_LEVEL, CLEAN_SIGMA } from "../../signal/interference/spectra.ts";
import { Random } from "../../signal/statistics/random.ts";
import { clippedMoments, median, robustSigma } from "../../signal/statistics/robust.ts";
import type { CopyLayout } from "./copy_file.ts";
import type { CleaningMode } from "./modes.ts";
import { type RawStretch, TileReader } from "./tiles.ts";

/** Beyond the brightest giant pulse. */
const ABSURD_SIGMAS = 1e6;
const NUM_PROBES = 2 ** 14;
/** What is mended lies at the level of about this many samples beside it. */
const LEVEL_SAMPLES = 256;
/** Three errors of that level. */
const STEP_SIGMAS = 0.25;

async function readWhole(source: RawStretch): Promise<Float32Array> {
  using reader = await TileReader.open(source);
  const series = new Float32Array(source.numSamples);
  for await (const [first, values] of reader.tiles(0, series.length)) series.set(values, first);
  return series;
}

function measure(series: Float32Array): { level: number; noise: number } {
  const probe = (values: Float32Array): number[] =>
    [...sampleOf(values, NUM_PROBES)].filter(Number.isFinite);
  const steps = probe(series.subarray(1).map((value, at) => (value - series[at]) / Math.SQRT2));
  // Counts of photons are mostly equal, and then the steps between the others give the scale.
  const noise = robustSigma(steps) || clippedMoments(steps).sigma ||
    median(steps.filter(Boolean).map(Math.abs)) || 1;
  return { level: median(probe(series)), noise };
}

/** A dropout that makes a step, which would pass for a pulse, becomes noise between its edges' levels. */
function bridge(series: Float32Array, known: Float32Array, dropouts: Span[], noise: number): void {
  const random = new Random(0, 1);
  const levelOf = (from: number, to: number): number =>
    median(known.subarray(Math.max(0, from), to).filter(Number.isFinite));
  for (const [from, to] of dropouts) {
    const edges = [levelOf(from - LEVEL_SAMPLES, from), levelOf(to, to + LEVEL_SAMPLES)];
    const [start = series[from - 1], end = start] = edges.filter(Number.isFinite);
    if ([start, end].every((edge) => Math.abs(series[from] - edge) < STEP_SIGMAS * noise)) continue;
    for (let at = from; at < to; at++) {
      series[at] = start + (end - start) * (at - from) / (to - from) + noise * random.gaussian();
    }
  }
}

/** Writes the series as floats, at the level and noise of cleaned data. Padding follows `realSamples`. */
export async function cleanSeries(
  job: { source: RawStretch; copy: CopyLayout; mode: CleaningMode; realSamples: number },
): Promise<{ numMended: number; isConstant: boolean; dropouts: Span[] }> {
  const series = await readWhole(job.source), real = series.subarray(0, job.realSamples);
  const dropouts = job.mode === "off" ? [] : findFlatRuns(real);
  const known = real.slice();
  for (const span of dropouts) known.fill(NaN, ...span);
  const { level, noise } = measure(known);
  bridge(real, known, dropouts, noise);
  const random = new Random(0);
  let [numMended, recent, lowest, highest] = [0, 0, Infinity, -Infinity];
  for (let at = 0; at < series.length; at++) {
    let sigmas = (series[at] - level) / noise;
    if (Math.abs(sigmas) < ABSURD_SIGMAS) {
      recent += Math.max(-3, Math.min(3, sigmas - recent)) / LEVEL_SAMPLES;
      if (sigmas < lowest) lowest = sigmas;
      if (sigmas > highest) highest = sigmas;
    } else {
      sigmas = recent + random.gaussian();
      numMended++;
    }
    series[at] = CLEAN_LEVEL + CLEAN_SIGMA * sigmas;
  }
  using file = await Deno.open(job.copy.path, { write: true });
  writeAtSync(file, job.copy.offset, new Uint8Array(series.buffer));
  return { numMended, isConstant: !(lowest < highest), dropouts };
}
