import { bestBoxcar, boxcar, snrAgainstDm, sumRows } from "../../signal/pulses/burst.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { clippedMoments } from "../../signal/statistics/robust.ts";
import {
  cutWaterfall,
  rowsAtDm,
  type Waterfall,
  withoutPulses,
} from "../../signal/pulses/waterfall.ts";
import { judgeBand } from "./vet_burst_band.ts";
import { doubts, type Finding, judgeDm, passes, rejects } from "../verdicts.ts";
import type { Recording, Spectra } from "../../formats/recording.ts";
import type { Pulse } from "../detection.ts";

const BINS_PER_WIDTH = 8;
const VETTING_SUBBANDS = 64;
const DM_STEPS = 20;
/** Subtracting the zero-DM series costs a pulse about its width over its sweep. */
const SWEEP_PER_WIDTH_TO_SUBTRACT = 20;
const CONFIRMED_SHARE = 0.7;
const ARTEFACT_SHARE = 0.2;
// The noise is measured on a short window, so only a clear excess over white counts.
const EXCESS_NOISE = 1.2;

export interface RawData {
  observation: Recording;
  spectra: Spectra;
  /** Other pulses, which are left out of the data. */
  blanked: Pulse[];
}

/** Its sigma is that in the raw data. */
export interface VettedBurst extends Pulse {
  dmError: number;
  /** Where in the band it lies, if it fills only a part. */
  centreMhz?: number;
  findings: Finding[];
}

async function cutAround(
  hit: Pulse,
  raw: RawData,
  dm: number,
  subtractZeroDm: boolean,
): Promise<Waterfall> {
  const { observation, spectra } = raw;
  const samplesPerBin = Math.max(
    1,
    Math.floor(hit.widthS / BINS_PER_WIDTH / observation.sampleTimeS),
  );
  const windowS = Math.max(48 * hit.widthS, Math.min(256 * hit.widthS, 2));
  const numBins = Math.max(256, Math.round(windowS / (samplesPerBin * observation.sampleTimeS)));
  const startS = hit.timeS - numBins * samplesPerBin * observation.sampleTimeS / 2;
  const request = {
    startS,
    numBins,
    samplesPerBin,
    dm,
    numSubbands: VETTING_SUBBANDS,
    subtractZeroDm,
  };
  const waterfall = await cutWaterfall(observation, spectra.read, request);
  return withoutPulses(waterfall, observation, raw.blanked);
}

/** How much noisier than white the series is at this width, as under hum or a drifting baseline. */
function excessNoise(series: Float32Array, widthBins: number): number {
  const { sigma } = clippedMoments(boxcar(series, widthBins).filter((value) => value !== 0));
  return sigma > EXCESS_NOISE ? sigma : 1;
}

/** The DM at the centre of the peak, which is flat on top and noisy. */
function centreOfPeak(curve: { dm: number; snr: number }[]): number {
  const top = Math.max(...curve.map(({ snr }) => snr));
  const floor = top - Math.max(1, 0.1 * top);
  const weights = curve.map(({ snr }) => Math.max(0, snr - floor));
  return curve.reduce((sum, { dm }, at) => sum + dm * weights[at], 0) /
    weights.reduce((a, b) => a + b);
}

/** Measures a pulse again in the raw data, where its band and its DM can be judged. */
export async function vetBurst(
  hit: Pulse,
  raw: RawData,
  neededSnr: number,
): Promise<VettedBurst> {
  const { observation } = raw;
  const dmPerWidth = Math.max(hit.widthS, observation.sampleTimeS) / sweepS(observation, 1);
  // Subtracting would print the blanked pulses on every channel.
  const subtracts = raw.blanked.length === 0 && hit.dm > SWEEP_PER_WIDTH_TO_SUBTRACT * dmPerWidth;
  const waterfall = await cutAround(hit, raw, hit.dm, subtracts);
  const dms = Array.from(
    { length: 2 * DM_STEPS + 1 },
    (_, at) => hit.dm + 4 * dmPerWidth * (at / DM_STEPS - 1),
  );
  const curve = snrAgainstDm(waterfall, observation, hit, dms);
  // Negative DMs take part, so that an undispersed pulse centres on zero.
  const dm = Math.max(0, centreOfPeak(curve));
  const [peak] = snrAgainstDm(waterfall, observation, hit, [dm]);
  const rows = rowsAtDm(waterfall, observation, dm);
  const noise = excessNoise(sumRows(rows), peak.widthBins);
  const snr = peak.snr / noise;
  if (!(snr >= CONFIRMED_SHARE * Math.min(hit.sigma, 1.2 * neededSnr))) {
    // A step in the baseline, say: bright to a boxcar, and no pulse at all.
    const finding = (snr >= ARTEFACT_SHARE * hit.sigma ? doubts : rejects)(
      `the raw data, with their local noise, show only S/N ${Math.max(0, snr).toFixed(1)}`,
    );
    return { ...hit, sigma: snr, dmError: dmPerWidth, findings: [finding] };
  }
  const widthS = peak.widthBins * waterfall.binS;
  const timeS = waterfall.startS + (peak.firstBin + (peak.widthBins - 1) / 2) * waterfall.binS;
  const dmError = 3 * dmPerWidth / snr;
  const { findings, centreMhz } = judgeBand({ ...waterfall, rows, dm }, peak, noise);
  const measured = { dm, sigma: snr, timeS, widthS, dmError, centreMhz };
  if (subtracts) {
    const origin = passes("dispersed: it stays when the zero-DM series is subtracted");
    return { ...measured, findings: [origin, ...findings] };
  }
  const zero = await cutAround(hit, raw, 0, false);
  const sweepBins = sweepS(observation, dm) / zero.binS;
  const centre = (timeS - zero.startS) / zero.binS + sweepBins / 2;
  const atZero = bestBoxcar(
    sumRows(zero.rows),
    centre,
    peak.widthBins + sweepBins / 2,
    Math.ceil(3 * peak.widthBins + sweepBins),
  );
  return {
    ...measured,
    findings: [judgeDm("burst", measured, snr, atZero.snr / noise), ...findings],
  };
}
