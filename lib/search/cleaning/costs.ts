import { SIGPROC_BLOCK_SAMPLES } from "../../formats/raw/sigproc.ts";
import type { Recording } from "../../formats/recording.ts";
import { hasBand, type Observation } from "../../observation/observation.ts";
import type { Limits } from "../../sandbox/batch.ts";
import { cellGrid } from "../../signal/interference/cells.ts";
import type { Estimate } from "../engines/engine.ts";

const WORKER_MB = 100;
/** The planes of statistics, and those made from them. */
const CELL_BYTES = 64;
const START_SECONDS = 0.3;
/** On one core of a recent server. Plain SIGPROC files are read straight into the kernels. */
const NANOSECONDS_PER_VALUE = { sigproc: 6, decoded: 18, series: 30 };

export function cleaningWorkers({ cpus, memoryMb }: Limits): number {
  return Math.max(1, Math.floor(Math.min(cpus, memoryMb / 2 / WORKER_MB)));
}

/** The working copy as the engines will see it, for planning before it exists. */
export function asCleaned(recording: Recording): Recording {
  if (recording.inf) return recording;
  const bits = hasBand(recording) ? 8 : 32;
  return {
    ...{ ...recording, format: "SIGPROC filterbank", bitsPerSample: bits, losslessBits: bits },
    ...{ numPolarisations: 1, blockSamples: SIGPROC_BLOCK_SAMPLES, prestoFaults: [] },
  };
}

export function cleaningSeconds(observation: Observation, limits: Limits): number {
  const { numChannels, numSamples, format } = observation;
  const { sigproc, decoded, series } = NANOSECONDS_PER_VALUE;
  const each = !hasBand(observation) ? series : format === "SIGPROC filterbank" ? sigproc : decoded;
  return START_SECONDS + numChannels * numSamples * each / 1e9 / cleaningWorkers(limits);
}

/** What a search needs, given what its engine does. The copy lasts throughout. */
export function withCleaning(
  estimate: Estimate,
  observation: Observation,
  limits: Limits,
): Estimate {
  const { numChannels, numSamples } = observation;
  const [values, workers] = [numChannels * numSamples, cleaningWorkers(limits)];
  const cellsMb = cellGrid(observation).numBlocks * numChannels * CELL_BYTES / 2 ** 20;
  return {
    ...estimate,
    diskBytes: estimate.diskBytes + values * (hasBand(observation) ? 1 : 4),
    memoryMb: Math.max(estimate.memoryMb, Math.ceil(cellsMb + workers * WORKER_MB)),
    seconds: estimate.seconds + cleaningSeconds(observation, limits),
  };
}
