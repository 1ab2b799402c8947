// The sources of a sky, as the injector takes them, each with its kind and one trait.
import { SPEED_OF_LIGHT_M_S } from "../../lib/signal/constants.ts";
import { channelDelayS, channelSmearS } from "../../lib/signal/dedispersion/dispersion.ts";
import { Draws, lengthOf } from "./draws.ts";

export const DM_HIGH = 300;
const DM_RANGE = [2.5, 0.95 * DM_HIGH];
const MOST_LOW_DM = 25;
const LEAST_TURNS = 10;
// With less, no search could tell a source from interference.
const LEAST_SWEEP_WIDTHS = 2;
const MOST_DRAWS = 1000;

function pulsar(draws, periodRangeS, dutyRange) {
  const periodS = draws.logBetween(...periodRangeS);
  return { periodS, widthS: periodS * draws.logBetween(...dutyRange), phase: draws.uniform() };
}

const burst = (draws, grid) => ({
  timeS: draws.between(0.03, 0.95) * lengthOf(grid),
  widthS: draws.logBetween(0.001, 0.03),
});

const STEADY = ["plain", "plain", "scattered", "scintillating", "low DM"];
const KINDS = {
  "slow pulsar": {
    draw: (draws) => pulsar(draws, [1, 20], [0.005, 0.02]),
    traits: [...STEADY, "nulling"],
  },
  "fast pulsar": {
    draw: (draws) => pulsar(draws, [0.005, 1], [0.02, 0.1]),
    traits: [...STEADY, "nulling"],
  },
  "binary pulsar": {
    draw(draws, grid) {
      const drawn = pulsar(draws, [0.004, 0.03], [0.05, 0.15]);
      const driftBins = draws.oneOf([-1, 1]) * draws.between(1, 10);
      const accelerationMS2 = driftBins * drawn.periodS * SPEED_OF_LIGHT_M_S / lengthOf(grid) ** 2;
      return { ...drawn, driftBins, accelerationMS2 };
    },
    traits: ["plain"],
  },
  "burst": { draw: burst, traits: STEADY },
  "fifth-band burst": {
    draw: (draws, grid) => ({ ...burst(draws, grid), channels: draws.channels(grid, 0.2) }),
    traits: ["plain", "plain", "scattered"],
  },
};

/** Of the channels that it lights. */
export function sweepPerDmS(grid, { channels: [first, last] = [0, grid.numChannels - 1] }) {
  return channelDelayS(grid, last, 1) - channelDelayS(grid, first, 1);
}

/** With sampling, smearing and scattering. */
export function seenWidthS(grid, { widthS, dm, scatteringS = 0 }) {
  const smearS = channelSmearS(grid, grid.numChannels / 2, dm);
  return Math.hypot(widthS, grid.sampleTimeS, smearS, scatteringS);
}

/** On for 30 to 70% of the time, in stretches of a turn or more. */
function nulling(draws, grid, { periodS }) {
  const stretchS = periodS * Math.ceil(lengthOf(grid) / periodS / draws.between(10, 40));
  const share = draws.between(0.3, 0.7);
  const order = Array.from({ length: Math.ceil(lengthOf(grid) / stretchS) }, () => draws.uniform());
  const limit = order.toSorted((a, b) => a - b)[Math.ceil(share * order.length)];
  return (_channel, timeS) => order[Math.floor(timeS / stretchS)] < limit ? 1 : 0;
}

/** The power of a few interfering rays: scintles of 3 to 20% of the band, that fade in time. */
function scintillation(draws, grid) {
  const scintleChannels = draws.logBetween(0.03, 0.2) * grid.numChannels;
  const fadeS = draws.logBetween(0.3, 3) * lengthOf(grid);
  const rays = Array.from({ length: 8 }, () => ({
    perChannel: 2 * draws.gaussian() / scintleChannels,
    perS: 2 * draws.gaussian() / fadeS,
    phase: draws.between(0, 2 * Math.PI),
  }));
  return (channel, timeS) => {
    let [real, imaginary] = [0, 0];
    for (const { perChannel, perS, phase } of rays) {
      real += Math.cos(perChannel * channel + perS * timeS + phase);
      imaginary += Math.sin(perChannel * channel + perS * timeS + phase);
    }
    return real ** 2 + imaginary ** 2;
  };
}

const GAINS = { nulling, scintillating: scintillation };

function isFindable(source, grid, lost, others) {
  const { dm, periodS, timeS } = source;
  const [widthS, sweepS] = [seenWidthS(grid, source), dm * sweepPerDmS(grid, source)];
  if (dm < DM_RANGE[0] || dm > DM_RANGE[1] || sweepS < LEAST_SWEEP_WIDTHS * widthS) return false;
  if (periodS) return widthS < periodS / 4 && LEAST_TURNS * periodS <= lengthOf(grid);
  const endS = timeS + dm * sweepPerDmS(grid, {}) + 4 * widthS;
  return endS < lengthOf(grid) &&
    lost.every(({ fromS, toS }) => endS < fromS || timeS - 4 * widthS > toS) &&
    others.every((other) => !(Math.abs(other.timeS - timeS) < 1));
}

/** `lost` are stretches without data. A kind that does not fit the file is left out. */
export function drawSources(kinds, { seed, snr, grid, lost = [] }) {
  const sources = [];
  for (const [at, kind] of kinds.entries()) {
    const draws = new Draws(seed, `${kind} ${at}`);
    const trait = draws.oneOf(KINDS[kind].traits);
    for (let attempt = 0; attempt < MOST_DRAWS; attempt++) {
      const source = { kind, trait, snr, ...KINDS[kind].draw(draws, grid) };
      if (trait === "scattered") source.scatteringS = draws.between(1, 4) * source.widthS;
      source.dm = trait === "low DM"
        ? draws.between(2, 4) * seenWidthS(grid, { ...source, dm: 0 }) / sweepPerDmS(grid, source)
        : draws.logBetween(15, DM_RANGE[1]);
      if (trait === "low DM" && source.dm > MOST_LOW_DM) continue;
      if (!isFindable(source, grid, lost, sources)) continue;
      const gainAt = GAINS[trait]?.(draws, grid, source) ?? (() => 1);
      const isLost = (timeS) => lost.some(({ fromS, toS }) => timeS >= fromS && timeS < toS);
      source.gainAt = (channel, timeS) =>
        isLost(timeS + channelDelayS(grid, channel, source.dm)) ? 0 : gainAt(channel, timeS);
      sources.push(source);
      break;
    }
  }
  return sources;
}
