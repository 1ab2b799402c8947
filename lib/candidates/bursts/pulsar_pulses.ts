import { durationS, type Observation } from "../../observation/observation.ts";
import { SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { logChanceOfPower } from "../../signal/statistics/significance.ts";
import type { Pulse } from "../detection.ts";
import { type Draft, passes } from "../verdicts.ts";
import { WHOLE_BAND } from "./pulse_groups.ts";

export const IN_PHASE = passes("at the pulsar's DM, and in phase with its other pulses");
/** A pulse is compared with this many before and after it, over which the ephemeris is exact. */
const PEERS = 16;
const MOST_CHANCE = 0.05;
/** However wide two pulses are, they share a phase only within this. */
const MOST_TURNS = 0.25;
/** The Earth's speed over that of light: a barycentric period may be off by this much at the site. */
const DOPPLER_SHARE = 1e-4;
/** Fainter pulses of a pulsar neither imitate a burst nor disturb its fit. */
const LEAST_DISTURBING_SNR = 3;
const MOST_NEIGHBOURS = 200;

/** The single pulses of a pulsar: those at its DM that share a phase more often than chance allows. */
export class PulseTrain {
  /** In order of time. */
  readonly pulses: Pulse[];
  readonly #sweepPerDmS: number;
  readonly #frequencyHz: number;
  readonly #atDm: Pulse[];

  constructor(readonly pulsar: Draft, all: Pulse[], private readonly observation: Observation) {
    [this.#sweepPerDmS, this.#frequencyHz] = [sweepS(observation, 1), pulsar.frequency_hz!];
    this.#atDm = all.filter((pulse) => this.#isAtDm(pulse))
      .sort((a, b) => this.#timeS(a) - this.#timeS(b));
    this.pulses = this.#atDm.filter((pulse, at) => this.#isInPhase(pulse, at));
  }

  /** For a pulse that was measured anew: a search may see it brightest far from its DM. */
  holds(pulse: Pulse): boolean {
    const at = this.#atDm.findLastIndex((one) => this.#timeS(one) <= this.#timeS(pulse));
    return this.#isAtDm(pulse) && this.#isInPhase(pulse, at);
  }

  /** The brighter a pulse, the nearer to its true DM it peaks. */
  #isAtDm({ dm, widthS, sigma, part: [from, to] = WHOLE_BAND }: Pulse): boolean {
    const offset = Math.abs(dm - this.pulsar.dm) - 3 * (this.pulsar.dm_error ?? 0);
    return offset * this.#sweepPerDmS * (to - from) <=
      Math.max(widthS, this.pulsar.width_sec ?? 0) * (0.5 + 8 / sigma);
  }

  /** At the top of the band, if it has the pulsar's DM. */
  #timeS({ timeS, dm, part: [from, to] = WHOLE_BAND }: Pulse): number {
    return timeS + (dm - this.pulsar.dm) * this.#sweepPerDmS * (from + to) / 2;
  }

  #turnsAt(timeS: number): number {
    const drift = (this.pulsar.acceleration_m_s2 ?? 0) / SPEED_OF_LIGHT_M_S;
    const sinceS = timeS - durationS(this.observation) / 2;
    return this.#frequencyHz * sinceS * (1 + drift * sinceS / 2);
  }

  /** With its peers around place `at`. */
  #isInPhase(pulse: Pulse, at: number): boolean {
    const { period_error_sec, width_sec } = this.pulsar;
    const slip = DOPPLER_SHARE + 3 * (period_error_sec ?? 0) * this.#frequencyHz;
    const timeS = this.#timeS(pulse);
    let [found, expected] = [0, 0];
    for (const peer of this.#atDm.slice(Math.max(0, at - PEERS), at + PEERS + 1)) {
      const turns = this.#turnsAt(this.#timeS(peer)) - this.#turnsAt(timeS);
      // Two sightings of one pulse say nothing about a period.
      if (Math.round(turns) === 0) continue;
      const widthS = Math.max(width_sec ?? 0, (pulse.widthS + peer.widthS) / 2);
      const allowed = Math.min(MOST_TURNS, widthS * this.#frequencyHz + slip * Math.abs(turns));
      expected += 2 * allowed;
      if (Math.abs(turns - Math.round(turns)) <= allowed) found++;
    }
    // The chance of fewer than n Poisson events is that of n noise powers adding up to their mean.
    return found > 0 && 1 - Math.exp(logChanceOfPower(expected, found)) <= MOST_CHANCE;
  }

  /** The pulses that it predicts between two times, at the phases of the nearest that were seen. */
  between(fromS: number, toS: number): Pulse[] {
    const { snr_or_sigma, dm, width_sec } = this.pulsar;
    const sigma = snr_or_sigma / Math.sqrt(durationS(this.observation) * this.#frequencyHz);
    if (sigma < LEAST_DISTURBING_SNR || this.pulses.length === 0) return [];
    const middleS = (fromS + toS) / 2;
    const away = (pulse: Pulse): number => Math.abs(pulse.timeS - middleS) / pulse.sigma;
    const anchor = this.pulses.reduce((best, pulse) => away(pulse) < away(best) ? pulse : best);
    const [anchorS, periodS] = [this.#timeS(anchor), 1 / this.#frequencyHz];
    const count = Math.min(MOST_NEIGHBOURS, Math.ceil((toS - fromS) / periodS) + 1);
    const first = Math.round((middleS - anchorS) / periodS - count / 2);
    return Array.from({ length: count + 1 }, (_, at) => (
      { dm, sigma, widthS: width_sec ?? anchor.widthS, timeS: anchorS + (first + at) * periodS }
    ));
  }
}
