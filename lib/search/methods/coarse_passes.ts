import type { Observation } from "../../observation/observation.ts";
import { channelSmearS, sweepS } from "../../signal/dedispersion/dispersion.ts";
import type { DmPass, DmRange } from "../planning/dm_plan.ts";

const LEAST_SERIES_SAMPLES = 1024;

/**
 * Trial DMs for a method that needs samples of only `binS`, and a step of `stepS` in the sweep across
 * the band. Both double each time that the smearing in a channel has outgrown `smearS`.
 */
export function coarsePasses(
  observation: Observation,
  { low, high, step = 0 }: DmRange,
  { binS, stepS, smearS }: { binS: number; stepS: number; smearS: number },
): DmPass[] {
  const { sampleTimeS, numChannels, numSamples } = observation;
  const smearPerDmS = channelSmearS(observation, (numChannels - 1) / 2, 1);
  const finest = Math.max(1, Math.floor(binS / sampleTimeS));
  const most = Math.max(1, Math.floor(numSamples / LEAST_SERIES_SAMPLES));
  const passes: DmPass[] = [];
  for (let dmLow = low, scale = 1;; scale *= 2) {
    const endDm = scale * smearS / smearPerDmS;
    if (endDm <= dmLow) continue;
    const dmStep = Math.max(step, Number((scale * stepS / sweepS(observation, 1)).toPrecision(2)));
    const toTop = 1 + Math.max(0, Math.round((high - dmLow) / dmStep));
    const numDms = Math.min(toTop, Math.ceil((endDm - dmLow) / dmStep));
    passes.push({ dmLow, dmStep, numDms, downsample: Math.min(scale * finest, most) });
    dmLow = Number((dmLow + numDms * dmStep).toFixed(6));
    if (numDms === toTop) return passes;
  }
}
