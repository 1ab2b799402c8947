import { writeAtomically } from "../../files.ts";
import { dispersionDelayS } from "../../signal/dedispersion/dispersion.ts";
import { clippedMoments } from "../../signal/statistics/robust.ts";
import type { Waterfall } from "../../signal/pulses/waterfall.ts";
import { encodeNpz, type NumpyArray, readNpz } from "./npz.ts";
import { badFile, parseNumber } from "../text.ts";

const FORMAT = "a .spd file";

export interface SpdEvent {
  dm: number;
  sigma: number;
  timeS: number;
  widthS: number;
}

/** One burst and the data around it: the NumPy archive of PRESTO's make_spd. */
export interface Spd {
  dataFile: string;
  /** Empty in PRESTO's own. */
  sourceName: string;
  telescope: string;
  ra: string;
  dec: string;
  startMjd: number;
  observationS: number;
  sampleTimeS: number;
  /** rrattrap's, from 0 to 6. */
  rank: number | null;
  dm: number;
  sigma: number | null;
  /** The burst's centre at the top of the band. */
  timeS: number;
  widthS: number;
  /** The lowest and highest frequency between which a search measured `sigma`. */
  bandMhz: number[] | null;
  dedispersed: Waterfall;
  /** At DM 0, over the whole sweep. */
  swept: Waterfall;
  /** The same two, with the mean of the band taken from each spectrum. */
  dedispersedZeroDm: Waterfall;
  sweptZeroDm: Waterfall;
  events: SpdEvent[];
}

function toImage({ rows }: Waterfall): NumpyArray {
  const values = new Float16Array(rows.length * rows[0].length);
  for (const [at, row] of rows.toReversed().entries()) values.set(row, at * row.length);
  return { shape: [rows.length, rows[0].length], values };
}

function toList(values: number[]): NumpyArray {
  return { shape: [values.length], values };
}

export function writeSpd(path: string, spd: Spd): Promise<void> {
  const { dedispersed, swept, events, sampleTimeS, timeS } = spd;
  const { subbandMhz, binS, rows } = dedispersed;
  const delaysS = subbandMhz.map((mhz) => dispersionDelayS(spd.dm, mhz, subbandMhz[0]));
  const toSamples = (seconds: number): number => Math.round(seconds / sampleTimeS);
  const lengthS = rows[0].length * binS;
  // By position, as PRESTO's reader takes them.
  const texts = [
    ...[spd.dataFile, spd.telescope, spd.ra, spd.dec, spd.startMjd, spd.rank, rows.length],
    ...[toSamples(lengthS), spd.dm, spd.sigma, toSamples(timeS), lengthS],
    ...[Math.max(1, toSamples(spd.widthS)), spd.widthS, sampleTimeS, spd.observationS, timeS],
    ...[dedispersed.startS, binS, rows[0].length, subbandMhz.at(-1), subbandMhz[0]],
    ...[delaysS.at(-1), swept.startS, timeS, null],
  ];
  const dms = toList(events.map((event) => event.dm));
  const archive = encodeNpz({
    Data_dedisp_nozerodm: toImage(dedispersed),
    Data_dedisp_zerodm: toImage(spd.dedispersedZeroDm),
    Data_nozerodm: toImage(swept),
    Data_zerodm: toImage(spd.sweptZeroDm),
    delays_nozerodm: toList(delaysS),
    freqs_nozerodm: toList(subbandMhz),
    dm_arr: dms,
    dm_list: dms,
    sigma_arr: toList(events.map((event) => event.sigma)),
    width_arr: toList(events.map((event) => toSamples(event.widthS))),
    time_list: toList(events.map((event) => event.timeS)),
    text_array: texts.map((value) => String(value ?? "")),
    // Ours alone: a long sweep is binned more coarsely than the burst.
    sweep_tsamp: toList([swept.binS]),
    band_mhz: toList(spd.bandMhz ?? []),
    source_name: [spd.sourceName],
  });
  return writeAtomically(path, archive);
}

function toUnitNoise(row: Float32Array): Float32Array {
  const { mean, sigma } = clippedMoments(row);
  return row.map((value) => sigma > 0 ? (value - mean) / sigma : 0);
}

export async function readSpd(path: string): Promise<Spd> {
  const arrays = await readNpz(path, FORMAT);
  function refuse(what: string): never {
    throw badFile(path, `is a NumPy archive but not ${FORMAT}: it has no usable ${what}`);
  }
  const found = arrays.get("text_array");
  const texts = Array.isArray(found) ? found : refuse("text_array");
  const number = (at: number): number => parseNumber(texts[at]) ?? refuse(`text_array[${at}]`);
  const positive = (at: number): number =>
    number(at) > 0 ? number(at) : refuse(`text_array[${at}]`);
  function list(name: string): number[] {
    const array = arrays.get(name);
    return !array || Array.isArray(array) ? [] : Array.from(array.values);
  }
  const [ownSweepBinS] = list("sweep_tsamp");
  function waterfall(name: string, startS: number, binS: number, dm: number): Waterfall {
    const array = arrays.get(name);
    if (!array || Array.isArray(array) || array.shape.length !== 2 || array.shape.includes(0)) {
      refuse(name);
    }
    const [numRows, numBins] = array.shape;
    const values = Float32Array.from(array.values, (value) => Number.isFinite(value) ? value : 0);
    const rows = Array.from(
      { length: numRows },
      (_, at) => values.subarray(at * numBins, (at + 1) * numBins),
    ).reverse();
    const stepMhz = (positive(21) - positive(20)) / Math.max(1, numRows - 1);
    const listedMhz = list("freqs_nozerodm").filter((mhz) => mhz > 0 && mhz < Infinity);
    const subbandMhz = listedMhz.length === numRows
      ? listedMhz.sort((a, b) => b - a)
      : rows.map((_, at) => number(21) - at * stepMhz);
    // PRESTO's own are not in units of the noise.
    return { rows: ownSweepBinS ? rows : rows.map(toUnitNoise), subbandMhz, startS, binS, dm };
  }
  const [dm, binS, sampleTimeS] = [number(8), positive(18), positive(14)];
  const sweepBinS = ownSweepBinS > 0 && ownSweepBinS < Infinity ? ownSweepBinS : binS;
  const [sigmas, timesS, widths] = ["sigma_arr", "time_list", "width_arr"].map(list);
  const events = list("dm_arr").map((dm, at) => (
    { dm, sigma: sigmas[at], timeS: timesS[at], widthS: widths[at] * sampleTimeS }
  ));
  const [names, bandMhz] = [arrays.get("source_name"), list("band_mhz")];
  return {
    dataFile: texts[0],
    sourceName: Array.isArray(names) ? names.join() : "",
    telescope: texts[1],
    ra: texts[2],
    dec: texts[3],
    startMjd: number(4),
    observationS: number(15),
    sampleTimeS,
    rank: parseNumber(texts[5]),
    dm,
    sigma: parseNumber(texts[9]),
    timeS: number(16),
    widthS: positive(13),
    bandMhz: bandMhz.length === 2 && bandMhz[0] < bandMhz[1] ? bandMhz : null,
    dedispersed: waterfall("Data_dedisp_nozerodm", number(17), binS, dm),
    dedispersedZeroDm: waterfall("Data_dedisp_zerodm", number(17), binS, dm),
    swept: waterfall("Data_nozerodm", number(23), sweepBinS, 0),
    sweptZeroDm: waterfall("Data_zerodm", number(23), sweepBinS, 0),
    events: events.filter((event) => Object.values(event).every(Number.isFinite)),
  };
}
