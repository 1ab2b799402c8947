import type { Observation } from "../../observation/observation.ts";
import { dispersionDelayS, sweepS } from "../../signal/dedispersion/dispersion.ts";
import { flatten } from "../../signal/pulses/baseline.ts";
import type { Plane, Stretch, Track } from "../../signal/pulses/tracks.ts";
import { cutWaterfall, type ReadSpectra, type Waterfall } from "../../signal/pulses/waterfall.ts";
import { clippedMoments, meanOf, robustSigma } from "../../signal/statistics/robust.ts";
import type { Pulse } from "../detection.ts";
import { WHOLE_BAND } from "./pulse_groups.ts";

const BINS_PER_WIDTH = 6;
const BASELINE_WIDTHS = 8;
const NUM_SUBBANDS = 64;
const LEAST_BINS = 512;
/** A baseline spans 17 pieces. Longer ones leave in red noise, shorter ones eat the burst. */
const [PIECE_S, LEAST_PIECES] = [0.025, 17];
/** A measured scatter is lowered by this many of its errors, so that white noise seldom costs S/N. */
const EXCESS_ERRORS = 1;

export interface RawData {
  observation: Observation;
  read: ReadSpectra;
}

/** Long enough to show the noise at the pulse's width. */
export function windowS({ widthS }: Pulse, { sampleTimeS }: Observation): number {
  return Math.max(LEAST_BINS * sampleTimeS, 48 * widthS, Math.min(256 * widthS, 2));
}

/** The scatter of boxcar S/Ns, which is 1 unless they clearly show more. 0 stands for no data. */
export function excessNoise(snrs: ArrayLike<number>, independentShare = 1): number {
  const measured = Float32Array.from(snrs).filter((snr) => snr !== 0);
  // Bright pulses are left out first: clipping alone would keep them, if they are many.
  const limit = 4 * robustSigma(measured);
  const { sigma } = clippedMoments(measured.filter((snr) => Math.abs(snr) <= limit));
  const error = 1 / Math.sqrt(2 * independentShare * measured.length);
  return Math.max(1, sigma * (1 - EXCESS_ERRORS * error) || 1);
}

/** Without its baseline, and weighted down if it is unsteady at this width. Null if it is dead. */
function levelled(row: Float32Array, pieceBins: number, widthBins: number): Float32Array | null {
  const flat = new Float32Array(row.length);
  if (!flatten(row, flat, pieceBins)) return null;
  const boxcars = new Float32Array(Math.floor(row.length / widthBins));
  for (let bin = 0; bin < row.length; bin++) {
    if (row[bin] === 0) flat[bin] = 0;
    boxcars[Math.floor(bin / widthBins)] += flat[bin] / Math.sqrt(widthBins);
  }
  const gain = excessNoise(boxcars) ** -2;
  for (let bin = 0; bin < row.length; bin++) flat[bin] *= gain;
  return flat;
}

function subtractPieceMeans(values: Float32Array, pieceBins: number): void {
  for (let from = 0; from < values.length; from += pieceBins) {
    const piece = values.subarray(from, from + pieceBins), mean = meanOf(piece);
    piece.set(piece.map((value) => value && value - mean));
  }
}

/** The live subbands around a hit, and the way between its bins and rows and the observation's units. */
export class Cutout implements Plane {
  readonly rows: Float32Array[] = [];
  readonly rowMhz: number[] = [];
  readonly binsPerDm: number[];
  readonly dm: number;
  readonly binS: number;
  /** Where the first bin begins. */
  readonly #startS: number;
  readonly #halfRowMhz: number;

