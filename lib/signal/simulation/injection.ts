import { FWHM_PER_SIGMA, SPEED_OF_LIGHT_M_S } from "../constants.ts";
import { channelDelayS, channelSmearS, type SampledBand } from "../dedispersion/dispersion.ts";

const REACH_SIGMAS = 4.5;

interface Pulse {
  dm: number;
  /** Of a matched filter on the dedispersed series, or on its fold; a boxcar gets 0.94 of it. */
  snr: number;
  /** Full width at half maximum of a Gaussian, before sampling and smearing widen it. */
  widthS: number;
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
  const turnsAt = (timeS: number): number => timeS * (startHz + drift * timeS / 2);
  for (let turn = Math.ceil(turnsAt(fromS) - phase); turn + phase <= turnsAt(toS); turn++) {
    yield 2 * (turn + phase) / (startHz + Math.sqrt(startHz ** 2 + 2 * drift * (turn + phase)));
  }
}

/** Adds one dispersed signal to spectra, block by block. */
export class Injector {
  readonly #sigmasS: number[];
  /** The pulse's area in each channel, in units of that channel's noise times seconds. */
  readonly area: number;

  /** `noise` is each channel's standard deviation, from the top; a dead channel gets no signal. */
  constructor(
    private readonly grid: SampledBand,
    private readonly signal: Signal,
    private readonly noise: ArrayLike<number>,
  ) {
    const { sampleTimeS, numSamples, numChannels } = grid;
    this.#sigmasS = Array.from({ length: numChannels }, (_, channel) => {
      const blur = (sampleTimeS ** 2 + channelSmearS(grid, channel, signal.dm) ** 2) / 12;
      return Math.max(Math.sqrt((signal.widthS / FWHM_PER_SIGMA) ** 2 + blur), sampleTimeS / 2);
    });
    const live = this.#sigmasS.filter((_, channel) => noise[channel] > 0);
    const sigmaS = Math.sqrt(live.reduce((sum, value) => sum + value ** 2, 0) / live.length);
    // The integral of the square of a unit-area pulse; a fold also loses the profile's mean.
    let energy = 1 / (2 * Math.sqrt(Math.PI) * sigmaS);
    if ("periodS" in signal) {
      let harmonicPower = 0;
      for (let harmonic = 1; harmonic <= 2 * signal.periodS / sigmaS + 1; harmonic++) {
        harmonicPower += 2 * Math.exp(-((2 * Math.PI * harmonic * sigmaS / signal.periodS) ** 2));
      }
      energy = harmonicPower * numSamples * sampleTimeS / signal.periodS ** 2;
    }
    this.area = signal.snr / Math.sqrt(live.length * energy / sampleTimeS);
  }

  /** `spectra` begin at `firstSample`. Sample n stands for the time n * sampleTimeS. */
  addTo(spectra: Float32Array, firstSample: number): void {
    const { grid, signal } = this;
    const { numChannels, sampleTimeS } = grid;
    const count = spectra.length / numChannels;
    for (let channel = 0; channel < numChannels; channel++) {
      const sigmaS = this.#sigmasS[channel];
      const height = this.area * this.noise[channel] / (sigmaS * Math.sqrt(2 * Math.PI));
      const startS = firstSample * sampleTimeS - channelDelayS(grid, channel, signal.dm);
      const reachS = REACH_SIGMAS * sigmaS;
      const endS = startS + count * sampleTimeS;
      for (
        const timeS of arrivalsS(
          signal,
          grid.numSamples * sampleTimeS,
          startS - reachS,
          endS + reachS,
        )
      ) {
        const first = Math.max(0, Math.ceil((timeS - reachS - startS) / sampleTimeS));
        const last = Math.min(count - 1, Math.floor((timeS + reachS - startS) / sampleTimeS));
        for (let sample = first; sample <= last; sample++) {
          const offset = (startS + sample * sampleTimeS - timeS) / sigmaS;
          spectra[sample * numChannels + channel] += height * Math.exp(-0.5 * offset * offset);
        }
      }
    }
  }
}
