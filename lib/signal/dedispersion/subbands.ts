import { channelDelayS, type SampledBand } from "./dispersion.ts";

/** The most by which the lowest subband, made at a nearby DM, is smeared from edge to edge, in samples. */
const MAX_SUBBAND_SMEAR = 0.75;
/** Sixteen bits hold the sum of this many channels. */
const MAX_SUBBAND_CHANNELS = 128;

/** Neighbouring channels that are dedispersed to the first of them. */
export interface Subband {
  firstChannel: number;
  /** Of each channel, in samples. */
  delays: number[];
}

export function delaySamples(grid: SampledBand, channel: number, dm: number): number {
  return channelDelayS(grid, channel, dm) / grid.sampleTimeS;
}

/** The edges of `count` nearly equal stretches. */
export function evenEdges(from: number, to: number, count: number): number[] {
  return Array.from({ length: count + 1 }, (_, at) => from + Math.round(at * (to - from) / count));
}

/** The channels in a subband, and the DMs that share it, that make the fewest additions per DM. */
export function chooseSubbands(
  grid: SampledBand,
  dmStep: number,
  numDms: number,
): { width: number; groupSize: number; additions: number } {
  const { numChannels } = grid;
  let best = { width: 0, groupSize: 0, additions: Infinity };
  for (let width = 2; width <= MAX_SUBBAND_CHANNELS; width *= 2) {
    const smearPerStep = delaySamples(grid, numChannels - 1, dmStep) -
      delaySamples(grid, Math.max(0, numChannels - width), dmStep);
    const numGroups = Math.ceil(numDms / Math.floor(1 + 2 * MAX_SUBBAND_SMEAR / smearPerStep));
    const groupSize = Math.ceil(numDms / Math.max(1, numGroups));
    const numSubbands = Math.ceil(numChannels / width);
    const additions = (numChannels + 4 * numSubbands) / groupSize + numSubbands;
    if (additions < best.additions) best = { width, groupSize, additions };
  }
  return best;
}

/** Channels `from` up to `to`, from the top down, in subbands of at most `width`. */
export function divideBand(
  grid: SampledBand,
  from: number,
  to: number,
  width: number,
  dm: number,
): Subband[] {
  const edges = evenEdges(from, to, Math.ceil((to - from) / width));
  return edges.slice(0, -1).map((firstChannel, index) => {
    const top = delaySamples(grid, firstChannel, dm);
    const delays = Array.from(
      { length: edges[index + 1] - firstChannel },
      (_, at) => Math.round(delaySamples(grid, firstChannel + at, dm) - top),
    );
    return { firstChannel, delays };
  });
}

/** For any DM, the shift from channel `top` that, with the subband's own, is right on average. */
export function shiftOf(
  grid: SampledBand,
  { firstChannel, delays }: Subband,
  top: number,
): (dm: number) => number {
  let [perDm, inside] = [0, 0];
  delays.forEach((delay, at) => {
    perDm += delaySamples(grid, firstChannel + at, 1) - delaySamples(grid, top, 1);
    inside += delay;
  });
  return (dm) => Math.max(0, Math.round((dm * perDm - inside) / delays.length));
}
