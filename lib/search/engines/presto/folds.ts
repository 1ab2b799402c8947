import { createHash } from "node:crypto";
import { join } from "path";
import { keepsTimes } from "../../../presto/barycentred_input.ts";
import { partCount } from "../../../presto/fold_options.ts";
import type { Batch, Task } from "../../../sandbox/batch.ts";
import type { EngineJob } from "../engine.ts";
import { foldSeconds, readerMb } from "./costs.ts";
import { chooseSubbands, splitEvenly } from "./layout.ts";
import { taskFailure } from "./outcome.ts";
import { NO_CLIPPING } from "./staged_source.ts";
import type { Recording } from "../../../formats/recording.ts";
import type { StagedRawData } from "../../../presto/raw_data.ts";
import type { FoldRequest, FoldResult } from "../../../candidates/periodic/family_folds.ts";

const LEAST_SUBBANDS = 16;
const USUAL_SUBBANDS = 32;
const MAX_EXTRA_BLOCKS = 2;

/** prepfold folds whole blocks in equal parts, so the stretch may reach a little into the padding. */
function stretchOf(
  observation: Recording,
  staged: StagedRawData,
  { startFraction, endFraction }: FoldRequest,
): { flags: string[]; startShiftS: number } {
  const { numSamples, sampleTimeS } = observation;
  const block = observation.inf ? observation.blockSamples : staged.blockSamples;
  // -start and -end are fractions of a series' samples, but of raw data's blocks.
  const unit = staged.blockSamples;
  const units = Math.floor(staged.numSamples / unit);
  const first = Math.round(startFraction * numSamples / unit) * unit;
  const had = Math.floor((units * unit - first) / block);
  const wanted = Math.min(had, Math.max(1, Math.ceil((endFraction * numSamples - first) / block)));
  let blocks = wanted;
  while (blocks % partCount(blocks) !== 0 && blocks < Math.min(had, wanted + MAX_EXTRA_BLOCKS)) {
    blocks++;
  }
  if (blocks % partCount(blocks) !== 0) blocks = wanted;
  const fraction = (sample: number): string =>
    String(sample && Math.min(1, (sample / unit + 0.01) / units));
  return {
    flags: [
      ...["-start", fraction(first), "-end", fraction(first + blocks * block)],
      ...["-npart", String(partCount(blocks))],
    ],
    startShiftS: (first - startFraction * numSamples) * sampleTimeS,
  };
}

function rawFlags({ source, plan }: EngineJob, dm: number): string[] {
  if (source.observation.inf) return [];
  const { numChannels } = source.observation;
  const least = numChannels % USUAL_SUBBANDS === 0 ? USUAL_SUBBANDS : LEAST_SUBBANDS;
  return [
    ...keepsTimes(source.observation, plan.frame) ? ["-topo"] : [],
    ...["-nsub", String(chooseSubbands(source.observation, dm, (count) => count >= least))],
    NO_CLIPPING,
  ];
}

function foldTask(
  job: EngineJob,
  staged: StagedRawData,
  request: FoldRequest,
  name: string,
): Task {
  const { flags, startShiftS } = stretchOf(job.source.observation, staged, request);
  const { frequencyDerivativeHzS: drift, frequencySecondDerivativeHzS2: jerk } = request;
  const argv = [
    // The grid of a search is worked out even with -nosearch, for the plot: keep it small.
    ...["prepfold", "-noxwin", "-nosearch", "-npfact", "1", "-ndmfact", "1", "-o", name],
    ...["-f", String(request.frequencyHz + drift * startShiftS)],
    ...["-fd", String(drift + jerk * startShiftS), "-fdd", String(jerk)],
    ...["-dm", String(request.dm), "-n", String(request.numBins), ...flags],
    ...rawFlags(job, request.dm),
    ...staged.names,
  ];
  return { name, commands: [{ argv, log: `${name}.log` }] };
}

/** One batch, or as many as the time limit asks for. */
export async function foldAll(
  job: EngineJob,
  staged: StagedRawData,
  requests: FoldRequest[],
): Promise<FoldResult[]> {
  const { run, source: { observation } } = job;
  const tasks = requests.map((request, at) => foldTask(job, staged, request, `fold${at}`));
  // Named by content, so that a resumed search never takes the folds of other requests for its own.
  const label = `folds-${
    createHash("sha256").update(JSON.stringify(tasks)).digest("hex").slice(0, 8)
  }`;
  const seconds = foldSeconds(observation, tasks.length, run.limits);
  const count = Math.min(tasks.length, Math.ceil(3 * seconds / run.limits.timeoutSeconds));
  const batches = splitEvenly(tasks, count).map((part, at): Batch => ({
    name: `${label}-${at + 1}`,
    folder: `${label}-${at + 1}`,
    tasks: part,
    estimate: {
      seconds: foldSeconds(observation, part.length, run.limits),
      memoryMb: Math.min(part.length, Math.ceil(run.limits.cpus)) * readerMb(observation),
    },
  }));
  const results = new Map<string, FoldResult>();
  await run.batches(batches, {
    onProgress: (_batch, done) =>
      run.reportProgress(run.stageName, results.size + done, tasks.length),
    async onDone({ folder = ".", tasks }, { report }): Promise<void> {
      const products = await run.files.listProducts(folder);
      for (const task of tasks) {
        const pfd = products.find((name) =>
          name.startsWith(`${task.name}_`) && name.endsWith(".pfd")
        );
        const failure = taskFailure(task, report);
        const pfdPath = pfd && !failure && await run.files.findProduct(join(folder, pfd));
        results.set(
          task.name,
          pfdPath ? { pfdPath } : { failure: failure ?? "no .pfd was written" },
        );
      }
    },
  });
  return tasks.map((task) => results.get(task.name)!);
}
