// A time series has no channels to compare, so it is only scaled and mended.
import { writeAtSync } from "../../files.ts";
import { sampleOf } from "../../signal/interference/cells.ts";
import { CLEAN_LEVEL, CLEAN_SIGMA } from "../../signal/interference/spectra.ts";
import { Random } from "../../signal/statistics/random.ts";
import { clippedMoments, median, robustSigma } from "../../signal/statistics/robust.ts";
import type { CopyLayout } from "./copy_file.ts";
import { type RawStretch, TileReader } from "./tiles.ts";

/** Beyond the brightest giant pulse. */
const ABSURD_SIGMAS = 1e6;
const NUM_PROBES = 2 ** 14;
/** A mended sample lies at the mean of about this many before it. */
const LEVEL_SAMPLES = 256;

async function measure(
  reader: TileReader,
  count: number,
): Promise<{ level: number; noise: number }> {
  const [levels, steps]: number[][] = [[], []];
  for await (const [, values] of reader.tiles(0, count)) {
    const most = Math.ceil(NUM_PROBES * values.length / count);
    const differences = values.subarray(1).map((value, at) => (value - values[at]) / Math.SQRT2);
    levels.push(...sampleOf(values, most).filter(Number.isFinite));
    steps.push(...sampleOf(differences, most).filter(Number.isFinite));
  }
  // Counts of photons are mostly equal, and then the steps between the others give the scale.
  const noise = robustSigma(steps) || clippedMoments(steps).sigma ||
    median(steps.filter(Boolean).map(Math.abs)) || 1;
  return { level: median(levels), noise };
}

/** Writes the series as floats, at the level and noise of cleaned data. */
export async function cleanSeries(
  { source, copy }: { source: RawStretch; copy: CopyLayout },
): Promise<{ numMended: number; isConstant: boolean }> {
  using reader = await TileReader.open(source);
  using file = await Deno.open(copy.path, { write: true });
  const { level, noise } = await measure(reader, source.numSamples);
  const random = new Random(0);
  let [numMended, recent, lowest, highest] = [0, 0, Infinity, -Infinity];
  for await (const [first, values] of reader.tiles(0, source.numSamples)) {
    for (let at = 0; at < values.length; at++) {
      let sigmas = (values[at] - level) / noise;
      if (Math.abs(sigmas) < ABSURD_SIGMAS) {
        recent += Math.max(-3, Math.min(3, sigmas - recent)) / LEVEL_SAMPLES;
        if (sigmas < lowest) lowest = sigmas;
        if (sigmas > highest) highest = sigmas;
      } else {
        sigmas = recent + random.gaussian();
        numMended++;
      }
      values[at] = CLEAN_LEVEL + CLEAN_SIGMA * sigmas;
    }
    const bytes = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
    writeAtSync(file, copy.offset + 4 * first, bytes);
  }
  return { numMended, isConstant: !(lowest < highest) };
}
