/** The single-pulse search of many series in one interpreter, and the hits that it leaves. */
import { join } from "path";
import { readSinglepulse } from "../../../formats/pulses/singlepulse.ts";
import { readText } from "../../../formats/text.ts";
import type { Run } from "../../../runs/run.ts";
import { productError } from "../../../runs/workspace.ts";
import type { BatchResult } from "../engine.ts";
import { pulseLevels, type SeriesShape } from "./layout.ts";
import type { PulseHit } from "../../../candidates/detection.ts";
import type { SinglePulseSettings } from "../../methods/single_pulse/method.ts";

const MAX_PULSES_PER_DM = 5000;

export interface PulseSetup {
  singlePulse: SinglePulseSettings;
  series: SeriesShape;
  downsample: number;
  durationS: number;
  /** Runs python/pulses.py. */
  searcher: string[];
}

export function pulseArgv(
  stems: string[],
  { singlePulse, series, searcher }: PulseSetup,
): string[] {
  const levels = pulseLevels(series, singlePulse.maxWidthS)
    .map(({ factor, widthS }) => `${factor}:${widthS}`);
  const numbers = [singlePulse.thresholdSigma, series.realSamples].map(String);
  return [...searcher, ...numbers, levels.join(), ...stems];
}

/** `velocity` is that of the barycentring, over that of light. Throws if there is no result. */
export async function readPulseHits(
  run: Run,
  { folder, stem, dm, velocity }: { folder: string; stem: string; dm: number; velocity: number },
  { singlePulse, series, downsample, durationS }: PulseSetup,
): Promise<PulseHit[]> {
  const errorPath = await run.files.findProduct(join(folder, `${stem}.pulses-error`));
  if (errorPath) {
    throw productError(`the single-pulse search failed: ${await readText(errorPath, 2 ** 16)}`);
  }
  const hits: PulseHit[] = [];
  for (const { factor } of pulseLevels(series, singlePulse.maxWidthS)) {
    const name = join(folder, `${stem}_x${factor}.singlepulse`);
    const found = await readSinglepulse(await run.files.product(name, { mayBeEmpty: true }));
    if (found.unmeasuredCount > 0) throw productError("the series has stretches with no noise");
    const sampleTimeS = factor * series.sampleTimeS;
    for (const { sigma, sample, widthSamples } of found.events) {
      // An even boxcar is centred half a sample early; an average, on the middle of its samples.
      const centre = sample - (widthSamples + 1) % 2 / 2 + (1 - 1 / (factor * downsample)) / 2;
      const timeS = Math.max(0, centre * sampleTimeS * (1 + velocity));
      const isReal = timeS < durationS && sample < Math.floor(series.realSamples / factor);
      if (isReal) {
        hits.push({ method: "single_pulse", dm, sigma, timeS, widthS: widthSamples * sampleTimeS });
      }
    }
  }
  return hits;
}

/** Adds one DM's pulses to a batch's result, which also says if the faintest had to be left out. */
export function addPulses(result: BatchResult, dm: number, hits: PulseHit[]): void {
  if (hits.length > MAX_PULSES_PER_DM) {
    const why = `only the ${MAX_PULSES_PER_DM} brightest pulses of a DM are kept`;
    (result.crowded ??= []).push({ dm, why });
  }
  result.pulses.push(...hits.toSorted((a, b) => b.sigma - a.sigma).slice(0, MAX_PULSES_PER_DM));
}
