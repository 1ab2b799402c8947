import { z } from "zod";
import { invalidArgument, quote } from "../errors.ts";
import type { Inf } from "../formats/presto/inf.ts";
import { bottomChannelMhz, durationS } from "../observation/observation.ts";
import { LISTED_RANKS, RANK, type RankedGroup } from "../formats/pulses/pulse_groups.ts";
import {
  type BurstCut,
  channelsMaskedIn,
  cutCentredOn,
  writeBurstSpd,
} from "../formats/pulses/spd_cut.ts";
import { type MaskInput, requireMaskFits, warnIfHeavy } from "./mask.ts";
import { eventWidthS } from "./pulse_events.ts";
import type { DataInput } from "./raw_data.ts";
import type { Run } from "../runs/run.ts";
import { bestBoxcar } from "../signal/pulses/burst.ts";
import { MAX_DOPPLER } from "../signal/constants.ts";
import { sweepS } from "../signal/dedispersion/dispersion.ts";
import { startsTogether } from "./frame.ts";
import type { Recording } from "../formats/recording.ts";
import { mjdOf } from "../observation/epoch.ts";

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
    const remedy = "Give the mask, or leave apply_mask out.";
    throw invalidArgument("apply_mask is true without a mask_file", remedy);
  }
  requireMaskFits(mask_file, observation);
  if (!inf?.radio) return;
  const bandwidthMhz = observation.numChannels * observation.channelWidthMhz;
  const [lowMhz, startMjd] = [bottomChannelMhz(observation), mjdOf(observation.start)];
  const isSameBand = Math.abs(inf.radio.lowChannelMhz - lowMhz) < bandwidthMhz / 2;
  if (isSameBand && startsTogether(inf, observation)) return;
  throw invalidArgument(
    `${quote(file.given)} starts at MJD ${startMjd} and ${lowMhz} MHz, ` +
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
  const request = { numBins, samplesPerBin, dm, numSubbands: 1, maskedChannels };
  const { rows, startS } = await cutCentredOn(observation, timeS, request);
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
  run.warn(...observation.warnings);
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
