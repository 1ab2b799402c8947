import type { Pulse } from "../detection.ts";
import { strongSnr } from "../thresholds.ts";
import {
  doubts,
  type Finding,
  judgeSnr,
  LEAST_ASTROPHYSICAL_DM,
  passes,
  rejects,
  UNINFORMATIVE_DM_ERROR,
} from "../verdicts.ts";

/** Of the band. Transmitters are mostly narrower, and bursts wider. */
export const NARROW_SHARE = 1 / 8;
/** What is left of a track without some of its cells. Noise gives up to 3 or 4 in so free a fit. */
export const CLEAR_SNR = 4.5;
const NOISE_SNR = 3;
/** Over the S/N at DM 0, however bright the pulse: its best boxcar varies by a few percent. */
const LEAST_GAIN = 1.07;
/** A fit that may choose its part of the band gives noise this many more chances; by simulation. */
const BAND_FREEDOM = 300;

interface Part {
  mhz: [number, number];
  /** Of the live subbands. */
  share: number;
}

/** Every S/N is in units of the noise around the pulse. */
export interface BurstMeasures {
  dm: number;
  /** The DM whose sweep across its band is one width. */
  dmPerWidth: number;
  snr: number;
  band: Part;
  /** In the same part of the band. */
  snrAtZeroDm: number;
  /** Of the best undispersed patch, in any part of the band. */
  patchSnr: number;
  patchBand: Part;
  snrBeyondPatch: number;
  numSubbands: number;
  numBrightest: number;
  snrWithoutBrightest: number;
}

const text = (snr: number): string => Math.max(0, snr).toFixed(1);
const where = ({ mhz }: Part): string => `${mhz[0].toFixed(0)} to ${mhz[1].toFixed(0)} MHz`;

function couldHideDm(dm: number, dmPerWidth: number, snr: number): boolean {
  return Math.min(dm, 3 * dmPerWidth / snr) >= UNINFORMATIVE_DM_ERROR;
}

function judgeSweep(measures: BurstMeasures): Finding {
  const { dm, dmPerWidth, snr, snrAtZeroDm, patchSnr, patchBand, snrBeyondPatch } = measures;
  const compared = `S/N ${text(snrAtZeroDm)} at DM 0, ${text(snr)} at DM ${dm.toFixed(1)}, and ${
    text(snrBeyondPatch)
  } with the best undispersed pulse subtracted`;
  if (dm >= LEAST_ASTROPHYSICAL_DM && snrBeyondPatch >= CLEAR_SNR && snr > snrAtZeroDm) {
    // As for a fold. Subtraction alone passes a bump of red noise, whose noise it takes out too.
    const sigmas = Math.sqrt(snr ** 2 - Math.max(0, snrAtZeroDm) ** 2);
    return snr >= LEAST_GAIN * snrAtZeroDm && sigmas >= CLEAR_SNR
      ? passes(`dispersed: ${compared}`)
      : doubts(`barely dispersed: ${compared}`);
  }
  const isMatched = patchSnr >= snr || dm < LEAST_ASTROPHYSICAL_DM ||
    snrBeyondPatch < NOISE_SNR / 2;
  const patch = `S/N ${text(patchSnr)} at DM 0 in ${where(patchBand)}, against ${text(snr)} at DM ${
    dm.toFixed(1)
  }`;
  if (isMatched && patchBand.share <= NARROW_SHARE) {
    return rejects(`confined to a few channels: ${patch}`);
  }
  return isMatched && !couldHideDm(dm, dmPerWidth, snr)
    ? rejects(`as strong at zero DM: ${patch}`)
    : doubts(`its DM cannot be told from zero: ${compared}`);
}

function judgeSpread(measures: BurstMeasures): Finding {
  const { band, numSubbands, numBrightest, snrWithoutBrightest } = measures;
  const left = `S/N ${
    text(snrWithoutBrightest)
  } without the brightest ${numBrightest} of ${numSubbands} subbands`;
  if (band.share <= NARROW_SHARE) return doubts(`confined to ${where(band)}`);
  if (snrWithoutBrightest < CLEAR_SNR) return doubts(`mostly in a few channels: ${left}`);
  return passes(`spread over ${band.share < 1 ? where(band) : "the band"}: ${left}`);
}

export function judgeBurst(measures: BurstMeasures, logTrials: number): Finding[] {
  const needed = strongSnr(logTrials + (measures.band.share < 1 ? Math.log(BAND_FREEDOM) : 0));
  return [judgeSnr("S/N", measures.snr, needed), judgeSweep(measures), judgeSpread(measures)];
}

/** For a pulse that peaks where its sweep is a small part of its width: that needs no second look. */
export function judgeUnswept({ dm, widthS, sigma }: Pulse, sweepPerDmS: number): Finding | null {
  if (dm * sweepPerDmS >= widthS / 4) return null;
  const width = `its width of ${Number((1000 * widthS).toPrecision(2))} ms`;
  return couldHideDm(dm, widthS / sweepPerDmS, sigma)
    ? doubts(`its DM cannot be told from zero, given ${width}`)
    : rejects(`strongest at zero DM, as far as ${width} can tell`);
}
