import { fitDm } from "../../signal/pulses/dm_fit.ts";
import {
  fitBurst,
  fitPatch,
  fitUnswept,
  refit,
  snrBeyond,
  snrIn,
} from "../../signal/pulses/track_fit.ts";
import { jointSnr, pivotOf, spanOf, type Track, TrackFinder } from "../../signal/pulses/tracks.ts";
import type { Pulse } from "../detection.ts";
import { doubts, type Finding, verdictOf } from "../verdicts.ts";
import { Cutout, excessNoise, type RawData } from "./cutout.ts";
import { type BurstMeasures, CLEAR_SNR, judgeBurst, NARROW_SHARE } from "./judge_burst.ts";

const [MOST_PATCHES, MOST_CUTS] = [3, 3];
/** By how much the square of a S/N must rise for a fit with more freedom to be the better one. */
const LEAST_GAIN = 16;
const MOST_SWEEP_WIDTHS = 8;

export interface MeasuredBurst {
  /** Its sigma is the S/N in the data. */
  pulse: Pulse;
  dmError?: number;
  bandMhz?: [number, number];
  findings: Finding[];
  /** The undispersed pulses that were found on its way, and left out. */
  patches: Pulse[];
}

interface Fit {
  track: Track;
  patch: Track;
  noise: number;
  measures: BurstMeasures;
  findings: Finding[];
}

/** How much noisier than white the track's own series is, as under hum or a drifting baseline. */
function noiseAlong(finder: TrackFinder, track: Track): number {
  const { first, end, dm, widthBins } = track, { plane } = finder;
  const from = Math.round((plane.dm - dm) * pivotOf(plane, track));
  const sums = finder.sumsAlong(track, dm, from, plane.rows[0].length + 1);
  const step = Math.ceil(widthBins / 2), scale = Math.sqrt(widthBins * (end - first));
  const snrs: number[] = [];
  for (let at = 0; at + widthBins < sums.length; at += step) {
    const isOwn = Math.abs(from + at - track.startBin) < 2 * widthBins;
    if (!isOwn) snrs.push((sums[at + widthBins] - sums[at]) / scale);
  }
  return excessNoise(snrs, step / widthBins);
}

function assess(cutout: Cutout, finder: TrackFinder, track: Track, logTrials: number): Fit {
  const [noise, patch] = [noiseAlong(finder, track), fitPatch(finder, track)];
  const snrs = finder.rowSnrs(track).slice(track.first, track.end).sort((a, b) => b - a);
  const shareOf = ({ first, end }: Track): number => (end - first) / cutout.rows.length;
  const numBrightest = Math.ceil(NARROW_SHARE * snrs.length);
  const measures = {
    dm: track.dm,
    dmPerWidth: track.widthBins / spanOf(cutout, track),
    snr: track.snr / noise,
    band: { mhz: cutout.bandMhzOf(track), share: shareOf(track) },
    patchBand: { mhz: cutout.bandMhzOf(patch), share: shareOf(patch) },
    patchSnr: patch.snr / noise,
    snrAtZeroDm: fitUnswept(finder, track).snr / noise,
    snrBeyondPatch: snrBeyond(finder, track, patch) / noise,
    numSubbands: snrs.length,
    numBrightest,
    snrWithoutBrightest: jointSnr(snrs.slice(numBrightest)) / noise,
  };
  return { track, patch, noise, measures, findings: judgeBurst(measures, logTrials) };
}

const isStrong = ({ findings }: Fit): boolean => verdictOf(findings) === "strong";

/** In the whole band or in its best stretch. A scintle may look narrow where the whole is a burst. */
function fitOnce(cutout: Cutout, finder: TrackFinder, hit: Pulse, logTrials: number): Fit {
  const numRows = cutout.rows.length;
  const part = fitBurst(finder, cutout.trackOf(hit), Math.ceil(NARROW_SHARE * numRows));
  const all = { ...part, first: 0, end: numRows };
  const reach = Math.min(MOST_SWEEP_WIDTHS, spanOf(cutout, all) / spanOf(cutout, part));
  const whole = refit(finder, all, reach);
  const isPartial = part.snr ** 2 - whole.snr ** 2 > LEAST_GAIN;
  const likelier = assess(cutout, finder, isPartial ? part : whole, logTrials);
  if (isStrong(likelier) || !isPartial) return likelier;
  const other = assess(cutout, finder, whole, logTrials);
  return isStrong(other) ? other : likelier;
}

/** Whether a patch fits its own rows clearly better than the track does: then it is interference. */
function isOutshone(finder: TrackFinder, { track, patch, noise }: Fit): boolean {
  const own = Math.max(0, snrIn(finder, track, patch));
  return patch.snr ** 2 - own ** 2 > Math.max(LEAST_GAIN * noise ** 2, 0.1 * own ** 2);
}

function resultOf(cutout: Cutout, fit: Fit, logTrials: number): Omit<MeasuredBurst, "patches"> {
  const { track, noise, measures, findings } = fit;
  const [pulse, bandMhz] = [{ ...cutout.pulseOf(track), sigma: measures.snr }, measures.band.mhz];
  if (verdictOf(findings) === "interference" || track.end - track.first < 2) {
    return { pulse, bandMhz, findings };
  }
  const { dm, dmError } = fitDm(cutout, track, cutout.rowMhz, noise);
  const timeS = pulse.timeS - (dm - track.dm) * pivotOf(cutout, track) * cutout.binS;
  const refined = judgeBurst({ ...measures, dm }, logTrials);
  return { pulse: { ...pulse, dm, timeS }, dmError, bandMhz, findings: refined };
}

/** A patch that wins is left out, in case it hides a burst. */
function measureIn(cutout: Cutout, hit: Pulse, logTrials: number): MeasuredBurst {
  const patches: Pulse[] = [];
  let first: Fit | undefined;
  while (true) {
    const finder = new TrackFinder(cutout);
    const fit = fitOnce(cutout, finder, hit, logTrials);
    if (!first || isStrong(fit)) first = fit;
    if (!isOutshone(finder, fit)) {
      if (first === fit) return { ...resultOf(cutout, fit, logTrials), patches };
      break;
    }
    if (patches.length === MOST_PATCHES) break;
    patches.push({ ...cutout.pulseOf(fit.patch), sigma: fit.measures.patchSnr });
    cutout.blank(patches.at(-1)!);
  }
  const { track, measures, findings } = first;
  const doubt = isStrong(first) ? [doubts("it lies among brighter undispersed pulses")] : [];
  const pulse = { ...cutout.pulseOf(track), sigma: measures.snr };
  return { pulse, bandMhz: measures.band.mhz, findings: [...findings, ...doubt], patches };
}

/**
 * Fits a hit's time, width, DM and band in the data, with the `known` pulses left out, and sets the
 * best undispersed patch against it.
 */
export async function measureBurst(
  hit: Pulse,
  raw: RawData,
  known: Pulse[],
  logTrials: number,
): Promise<MeasuredBurst> {
  for (let cuts = 1;; cuts++) {
    const cutout = await Cutout.around(hit, raw);
    if (cutout.rows.length === 0) {
      return { pulse: hit, findings: [doubts("not vetted: the data there are flat")], patches: [] };
    }
    for (const pulse of known) cutout.blank(pulse);
    const measured = measureIn(cutout, hit, logTrials), { pulse } = measured;
    const isWorthACut = pulse.sigma >= CLEAR_SNR && measured.dmError !== undefined;
    if (cuts === MOST_CUTS || !isWorthACut || cutout.resolves(pulse)) return measured;
    hit = pulse;
  }
}
