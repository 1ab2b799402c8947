import {
  type Band,
  channelDelayS,
  channelMhz,
  dispersionDelayS,
  type SampledBand,
} from "../dedispersion/dispersion.ts";
import { clippedMoments } from "../statistics/robust.ts";

const BLOCK_VALUES = 2 ** 17;

export interface WaterfallRequest {
  /** The first bin's time at the top of the band; it may lie before the file. */
  startS: number;
  numBins: number;
  samplesPerBin: number;
  dm: number;
  /** At most; it need not divide the channels. */
  numSubbands: number;
  /** Counted from the top. */
  maskedChannels?: ReadonlySet<number>;
  /** Removes undispersed interference, and with it any pulse that is not far narrower than its sweep. */
  subtractZeroDm?: boolean;
}

/** Dedispersed intensity in units of the noise; 0 where data are masked or lie outside the file. */
export interface Waterfall {
  /** One per subband, from the top. */
  rows: Float32Array[];
  subbandMhz: number[];
  /** The time of the first bin's centre. */
  startS: number;
  binS: number;
  dm: number;
}

export type ReadSpectra = (firstSample: number, count: number) => Promise<Float32Array>;

function subtractMeans(spectra: Float32Array, numChannels: number, live: number[]): void {
  for (let start = 0; start < spectra.length; start += numChannels) {
    let sum = 0;
    for (const channel of live) sum += spectra[start + channel];
    for (const channel of live) spectra[start + channel] -= sum / live.length;
  }
}

function addSpectrum(sums: Float32Array, spectra: Float32Array, start: number): void {
  for (let channel = 0; channel < sums.length; channel++) sums[channel] += spectra[start + channel];
}

/** Adds the bins from `first` up to `end` in units of their noise. False if they have none. */
function addNormalised(sum: Float32Array, row: Float32Array, first: number, end: number): boolean {
  const { mean, sigma } = clippedMoments(row.subarray(first, Math.max(first, end)));
  if (!(sigma > 1e-6 * Math.abs(mean))) return false;
  for (let bin = first; bin < Math.min(end, row.length); bin++) {
    sum[bin] += (row[bin] - mean) / sigma;
  }
  return true;
}

/** Reads only the stretch that the window and its sweep cover, a block at a time. */
export async function cutWaterfall(
  grid: SampledBand,
  read: ReadSpectra,
  request: WaterfallRequest,
): Promise<Waterfall> {
  const { numChannels, sampleTimeS, numSamples } = grid;
  const { numBins, samplesPerBin, dm, maskedChannels } = request;
  const startSample = Math.round(request.startS / sampleTimeS);
  const channels = Array.from({ length: numChannels }, (_, channel) => channel);
  const live = channels.filter((channel) => !maskedChannels?.has(channel));
  const starts = channels.map((channel) =>
    startSample + Math.round(channelDelayS(grid, channel, dm) / sampleTimeS)
  );
  const binned = channels.map(() => new Float32Array(numBins));
  // Whole spectra are added up, and a channel's sum is taken out when one of its bins ends.
  const sums = new Float32Array(numChannels);
  const endingAt = Array.from({ length: samplesPerBin }, (): number[] => []);
  for (const channel of live) {
    endingAt[(starts[channel] - startSample) % samplesPerBin].push(channel);
  }
  const end = Math.min(numSamples, starts[numChannels - 1] + numBins * samplesPerBin);
  const blockSamples = Math.ceil(BLOCK_VALUES / numChannels);
  for (let first = Math.max(0, startSample); first < end; first += blockSamples) {
    const count = Math.min(blockSamples, end - first);
    const spectra = await read(first, count);
    if (request.subtractZeroDm) subtractMeans(spectra, numChannels, live);
    for (let at = 0, next = first + 1; at < count; at++, next++) {
      addSpectrum(sums, spectra, at * numChannels);
      for (const channel of endingAt[(next - startSample) % samplesPerBin]) {
        const bin = (next - starts[channel]) / samplesPerBin - 1;
        if (bin >= 0 && bin < numBins) binned[channel][bin] = sums[channel];
        sums[channel] = 0;
      }
    }
  }
  const numSubbands = Math.min(request.numSubbands, numChannels);
  const members = Map.groupBy(
    channels,
    (channel) => Math.floor(channel * numSubbands / numChannels),
  );
  const rows = [...members.values()].map((subband) => {
    const sum = new Float32Array(numBins);
    let used = 0;
    for (const channel of subband) {
      const first = Math.max(0, Math.ceil(-starts[channel] / samplesPerBin));
      const end = Math.floor((numSamples - starts[channel]) / samplesPerBin);
      if (addNormalised(sum, binned[channel], first, end)) used++;
    }
    return sum.map((value) => value / Math.sqrt(Math.max(1, used)));
  });
  return {
    rows,
    subbandMhz: [...members.values()].map((subband) =>
      channelMhz(grid, subband[0] + (subband.length - 1) / 2)
    ),
    startS: (startSample + (samplesPerBin - 1) / 2) * sampleTimeS,
    binS: samplesPerBin * sampleTimeS,
    dm,
  };
}

/** The rows as they would lie at another DM, to the nearest bin. */
export function rowsAtDm(
  waterfall: Waterfall,
  band: Pick<Band, "topChannelMhz">,
  dm: number,
): Float32Array[] {
  return waterfall.rows.map((row, subband) => {
    const delayS = dispersionDelayS(
      dm - waterfall.dm,
      waterfall.subbandMhz[subband],
      band.topChannelMhz,
    );
    const shift = Math.max(-row.length, Math.min(row.length, Math.round(delayS / waterfall.binS)));
    const shifted = new Float32Array(row.length);
    shifted.set(
      row.subarray(Math.max(0, shift), row.length + Math.min(0, shift)),
      Math.max(0, -shift),
    );
    return shifted;
  });
}
