import { basename } from "path";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import {
  cutWaterfall,
  type Waterfall,
  type WaterfallRequest,
} from "../../signal/pulses/waterfall.ts";
import type { Mask } from "../presto/mask.ts";
import { durationS } from "../../observation/observation.ts";
import { formatPosition } from "../../observation/sky.ts";
import { type Spd, type SpdEvent, writeSpd } from "./spd.ts";
import { mjdOf } from "../../observation/epoch.ts";
import type { Recording } from "../recording.ts";

const NUM_BINS = 256;
const NUM_SUBBANDS = 64;
const BINS_PER_WIDTH = 3;

export interface BurstCut {
  /** The burst's centre at the top of the band. */
  timeS: number;
  dm: number;
  widthS: number;
  sigma?: number;
  bandMhz?: number[] | null;
  rank?: number;
  /** Counted from the top. */
  maskedChannels?: ReadonlySet<number>;
  /** The events of its group. */
  events?: SpdEvent[];
}

/**
 * The channels, from the top, that a mask takes at any time in a span. An interval that is masked
 * whole is passed over: a bright burst causes that itself, and nothing would be left to see.
 */
export function channelsMaskedIn(mask: Mask, fromS: number, toS: number): Set<number> {
  const [first, last] = [fromS, toS].map((s) => Math.max(0, Math.floor(s / mask.intervalS)));
  const lists = [mask.zappedChannels, ...mask.intervals.slice(first, last + 1)];
  const fromBottom = lists.flatMap((channels) => channels === "all" ? [] : [...channels]);
  return new Set(fromBottom.map((channel) => mask.numChannels - 1 - channel));
}

function withoutBandMean(waterfall: Waterfall): Waterfall {
  const live = waterfall.rows.filter((row) => row.some(Boolean));
  const means = waterfall.rows[0]
    .map((_, bin) => live.reduce((sum, row) => sum + row[bin], 0) / live.length);
  const rows = waterfall.rows.map((row) => row.map((value, bin) => value && value - means[bin]));
  return { ...waterfall, rows };
}

/** Reads only the data around that time. */
export async function cutCentredOn(
  observation: Recording,
  timeS: number,
  request: Omit<WaterfallRequest, "startS">,
): Promise<Waterfall> {
  using spectra = await observation.open();
  const startS = timeS - request.numBins / 2 * request.samplesPerBin * observation.sampleTimeS;
  return await cutWaterfall(observation, spectra.read.bind(spectra), { ...request, startS });
}

export async function cutSpd(observation: Recording, burst: BurstCut): Promise<Spd> {
  const { sampleTimeS, position } = observation;
  const { timeS, dm, maskedChannels } = burst;
  const [widthS, wholeSweepS] = [Math.max(burst.widthS, sampleTimeS), sweepS(observation, dm)];
  const samplesPerBin = Math.max(1, Math.round(widthS / BINS_PER_WIDTH / sampleTimeS));
  const near = { numBins: NUM_BINS, numSubbands: NUM_SUBBANDS, maskedChannels, samplesPerBin, dm };
  const swept = await cutCentredOn(observation, timeS + wholeSweepS / 2, {
    ...near,
    samplesPerBin: Math.max(samplesPerBin, Math.ceil(1.3 * wholeSweepS / NUM_BINS / sampleTimeS)),
    dm: 0,
  });
  return {
    dataFile: basename(observation.files[0]),
    sourceName: observation.sourceName,
    telescope: observation.telescope,
    ...formatPosition(position),
    startMjd: mjdOf(observation.start),
    observationS: durationS(observation),
    ...{ sampleTimeS, dm, timeS, widthS, swept },
    rank: burst.rank ?? null,
    sigma: burst.sigma ?? null,
    bandMhz: burst.bandMhz ?? null,
    dedispersed: await cutCentredOn(observation, timeS, near),
    dedispersedZeroDm: await cutCentredOn(observation, timeS, { ...near, subtractZeroDm: true }),
    sweptZeroDm: withoutBandMean(swept),
    events: burst.events ?? [],
  };
}

export async function writeBurstSpd(
  path: string,
  observation: Recording,
  burst: BurstCut,
): Promise<void> {
  await writeSpd(path, await cutSpd(observation, burst));
}
