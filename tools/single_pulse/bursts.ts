import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import type { Inf } from "../../lib/formats/presto/inf.ts";
import { bottomChannelMhz, durationS } from "../../lib/observation/observation.ts";
import { LISTED_RANKS, RANK, type RankedGroup } from "../../lib/formats/pulses/pulse_groups.ts";
import type { BurstCut } from "../../lib/formats/pulses/spd_cut.ts";
import { type MaskInput, requireMaskFits, warnIfHeavy } from "../../lib/presto/mask.ts";
import { eventWidthS } from "../../lib/presto/pulse_events.ts";
import type { DataInput } from "../../lib/presto/raw_data.ts";
import type { Run } from "../../lib/runs/run.ts";
import { bestBoxcar } from "../../lib/signal/pulses/burst.ts";
import { MAX_DOPPLER, SECONDS_PER_DAY } from "../../lib/signal/constants.ts";
import { dispersionDelayS, sweepS } from "../../lib/signal/dedispersion/dispersion.ts";
import { cutWaterfall } from "../../lib/signal/pulses/waterfall.ts";
import type { Recording } from "../../lib/formats/recording.ts";
import { mjdOf } from "../../lib/observation/epoch.ts";

const MAX_BARYCENTRE_DELAY_DAYS = 600 / SECONDS_PER_DAY;
const NOISE_BINS = 256;

export const burstRowSchema = z.object({
  spd_file: z.string(),
  rank: z.number(),
  dm: z.number(),
  time_s: z.number(),
  snr: z.number(),
  snr_in_raw_data: z.number(),
});
export type BurstRow = z.infer<typeof burstRowSchema>;

export interface BurstSource {
  raw_file: DataInput;
  mask_file?: MaskInput;
  apply_mask: boolean;
}

/** `inf` describes the series that was searched, where that is known. */
export function checkBurstSource(
  { raw_file, mask_file, apply_mask }: BurstSource,
  inf: Inf | null,
): void {
  const { observation, file } = raw_file;
  if (apply_mask && !mask_file) {
    throw invalidArgument(
      "apply_mask is true without a mask_file",
      "Give the mask, or leave apply_mask out.",
    );
  }
  requireMaskFits(mask_file, observation);
  if (!inf?.radio) return;
  const bandwidthMhz = observation.numChannels * observation.channelWidthMhz;
  const isSameBand =
    Math.abs(inf.radio.lowChannelMhz - bottomChannelMhz(observation)) < bandwidthMhz / 2;
  const slackDays = inf.isBarycentred ? MAX_BARYCENTRE_DELAY_DAYS : 1 / SECONDS_PER_DAY;
  // PRESTO refers a barycentred epoch to infinite frequency.
  const delayDays = inf.isBarycentred
    ? dispersionDelayS(inf.radio.dm, observation.topChannelMhz, Infinity) / SECONDS_PER_DAY
    : 0;
  if (
    isSameBand && Math.abs(Number(inf.epochMjd) - mjdOf(observation.start)) <= slackDays + delayDays
  ) return;
  throw invalidArgument(
    `${quote(file.given)} starts at MJD ${mjdOf(observation.start)} and ${
      bottomChannelMhz(observation)
    } MHz, ` +
      `the series that was searched at MJD ${inf.epochMjd} and ${inf.radio.lowChannelMhz} MHz`,
    "Give the raw file from which the series were made.",
  );
}

