import type { PulseGroup } from "./pulse_groups.ts";
import type { SourceFacts } from "./source.ts";
import type { Draft } from "./verdicts.ts";

// What noise and the spread of a pulsar's pulse energies add to its mean pulse.
const NOISE_SIGMA = 7;
const ENERGY_SPREAD = 5;
const PHASE_WINDOW_TURNS = 0.06;
const LEAST_IN_PHASE = 3;
const MAX_COMPARED = 500;

/** The groups that are pulses of this pulsar. A lone far brighter one at its DM stays a candidate. */
export function pulsesOf(pulsar: Draft, groups: PulseGroup[], facts: SourceFacts): PulseGroup[] {
  const frequencyHz = pulsar.frequency_hz ?? 0;
  const meanSnr = pulsar.snr_or_sigma / Math.sqrt(Math.max(1, facts.lengthS * frequencyHz));
  const sweepS = ({ best }: PulseGroup): number => (best.dm - pulsar.dm) * facts.sweepPerDmS;
  const isOrdinary = ({ best }: PulseGroup): boolean =>
    best.sigma <= NOISE_SIGMA + ENERGY_SPREAD * meanSnr;
  // The pulses of a bright pulsar overlap at wrong DMs and make events there that no one pulse explains.
  const isSmear = (group: PulseGroup): boolean =>
    meanSnr > 3 && group.best.sigma <= NOISE_SIGMA + meanSnr;
  const atDm = groups.filter((group) =>
    Math.abs(sweepS(group)) <= 3 * Math.max(group.best.widthS, pulsar.width_sec ?? 0)
  );
  const phase = (group: PulseGroup): number => (group.best.timeS + sweepS(group) / 2) * frequencyHz;
  const compared = atDm.slice(0, MAX_COMPARED).map(phase);
  function isInPhase(group: PulseGroup): boolean {
    const apart = compared.map((other) =>
      Math.abs(other - phase(group) - Math.round(other - phase(group)))
    );
    const count = apart.filter((turns) => turns < PHASE_WINDOW_TURNS).length;
    return count >= Math.max(LEAST_IN_PHASE, compared.length / 4);
  }
  const own = new Set(atDm.filter((group) => isOrdinary(group) || isInPhase(group)));
  return groups.filter((group) =>
    own.has(group) || (isSmear(group) && group.best.widthS * frequencyHz > 0.05)
  );
}
