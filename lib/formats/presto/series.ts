import { readAt } from "../../files.ts";
import { epochOf } from "../../observation/epoch.ts";
import { packedSpectra } from "../raw/samples.ts";
import type { Recording, Spectra } from "../recording.ts";
import { badFile } from "../text.ts";
import { type Inf, realSamples } from "./inf.ts";
import { highChannelMhz } from "./rising_band.ts";

const PROBE_COUNT = 16;
const PROBE_VALUES = 1024;

/** Samples of a .dat, or the interleaved real and imaginary parts of an .fft. */
export async function readFloats(
  path: string,
  first: number,
  count: number,
): Promise<Float32Array> {
  using file = await Deno.open(path);
  const bytes = await readAt(file, 4 * first, 4 * count);
  return new Float32Array(bytes.buffer, 0, Math.floor(bytes.length / 4));
}

export async function readPowers(
  path: string,
  firstBin: number,
  count: number,
): Promise<Float32Array> {
  const parts = await readFloats(path, 2 * firstBin, 2 * count);
  return new Float32Array(parts.length >> 1).map((_, at) =>
    parts[2 * at] ** 2 + parts[2 * at + 1] ** 2
  );
}

/** Why a series or spectrum holds no real data, judged from pieces all along it; null if it does. */
export async function findSeriesFault(path: string): Promise<string | null> {
  const total = Math.floor((await Deno.stat(path)).size / 4);
  const stride = Math.max(PROBE_VALUES, Math.ceil(total / PROBE_COUNT));
  const starts = Array.from({ length: Math.ceil(total / stride) }, (_, at) => at * stride);
  const probes = await Promise.all(starts.map((first) => readFloats(path, first, PROBE_VALUES)));
  const always = (holds: (value: number) => boolean): boolean =>
    probes.every((values) => values.every(holds));
  if (!always(Number.isFinite)) return "holds values that are not numbers";
  return always((value) => value === probes[0][0]) ? "holds one constant value" : null;
}

/** prepfold reads a series in blocks of this many samples. */
export const SERIES_BLOCK_SAMPLES = 1024;

export async function openSeriesSamples(path: string): Promise<Spectra> {
  const file = await Deno.open(path);
  async function read(firstSample: number, count: number): Promise<Float32Array> {
    const values = await readFloats(path, firstSample, count);
    if (values.length < count) throw badFile(path, "ends before the samples that were asked for");
    // One NaN would spread through every sum and FFT that follows.
    if (!values.every(Number.isFinite)) throw badFile(path, "holds values that are not numbers");
    return values;
  }
  const packed = packedSpectra({ file, path, offset: 0 }, 1, 32);
  return { read, packed, [Symbol.dispose]: () => file.close() };
}

/** The .dat at `path`, as its .inf describes it. */
export function seriesRecording(path: string, inf: Inf): Recording {
  const { telescope, position, sampleTimeS, radio } = inf;
  return {
    ...{ telescope, position, sampleTimeS, inf, files: [path], beam: null },
    format: "PRESTO time series",
    sourceName: inf.object,
    instrument: /^(unset|unknown)?$/i.test(inf.instrument) ? undefined : inf.instrument,
    start: epochOf(inf.epochMjd),
    frame: inf.isBarycentred ? "barycentric" : "topocentric",
    topChannelMhz: radio ? highChannelMhz(radio) : 0,
    channelWidthMhz: radio?.channelWidthMhz ?? 0,
    numSamples: realSamples(inf),
    dedispersedDm: radio?.dm ?? 0,
    summedChannels: radio?.numChannels ?? 1,
    ...{ numChannels: 1, numPolarisations: 1, bitsPerSample: 32, losslessBits: 32 },
    ...{ isAscending: false, blockSamples: SERIES_BLOCK_SAMPLES, prestoFaults: [] },
    warnings: inf.warning ? [inf.warning] : [],
    open: () => openSeriesSamples(path),
  };
}
