// A time series has no band to vet, but it shows what else can pass for a pulse.
import { meanOf, median, robustSigma } from "../../signal/statistics/robust.ts";
import type { Pulse } from "../detection.ts";
import { doubts, type Finding, judgeTimeSeries, rejects } from "../verdicts.ts";
import type { RawData } from "./cutout.ts";
import { CLEAR_SNR } from "./judge_burst.ts";

/** The stretch on each side whose median is its level: longer than a scattered tail. */
const [SIDE_WIDTHS, LEAST_SIDE_SAMPLES] = [8, 64];
/** Noise that is near Gaussian never repeats one value this often. */
const MOST_EQUAL_SHARE = 0.3;

export async function judgeSeriesPulse(
  { dm, timeS, widthS, sigma }: Pulse,
  { observation: { sampleTimeS, numSamples }, read }: RawData,
): Promise<Finding> {
  const width = Math.max(1, Math.round(widthS / sampleTimeS));
  const start = Math.max(0, Math.round(timeS / sampleTimeS - width / 2));
  const reach = Math.max(SIDE_WIDTHS * width, LEAST_SIDE_SAMPLES);
  const first = Math.max(0, start - reach);
  const samples = await read(first, Math.min(numSamples, start + width + reach) - first);
  const sides = [samples.subarray(0, start - first), samples.subarray(start - first + width)]
    .filter((side) => side.length >= reach / 4);
  const levels = sides.map((side) => median(side));
  const isCounts = (side: Float32Array, at: number): boolean =>
    side.filter((value) => value === levels[at]).length > MOST_EQUAL_SHARE * side.length;
  if (sides.some(isCounts)) {
    return doubts("the samples beside it are few counts or flat, so its S/N overstates it");
  }
  const height = meanOf(samples.subarray(start - first, start - first + width));
  const noise =
    Math.max(...sides.map((side, at) => robustSigma(side.map((value) => value - levels[at])))) /
    Math.sqrt(width);
  const snr = (height - Math.max(...levels)) / noise;
  if (!(snr < CLEAR_SNR)) return judgeTimeSeries(dm);
  const reason = `S/N ${snr.toFixed(1)} over the level beside it, as at a step in the gain`;
  return snr < sigma / 2 ? rejects(reason) : doubts(reason);
}
