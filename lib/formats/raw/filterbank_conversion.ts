import { readAt, readHead, writeAll } from "../../files.ts";
import { readSigprocHeader } from "./sigproc_header.ts";
import { blockSpans, writeFilterbank } from "./sigproc_writer.ts";
import { type Epoch, epochAfter, mjdOf } from "../../observation/epoch.ts";
import type { Recording, Spectra } from "../recording.ts";

const COPY_BYTES = 4 * 2 ** 20;

export interface Conversion {
  observation: Recording;
  path: string;
  /** Told the share that is done. It may throw to stop the work. */
  onProgress(share: number): void;
}

export interface Span {
  first: number;
  count: number;
}

class NeedsFloats extends Error {}

function startOf({ start, sampleTimeS }: Recording, first: number): Epoch {
  return epochAfter(start, first * sampleTimeS);
}

function fitsBits(values: Float32Array, bits: number): boolean {
  const top = 2 ** bits - 1;
  for (let at = 0; at < values.length; at++) if ((values[at] & top) !== values[at]) return false;
  return true;
}

/** Sums of `factor` consecutive spectra, read in pieces so that memory does not grow with it. */
async function readSums(
  spectra: Spectra,
  numChannels: number,
  { first, count }: Span,
  factor: number,
): Promise<Float32Array> {
  if (factor === 1) return await spectra.read(first, count);
  const sums = new Float64Array(count * numChannels);
  for (const [offset, length] of blockSpans(count * factor, numChannels)) {
    const values = await spectra.read(first + offset, length);
    for (let sample = 0, from = 0; sample < length; sample++) {
      const to = Math.floor((offset + sample) / factor) * numChannels;
      for (let channel = 0; channel < numChannels; channel++) sums[to + channel] += values[from++];
    }
  }
  return new Float32Array(sums);
}

/**
 * Writes total intensity, `factor` samples summed into one, and gives the bits per sample: whole
 * numbers where they hold every value exactly, and floats otherwise.
 */
export async function writeLossless(
  { observation, path, onProgress }: Conversion,
  { first, count }: Span,
  factor = 1,
): Promise<number> {
  const header = {
    ...observation,
    start: startOf(observation, first),
    sampleTimeS: observation.sampleTimeS * factor,
    numSamples: Math.floor(count / factor),
  };
  using spectra = await observation.open();
  async function write(bitsPerSample: number): Promise<number> {
    await writeFilterbank(path, { ...header, bitsPerSample }, async (done, length) => {
      onProgress(done / header.numSamples);
      const span = { first: first + done * factor, count: length };
      const values = await readSums(spectra, header.numChannels, span, factor);
      if (bitsPerSample < 32 && !fitsBits(values, bitsPerSample)) throw new NeedsFloats();
      return values;
    });
    return bitsPerSample;
  }
  const largest = (2 ** observation.bitsPerSample - 1) * factor *
    Math.min(2, observation.numPolarisations);
  try {
    return await write(largest < 2 ** 8 ? 8 : largest < 2 ** 16 ? 16 : 32);
  } catch (error) {
    if (error instanceof NeedsFloats) return await write(32);
    throw error;
  }
}

/** The place of a number in a SIGPROC header; -1 if the key is absent. */
function valueOffset(header: Uint8Array, key: string): number {
  const marker = `${String.fromCharCode(key.length)}\0\0\0${key}`;
  const at = new TextDecoder("latin1").decode(header).lastIndexOf(marker);
  return at < 0 ? at : at + marker.length;
}

/**
 * Copies spectra of a SIGPROC file byte for byte, under its own header with the start time moved.
 * False, with nothing written, for a file that cannot be cut that way.
 */
export async function copySigprocSpan(
  { observation, path, onProgress }: Conversion,
  { first, count }: Span,
): Promise<boolean> {
  const { format, numChannels, numPolarisations, bitsPerSample } = observation;
  const spectrumBytes = numChannels * numPolarisations * bitsPerSample / 8;
  if (format !== "SIGPROC filterbank" || !Number.isInteger(spectrumBytes)) return false;
  const { lengthBytes: headerBytes } = await readSigprocHeader(observation.files[0]);
  const header = await readHead(observation.files[0], headerBytes);
  const [startAt, countAt] = [valueOffset(header, "tstart"), valueOffset(header, "nsamples")];
  if (startAt < 0) return false;
  const view = new DataView(header.buffer);
  view.setFloat64(startAt, mjdOf(startOf(observation, first)), true);
  if (countAt >= 0) view.setInt32(countAt, count < 2 ** 31 ? count : 0, true);
  using source = await Deno.open(observation.files[0]);
  using target = await Deno.create(path);
  await writeAll(target, header);
  const [offset, total] = [header.length + first * spectrumBytes, count * spectrumBytes];
  for (let done = 0; done < total; done += COPY_BYTES) {
    onProgress(done / total);
    await writeAll(target, await readAt(source, offset + done, Math.min(COPY_BYTES, total - done)));
  }
  return true;
}

const EIGHT_BIT_MEAN = 96;
const EIGHT_BIT_SIGMA = 12;

/** Each channel's mean, and the noise of the middle one among those that vary. */
function measureLevels(values: Float32Array, numChannels: number): [Float64Array, number] {
  const count = values.length / numChannels;
  const [means, variances] = [new Float64Array(numChannels), new Float64Array(numChannels)];
  values.forEach((value, at) => means[at % numChannels] += value / count);
  values.forEach((value, at) =>
    variances[at % numChannels] += (value - means[at % numChannels]) ** 2 / count
  );
  const live = variances.filter((variance) => variance > 1e-30).sort();
  return [means, Math.sqrt(live[live.length >> 1] ?? 1)];
}

/** Writes 8 bits with the bandpass taken off and one gain for all; gives the share clipped. */
export async function writeRescaled(
  { observation, path, onProgress }: Conversion,
): Promise<number> {
  const { numChannels, numSamples } = observation;
  using spectra = await observation.open();
  const probeCount = Math.min(numSamples, Math.max(64, Math.floor(2 ** 22 / numChannels)));
  const probe = await spectra.read(Math.floor((numSamples - probeCount) / 2), probeCount);
  const [means, sigma] = measureLevels(probe, numChannels);
  let clipped = 0;
  await writeFilterbank(path, { ...observation, bitsPerSample: 8 }, async (first, count) => {
    onProgress(first / numSamples);
    const values = await spectra.read(first, count);
    for (let at = 0; at < values.length; at++) {
      values[at] = EIGHT_BIT_MEAN +
        (values[at] - means[at % numChannels]) * EIGHT_BIT_SIGMA / sigma;
      if (values[at] < 0 || values[at] > 255) clipped++;
    }
    return values;
  });
  return clipped / (numSamples * numChannels);
}
