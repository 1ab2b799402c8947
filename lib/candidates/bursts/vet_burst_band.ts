import { bestBoxcar, type BoxcarPeak, sumRows } from "../../signal/pulses/burst.ts";
import { dispersionDelayS } from "../../signal/dedispersion/dispersion.ts";
import { evenness } from "../../signal/statistics/significance.ts";
import { rowsAtDm, type Waterfall } from "../../signal/pulses/waterfall.ts";
import { doubts, type Finding, isUneven, judgeDm, passes, rejects } from "../verdicts.ts";

const LEAST_SUBBANDS = 4;
const LEAST_SWEPT_SUBBANDS = 3;
/** By how much the square of the S/N must rise without the rest of the band. */
const LEAST_GAIN = 16;

/** The neighbouring subbands that together give the highest S/N. */
function brightestStretch(snrs: number[]): { first: number; end: number; snr: number } {
  let best = { first: 0, end: snrs.length, snr: -Infinity };
  for (let first = 0; first < snrs.length; first++) {
    for (let end = first + 1, sum = 0; end <= snrs.length; end++) {
      const snr = (sum += snrs[end - 1]) / Math.sqrt(end - first);
      if (snr > best.snr) best = { first, end, snr };
    }
  }
  return best;
}

/** Judges the DM from these subbands alone. */
function judgeSweep(part: Waterfall, peak: BoxcarPeak, snr: number, noise: number): Finding {
  const { subbandMhz, dm, binS } = part;
  const topChannelMhz = subbandMhz[0];
  const binsPerDm = dispersionDelayS(1, subbandMhz.at(-1)!, topChannelMhz) / binS;
  const sweepBins = Math.min(dm * binsPerDm, 8 * peak.widthBins);
  const atZero = bestBoxcar(
    sumRows(rowsAtDm(part, { topChannelMhz }, 0)),
    peak.firstBin + (peak.widthBins + sweepBins) / 2,
    peak.widthBins + sweepBins / 2,
    Math.ceil(3 * peak.widthBins + sweepBins),
  );
  const dmError = 3 * peak.widthBins / binsPerDm / snr;
  return judgeDm("burst", { dm, dmError }, snr / noise, atZero.snr / noise);
}

/**
 * A pulse in part of the band fits many DMs, whether it is interference or a repeater's burst, so
 * it must show its sweep within that part. `waterfall` is at the pulse's DM.
 */
export function judgeBand(
  waterfall: Waterfall,
  peak: BoxcarPeak,
  noise: number,
): { findings: Finding[]; centreMhz?: number } {
  const live = [...waterfall.rows.entries()].filter(([, row]) => row.some((value) => value !== 0));
  if (live.length < LEAST_SUBBANDS) return { findings: [] };
  const sum = (values: Iterable<number>): number => [...values].reduce((a, b) => a + b, 0);
  const snrs = live.map(([, row]) =>
    sum(row.subarray(peak.firstBin, peak.firstBin + peak.widthBins)) / Math.sqrt(peak.widthBins)
  );
  const isNarrow = isUneven(evenness(snrs, 1 / 8));
  const { first, end, snr } = brightestStretch(snrs);
  const isPartial = snr ** 2 - sum(snrs) ** 2 / snrs.length > LEAST_GAIN;
  if (!isNarrow && !isPartial) return { findings: [passes("spread over the band")] };
  const rows = live.slice(first, end).map(([, row]) => row);
  const subbandMhz = live.slice(first, end).map(([at]) => waterfall.subbandMhz[at]);
  const [highMhz, lowMhz] = [subbandMhz[0], subbandMhz.at(-1)!];
  const centreMhz = (lowMhz + highMhz) / 2;
  const sweep = rows.length >= LEAST_SWEPT_SUBBANDS
    ? judgeSweep({ ...waterfall, rows, subbandMhz }, peak, snr, noise)
    : null;
  if (!sweep || (isNarrow && sweep.allows !== "strong")) {
    return { findings: [(isNarrow ? rejects : doubts)("confined to a few channels")], centreMhz };
  }
  const where = `${lowMhz.toFixed(0)} to ${highMhz.toFixed(0)} MHz`;
  const finding = isNarrow
    ? doubts(`confined to ${where}, but ${sweep.reason}`)
    : { ...sweep, reason: `mostly from ${where}; there, ${sweep.reason}` };
  return { findings: [finding], centreMhz };
}
