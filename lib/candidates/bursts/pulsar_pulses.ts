import type { PulseGroup } from "./pulse_groups.ts";
import type { Draft } from "../verdicts.ts";
import { durationS, type Observation } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";

// What noise and the spread of a pulsar's pulse energies add to its mean pulse.
const NOISE_SIGMA = 5;
const ENERGY_SPREAD = 5;
const LONE_ENERGY_SPREAD = 1.5;
const LEAST_PEERS = 3;
const PEER_SHARE = 0.6;
const PHASE_WINDOW_TURNS = 0.06;
const LEAST_IN_PHASE = 3;
const MAX_COMPARED = 500;

/** Of groups by falling sigma, the pulses of this pulsar. A lone far brighter one stays a candidate. */
export function pulsesOf(
  pulsar: Draft,
  groups: PulseGroup[],
  observation: Observation,
): PulseGroup[] {
  const frequencyHz = pulsar.frequency_hz ?? 0;
  const meanSnr = pulsar.snr_or_sigma /
    Math.sqrt(Math.max(1, durationS(observation) * frequencyHz));
  const offsetS = ({ best }: PulseGroup): number => (best.dm - pulsar.dm) * sweepS(observation, 1);
  const pulseS = pulsar.width_sec ?? 0;
  /** The mean pulse's S/N when a wider boxcar or a wrong DM spreads it out. */
  const spreadSnr = (spreadS: number): number =>
    spreadS > pulseS ? meanSnr * Math.sqrt(pulseS / spreadS) : meanSnr;
  // The pulses of a bright pulsar overlap at wrong DMs and make events there that no one pulse explains.
  const isSmear = (group: PulseGroup): boolean =>
    meanSnr > 3 &&
    group.best.sigma <= NOISE_SIGMA + Math.min(meanSnr, 2 * spreadSnr(Math.abs(offsetS(group))));
  // The brighter a pulse, the nearer to its true DM it peaks.
  const atDm = groups.filter((group) =>
    Math.abs(offsetS(group)) <= 3 * (pulsar.dm_error ?? 0) * sweepS(observation, 1) +
        Math.max(group.best.widthS, pulseS) * (0.5 + 12 / group.best.sigma)
  );
  function isOrdinary({ best }: PulseGroup): boolean {
    // Several times the mean is ordinary only for a pulsar that gives other such pulses.
    const hasPeers = atDm.length > LEAST_PEERS &&
      atDm[LEAST_PEERS].best.sigma >= PEER_SHARE * best.sigma;
    return best.sigma <=
      NOISE_SIGMA + (hasPeers ? ENERGY_SPREAD : LONE_ENERGY_SPREAD) * spreadSnr(best.widthS);
  }
  const phase = (group: PulseGroup): number =>
    (group.best.timeS + offsetS(group) / 2) * frequencyHz;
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
