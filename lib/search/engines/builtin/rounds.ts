// Batches are dedispersed in a few rounds. Each reads the working copy once, and fills a scratch file.
import { hasBand, type Observation } from "../../../observation/observation.ts";
import { windowShape } from "../../../signal/dedispersion/channel_window.ts";
import {
  dedisperserBytes,
  type DedispersionSpec,
  sweepSamples,
} from "../../../signal/dedispersion/dedisperser.ts";
import { evenEdges } from "../../../signal/dedispersion/subbands.ts";
import { trialDms } from "../../planning/dm_plan.ts";
import type { DmBatch } from "../../planning/search_plan.ts";

/** More rounds need less disk, and lose less to a kill. Only a lack of memory makes for more still. */
const NUM_ROUNDS = 4;
/** Series of this size are not worth another reading of the copy. */
const LEAST_ROUND_BYTES = 2 ** 29;

export type Pass = Omit<DmBatch, "name">;

/** A batch, and where its series lie in the file: in 16 bits, part after part and DM after DM. */
export interface StoredBatch<Batch extends Pass = Pass> {
  batch: Batch;
  offset: number;
}

export function downsampled(source: Observation, downsample: number): Observation {
  const numSamples = Math.floor(source.numSamples / downsample);
  return { ...source, numSamples, sampleTimeS: source.sampleTimeS * downsample };
}

export function specOf({ numChannels }: Observation, pass: Pass): DedispersionSpec {
  return { dms: trialDms(pass), partEdges: evenEdges(0, numChannels, pass.numParts ?? 1) };
}

/** Of one DM, in all its parts. */
export function samplesPerDm(source: Observation, { downsample, numParts = 1 }: Pass): number {
  return numParts * downsampled(source, downsample).numSamples;
}

/** A time series is searched as it is. */
export function scratchBytes(source: Observation, pass: Pass): number {
  return hasBand(source) ? 2 * pass.numDms * samplesPerDm(source, pass) : 0;
}

/** What each Worker holds while it dedisperses these batches. */
export function roundMemoryBytes(source: Observation, passes: Pass[]): number {
  let bytes = 0;
  for (const [downsample, own] of Map.groupBy(passes, (pass) => pass.downsample)) {
    const [grid, specs] = [
      downsampled(source, downsample),
      own.map((pass) => specOf(source, pass)),
    ];
    const sweep = Math.max(...specs.map((spec) => sweepSamples(grid, spec)));
    const window = windowShape({
      ...grid,
      downsample,
      from: 0,
      to: grid.numSamples,
      sweepSamples: sweep,
    });
    const mostSums = Math.max(...own.map(({ numDms, numParts = 1 }) => numDms * numParts));
    bytes += window.bytes + 2 * mostSums * window.blockSamples;
    for (const spec of specs) bytes += dedisperserBytes(grid, spec);
  }
  return bytes;
}

export function planRounds<Batch extends Pass>(
  source: Observation,
  batches: Batch[],
  allowedBytes: number,
): StoredBatch<Batch>[][] {
  const total = batches.reduce((sum, batch) => sum + scratchBytes(source, batch), 0);
  const wanted = total / Math.min(NUM_ROUNDS, Math.ceil(total / LEAST_ROUND_BYTES));
  const rounds: StoredBatch<Batch>[][] = [];
  let offset = 0;
  for (const batch of batches) {
    const round = rounds.at(-1)?.map((stored) => stored.batch);
    if (!round || offset >= wanted || roundMemoryBytes(source, [...round, batch]) > allowedBytes) {
      rounds.push([]);
      offset = 0;
    }
    rounds.at(-1)!.push({ batch, offset });
    offset += scratchBytes(source, batch);
  }
  return rounds;
}
