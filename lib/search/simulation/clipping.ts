import type { SampledBand } from "../../signal/dedispersion/dispersion.ts";
import { Injector, type Signal } from "../../signal/simulation/injection.ts";

/** Measures how much of an injected signal is lost where samples reach their highest value. */
export class ClippingGauge {
  readonly #injectors: Injector[];
  #askedEnergy = 0;
  #keptEnergy = 0;

  /** `noise` is each channel's standard deviation, in counts. */
  constructor(
    grid: SampledBand,
    signals: Signal[],
    private readonly noise: number[],
    private readonly bitsPerSample: number,
  ) {
    this.#injectors = signals.map((signal) => new Injector(grid, signal, noise));
  }

  /** `counts` hold the signals, and are not yet clipped. */
  add(counts: Float32Array, firstSample: number): void {
    const top = 2 ** this.bitsPerSample - 1;
    const pulses = new Float32Array(counts.length);
    for (const injector of this.#injectors) injector.addTo(pulses, firstSample);
    for (let at = 0; at < pulses.length; at++) {
      if (pulses[at] === 0) continue;
      const sigma = this.noise[at % this.noise.length];
      const kept = Math.max(0, pulses[at] - Math.max(0, counts[at] - top));
      this.#askedEnergy += (pulses[at] / sigma) ** 2;
      this.#keptEnergy += (kept / sigma) ** 2;
    }
  }

  /** Of the S/N, for a filter matched to the clipped pulse. */
  get keptShare(): number {
    return this.#askedEnergy > 0 ? Math.sqrt(this.#keptEnergy / this.#askedEnergy) : 1;
  }
}
