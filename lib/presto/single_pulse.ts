import { writeAll } from "../files.ts";
import { realSamples } from "../formats/presto/inf.ts";
import { encodeSamples } from "../formats/raw/samples.ts";
import { readFloats } from "../formats/presto/series.ts";
import { blockSpans } from "../formats/raw/sigproc_writer.ts";
import type { Run } from "../runs/run.ts";
import { resampleSpectra } from "../signal/interference/filler.ts";
import { type SeriesInput, stageInf } from "./series.ts";

/** single_pulse_search.py searches whole chunks only, and fails with fewer than two. */
const CHUNK_SAMPLES = 8000;
const FILLER_SOURCE_SAMPLES = 1000;

function singlePulseLength(numSamples: number): number {
  return Math.max(2, Math.ceil(numSamples / CHUNK_SAMPLES)) * CHUNK_SAMPLES;
}

/** Stages the series with noise in place of its padding and beyond, so that its end is searched. */
export async function stageExtendedSeries(
  run: Run,
  { file, inf }: SeriesInput,
  stem: string,
): Promise<void> {
  const real = realSamples(inf);
  const numSamples = singlePulseLength(real);
  const path = await run.files.stagingPath(`${stem}.dat`);
  using copy = await Deno.create(path);
  for (const [first, count] of blockSpans(real, 1)) {
    run.signal.throwIfAborted();
    await writeAll(copy, encodeSamples(await readFloats(file.path, first, count), 32));
  }
  const sourceSamples = Math.min(real, FILLER_SOURCE_SAMPLES);
  const end = await readFloats(file.path, real - sourceSamples, sourceSamples);
  // The middle nine tenths only: a burst's samples, drawn into the filler, would be found again.
  const trim = Math.floor(sourceSamples / 20);
  const ordinary = end.sort().subarray(trim, sourceSamples - trim);
  await writeAll(copy, encodeSamples(resampleSpectra(ordinary, 1, numSamples - real, real), 32));
  run.files.link(path, `${stem}.dat`);
  const gaps = inf.onOffPairs.filter(([on, off]) => off > on);
  const onOffPairs = gaps.length < 2
    ? []
    : gaps.with(-1, [gaps[gaps.length - 1][0], numSamples - 1]);
  await stageInf(run, { ...inf, numSamples, onOffPairs }, stem);
}
