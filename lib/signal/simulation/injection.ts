import { FWHM_PER_SIGMA, SPEED_OF_LIGHT_M_S } from "../constants.ts";
import {
  channelDelayS,
  channelMhz,
  channelSmearS,
  type SampledBand,
} from "../dedispersion/dispersion.ts";
import { meanOf } from "../statistics/robust.ts";

const REACH_SIGMAS = 4.5;
const REACH_TAILS = 8;
const SCATTERING_INDEX = -4;
// A burst's spectrum is summed like that of a pulsar which repeats after this many of its lengths.
const BURST_SPACING = 8;

interface Pulse {
  dm: number;
  /** Of a matched filter on the dedispersed series, or on its fold; a boxcar gets 0.94 of it. */
  snr: number;
  /** Full width at half maximum of a Gaussian, before sampling and smearing widen it. */
  widthS: number;
  /** The 1/e time of its tail at the middle of the band. */
  scatteringS?: number;
  /** The first and last channel that it lights, from the top; `snr` is then that of these alone. */
  channels?: [number, number];
  /** The relative height of the pulse that reaches the top of the band at a time. */
  gainAt?(channel: number, timeS: number): number;
}

export interface Burst extends Pulse {
  /** At the top of the band. */
  timeS: number;
}

export interface Pulsar extends Pulse {
  /** At mid-observation. */
  periodS: number;
  /** Positive while the frequency rises, as in accelsearch. */
  accelerationMS2?: number;
  /** When the first pulse reaches the top of the band, in turns; 0.5 if absent. */
  phase?: number;
  /** For any other motion: the turns by a time, at a period within a percent of `periodS`. */
  turnsAt?(timeS: number): number;
}

export type Signal = Burst | Pulsar;

/** Arrival times at the top of the band between two times. */
function* arrivalsS(
  signal: Signal,
  lengthS: number,
  fromS: number,
  toS: number,
): Generator<number> {
  if ("timeS" in signal) return yield signal.timeS;
  const { periodS, accelerationMS2 = 0, phase = 0.5 } = signal;
  const drift = accelerationMS2 / SPEED_OF_LIGHT_M_S / periodS;
  const startHz = 1 / periodS - drift * lengthS / 2;
  const { turnsAt = (timeS: number): number => timeS * (startHz + drift * timeS / 2) } = signal;
  for (let turn = Math.ceil(turnsAt(fromS) - phase); turn + phase <= turnsAt(toS); turn++) {
    let timeS = fromS;
    for (let round = 0; round < 6; round++) timeS += (turn + phase - turnsAt(timeS)) * periodS;
    yield timeS;
  }
}

/** The pulse in one channel: a Gaussian with an exponential tail. */
interface ChannelPulse {
  channel: number;
  sigmaS: number;
  tailS: number;
  /** What is left of the tail after one sample. */
  decay: number;
  /** Over all its pulses. */
  meanGain: number;
}

function channelPulse(grid: SampledBand, signal: Signal, channel: number): ChannelPulse {
  const { sampleTimeS, numSamples, numChannels } = grid;
  const { widthS, dm, scatteringS = 0, gainAt } = signal;
  const blur = (sampleTimeS ** 2 + channelSmearS(grid, channel, dm) ** 2) / 12;
  const sigmaS = Math.max(Math.sqrt((widthS / FWHM_PER_SIGMA) ** 2 + blur), sampleTimeS / 2);
  const tailS = scatteringS *
    (channelMhz(grid, channel) / channelMhz(grid, (numChannels - 1) / 2)) ** SCATTERING_INDEX;
  const lengthS = numSamples * sampleTimeS;
  const gains = gainAt
    ? Array.from(arrivalsS(signal, lengthS, 0, lengthS), (timeS) => gainAt(channel, timeS))
    : [1];
  return { channel, sigmaS, tailS, decay: Math.exp(-sampleTimeS / tailS), meanGain: meanOf(gains) };
}

