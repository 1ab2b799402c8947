import type { PeriodicHit } from "../../../candidates/detection.ts";
import { epochAfter, mjdOf } from "../../../observation/epoch.ts";
import { durationS, type Frame, type Observation } from "../../../observation/observation.ts";
import { findTelescope } from "../../../observation/telescopes.ts";
import { dispersionDelayS } from "../../../signal/dedispersion/dispersion.ts";
import { barycentricDelayS, siteVelocityOverC } from "../../../signal/motion/earth_velocity.ts";

type Stretch = Pick<PeriodicHit, "startFraction" | "endFraction">;
/** A frequency in the search's frame over that in the data's own, at the middle of a stretch. */
export type Doppler = (stretch: Stretch) => number;

const siteOf = ({ telescope }: Observation): number[] | null =>
  findTelescope(telescope)?.siteM ?? null;

export function dopplerOf(source: Observation, frame: Frame): Doppler {
  const { position, start } = source;
  if (frame === source.frame || !position) return () => 1;
  const known = new Map<number, number>();
  return ({ startFraction, endFraction }) => {
    const timeS = (startFraction + endFraction) / 2 * durationS(source);
    if (!known.has(timeS)) {
      const velocity = siteVelocityOverC(position, mjdOf(epochAfter(start, timeS)), siteOf(source));
      known.set(timeS, 1 / (1 - velocity));
    }
    return known.get(timeS)!;
  };
}

/** Of a time in the file at the top of the band. As in PRESTO, it is for infinite frequency. */
export function barycentricMjdOf(source: Observation, timeS: number, dm: number): number {
  const seen = epochAfter(source.start, timeS);
  const delayS = barycentricDelayS(source.position!, mjdOf(seen), siteOf(source));
  return mjdOf(epochAfter(seen, delayS - dispersionDelayS(dm, source.topChannelMhz, Infinity)));
}