/** Finds the burst again in the raw data, whose clock differs from that of a barycentred series. */
async function locate(
  observation: Recording,
  burst: BurstCut,
  mayDrift: boolean,
): Promise<{ timeS: number; snr: number }> {
  const { timeS, widthS, dm, maskedChannels } = burst;
  const samplesPerBin = Math.max(1, Math.floor(widthS / 4 / observation.sampleTimeS));
  const binS = samplesPerBin * observation.sampleTimeS;
  const reach = Math.ceil((widthS + (mayDrift ? MAX_DOPPLER * timeS : 0)) / binS) + 2;
  const numBins = NOISE_BINS + 2 * reach;
  using spectra = await observation.open();
  const request = {
    startS: timeS - numBins / 2 * binS,
    numBins,
    samplesPerBin,
    dm,
    numSubbands: 1,
    maskedChannels,
  };
  const { rows, startS } = await cutWaterfall(
    observation,
    (first, count) => spectra.read(first, count),
    request,
  );
  const best = bestBoxcar(rows[0], numBins / 2, reach, Math.ceil(2 * widthS / binS));
  return { timeS: startS + (best.firstBin + (best.widthBins - 1) / 2) * binS, snr: best.snr };
}

function chooseGroups(run: Run, groups: RankedGroup[], limit: number): RankedGroup[] {
  const order = (group: RankedGroup): number => LISTED_RANKS.indexOf(group.rank);
  const bursts = groups.filter((group) => order(group) >= 0 && group.rank !== RANK.interference)
    .sort((a, b) => order(a) - order(b) || b.events[0].sigma - a.events[0].sigma);
  if (bursts.length === 0) {
    run.warn("No .spd was made: no group is other than noise or interference.");
  }
  if (bursts.length > limit) {
    run.warn(`Only the best ${limit} of ${bursts.length} groups got a .spd.`);
  }
  return bursts.slice(0, limit);
}

/** One .spd for each of the best groups, best first. */
export async function writeBursts(
  run: Run,
  { raw_file: { observation, file }, mask_file, apply_mask }: BurstSource,
  groups: RankedGroup[],
  { inf, prefix, limit }: { inf: Inf | null; prefix: string; limit: number },
): Promise<BurstRow[]> {
  const { channelsMaskedIn, writeBurstSpd } = await import("../../lib/formats/pulses/spd_cut.ts");
  observation.warnings.forEach((warning) => run.warn(warning));
  const mask = apply_mask ? mask_file?.mask : undefined;
  if (mask) warnIfHeavy(run, mask, observation);
  else if (mask_file) run.warn("mask_file was not used: that takes apply_mask=true.");
  const chosen = chooseGroups(run, groups, limit);
  const rows: BurstRow[] = [];
  for (const { rank, events: found } of chosen) {
    run.signal.throwIfAborted();
    run.reportProgress("cutting bursts", rows.length, chosen.length);
    const sampleTimeS = inf?.sampleTimeS ?? observation.sampleTimeS;
    const events = found.map((event) => ({ ...event, widthS: eventWidthS(event, sampleTimeS) }));
    const [{ dm, sigma, timeS: searchedS, widthS }] = events;
    if (searchedS > (1 + MAX_DOPPLER) * durationS(observation) + widthS) {
      const problem = `a group lies at ${searchedS} s, beyond the end of ${quote(file.given)}`;
      throw invalidArgument(problem, "Give the raw file from which the series were made.");
    }
    const maskedChannels = mask &&
      channelsMaskedIn(mask, searchedS, searchedS + sweepS(observation, dm));
    const burst = { dm, sigma, timeS: searchedS, widthS, rank, events, maskedChannels };
    const { timeS, snr } = await locate(observation, burst, inf?.isBarycentred ?? true);
    const stem = `${prefix}_DM${dm.toFixed(1)}_${timeS.toFixed(3)}s`;
    const isTaken = rows.some((row) => row.spd_file.startsWith(stem));
    const name = `${stem}${isTaken ? `_${rows.length + 1}` : ""}_rank_${rank}.spd`;
    await writeBurstSpd(run.files.artifactPath(name), observation, { ...burst, timeS });
    if (snr < sigma / 2) {
      run.warn("A burst is far fainter in the raw data than in the search: see snr_in_raw_data.");
    }
    const measured = { time_s: Number(timeS.toFixed(6)), snr_in_raw_data: Number(snr.toFixed(1)) };
    rows.push({ spd_file: name, rank, dm, snr: sigma, ...measured });
  }
  return rows;
}