/** The power at one frequency in the dedispersed sum of pulses of unit area. */
function powerAt(pulses: ChannelPulse[], frequencyHz: number, sampleTimeS: number): number {
  const omega = 2 * Math.PI * frequencyHz;
  const [cos, sin] = [Math.cos(omega * sampleTimeS), Math.sin(omega * sampleTimeS)];
  let [real, imaginary] = [0, 0];
  for (const { sigmaS, decay, meanGain } of pulses) {
    const size = meanGain * Math.exp(-0.5 * (omega * sigmaS) ** 2) * (1 - decay) /
      (1 - 2 * decay * cos + decay ** 2);
    real += size * (1 - decay * cos);
    imaginary += size * decay * sin;
  }
  return real ** 2 + imaginary ** 2;
}

const reachS = ({ sigmaS, tailS }: ChannelPulse): number =>
  REACH_SIGMAS * sigmaS + REACH_TAILS * tailS;

/** Adds one dispersed signal to spectra, block by block. */
export class Injector {
  readonly #pulses: ChannelPulse[];
  /** The pulse's area in each channel, in units of that channel's noise times seconds. */
  readonly area: number;

  /**
   * `noise` is each channel's standard deviation, from the top; a dead channel gets no signal.
   * `redness` is the noise power in the dedispersed series over that of its white part.
   */
  constructor(
    private readonly grid: SampledBand,
    private readonly signal: Signal,
    private readonly noise: ArrayLike<number>,
    redness: (frequencyHz: number) => number = () => 1,
  ) {
    const { sampleTimeS, numSamples, numChannels } = grid;
    const [first, last] = signal.channels ?? [0, numChannels - 1];
    const pulses = this.#pulses = Array.from({ length: last - first + 1 }, (_, at) => first + at)
      .filter((channel) => noise[channel] > 0)
      .map((channel) => channelPulse(grid, signal, channel));
    this.area = 0;
    if (pulses.length === 0) return;
    // A fold loses the profile's mean, so a pulsar's harmonics begin at the first.
    const [periodS, turns, lowest] = "periodS" in signal
      ? [signal.periodS, numSamples * sampleTimeS / signal.periodS, 1]
      : [BURST_SPACING * reachS(pulses[pulses.length - 1]), 1, 0.5];
    let power = 0;
    for (let harmonic = lowest; harmonic <= periodS / pulses[0].sigmaS + 1; harmonic++) {
      power += 2 * powerAt(pulses, harmonic / periodS, sampleTimeS) / redness(harmonic / periodS);
    }
    this.area = signal.snr / Math.sqrt(turns * power / periodS / sampleTimeS / pulses.length);
  }

  /** `spectra` begin at `firstSample`. Sample n stands for the time n * sampleTimeS. */
  addTo(spectra: Float32Array, firstSample: number): void {
    const { grid, signal } = this;
    const { numChannels, sampleTimeS, numSamples } = grid;
    const count = spectra.length / numChannels;
    for (const pulse of this.#pulses) {
      const { channel, sigmaS, decay } = pulse;
      const unitHeight = this.area * this.noise[channel] / (sigmaS * Math.sqrt(2 * Math.PI));
      const startS = firstSample * sampleTimeS - channelDelayS(grid, channel, signal.dm);
      const [beforeS, afterS] = [REACH_SIGMAS * sigmaS, reachS(pulse)];
      const [fromS, toS] = [startS - afterS, startS + count * sampleTimeS + beforeS];
      for (const timeS of arrivalsS(signal, numSamples * sampleTimeS, fromS, toS)) {
        if (timeS < fromS) continue;
        const height = unitHeight * (signal.gainAt?.(channel, timeS) ?? 1);
        const first = Math.ceil((timeS - beforeS - startS) / sampleTimeS);
        const last = Math.min(count - 1, Math.floor((timeS + afterS - startS) / sampleTimeS));
        for (let sample = first, level = 0; sample <= last; sample++) {
          const offset = (startS + sample * sampleTimeS - timeS) / sigmaS;
          level = decay * level + (1 - decay) * Math.exp(-0.5 * offset * offset);
          if (sample >= 0) spectra[sample * numChannels + channel] += height * level;
        }
      }
    }
  }
}