  private constructor(
    private readonly band: Observation,
    waterfall: Waterfall,
    private readonly widthS: number,
  ) {
    const { rows, subbandMhz, startS, binS, dm } = waterfall;
    const widthBins = Math.max(1, Math.round(widthS / binS));
    const pieceBins = Math.max(
      2 * widthBins,
      Math.min(PIECE_S / binS, rows[0].length / LEAST_PIECES),
    );
    rows.forEach((row, at) => {
      const flat = levelled(row, Math.max(12, pieceBins), widthBins);
      if (flat) this.rowMhz[this.rows.push(flat) - 1] = subbandMhz[at];
    });
    this.binsPerDm = this.rowMhz.map((mhz) => dispersionDelayS(1, mhz, band.topChannelMhz) / binS);
    [this.dm, this.binS, this.#startS] = [dm, binS, startS - binS / 2];
    this.#halfRowMhz = band.numChannels * band.channelWidthMhz / rows.length / 2;
  }

  static async around(hit: Pulse, raw: RawData): Promise<Cutout> {
    const { observation } = raw, { sampleTimeS } = observation;
    const samplesPerBin = Math.max(1, Math.floor(hit.widthS / BINS_PER_WIDTH / sampleTimeS));
    const lengthS = windowS(hit, observation);
    const waterfall = await cutWaterfall(observation, raw.read, {
      startS: hit.timeS - lengthS / 2,
      numBins: Math.round(lengthS / sampleTimeS / samplesPerBin),
      samplesPerBin,
      dm: hit.dm,
      numSubbands: NUM_SUBBANDS,
    });
    return new Cutout(observation, waterfall, hit.widthS);
  }

  /** Whether its bins and DM suit a pulse nearly as well as those of a cut around that would. */
  resolves({ dm, widthS }: Pulse): boolean {
    const smearS = Math.abs(sweepS(this.band, dm - this.dm)) / this.rows.length;
    const finestS = Math.max(this.band.sampleTimeS, 2 * widthS / BINS_PER_WIDTH);
    return this.binS <= finestS && smearS <= widthS / BINS_PER_WIDTH;
  }

  /** The lowest and highest frequency. */
  bandMhzOf({ first, end }: Stretch): [number, number] {
    return [this.rowMhz[end - 1] - this.#halfRowMhz, this.rowMhz[first] + this.#halfRowMhz];
  }

  #partOf(rows: Stretch): [number, number] {
    const [to, from] = this.bandMhzOf(rows)
      .map((mhz) => dispersionDelayS(1, mhz, this.band.topChannelMhz) / sweepS(this.band, 1));
    return [from, to];
  }

  pulseOf(track: Track): Pulse {
    const { dm, startBin, widthBins, snr } = track;
    const timeS = this.#startS + (startBin + widthBins / 2) * this.binS;
    const part = track.end - track.first < this.rows.length ? this.#partOf(track) : undefined;
    return { dm, timeS, widthS: widthBins * this.binS, sigma: snr, part };
  }

  /** In every row that the pulse's part of the band touches, or in all if none is live. */
  trackOf({ dm, timeS, widthS, sigma, part: [from, to] = WHOLE_BAND }: Pulse): Track {
    const isInside = this.rows.map((_, first) => this.#partOf({ first, end: first + 1 }))
      .map(([top, bottom]) => bottom > from && top < to);
    const [first, end] = [Math.max(0, isInside.indexOf(true)), isInside.lastIndexOf(true) + 1];
    const widthBins = Math.max(1, Math.round(widthS / this.binS));
    const startBin = Math.round((timeS - this.#startS) / this.binS - widthBins / 2);
    return { first, end: end || this.rows.length, dm, startBin, widthBins, snr: sigma };
  }

  /**
   * Sets another pulse to 0, with its wings and one more row on each side. One that is far wider than
   * the hit is only a baseline to that, and is levelled.
   */
  blank(pulse: Pulse): void {
    const isBaseline = pulse.widthS >= BASELINE_WIDTHS * this.widthS;
    const pieceBins = Math.ceil(BASELINE_WIDTHS * this.widthS / this.binS);
    const { first, end } = this.trackOf(pulse);
    const centre = (pulse.timeS - this.#startS) / this.binS;
    for (let row = Math.max(0, first - 1); row < Math.min(this.rows.length, end + 1); row++) {
      const edges = this.#partOf({ first: row, end: row + 1 })
        .map((share) => centre + share * sweepS(this.band, pulse.dm - this.dm) / this.binS);
      const from = Math.floor(Math.min(...edges) - pulse.widthS / this.binS);
      const to = Math.ceil(Math.max(...edges) + pulse.widthS / this.binS);
      const cells = this.rows[row].subarray(Math.max(0, from), Math.max(0, to));
      if (isBaseline) subtractPieceMeans(cells, pieceBins);
      else cells.fill(0);
    }
  }
}
