// The tutorial's data: a night of four beams, and ten days of following up its binary pulsar.
import { EclipticGeoMoon, KM_PER_AU } from "astronomy-engine";
import { join } from "path";
import { beamGain } from "../../observation/beam.ts";
import { epochOf } from "../../observation/epoch.ts";
import { separationDeg, shifted, type SkyPosition } from "../../observation/sky.ts";
import { findTelescope } from "../../observation/telescopes.ts";
import { SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S, UNIX_EPOCH_MJD } from "../../signal/constants.ts";
import { barycentricDelayS } from "../../signal/motion/earth_velocity.ts";
import { orbitFromNode, orbitStateAt } from "../../signal/motion/orbit.ts";
import type { Burst, Pulsar } from "../../signal/simulation/injection.ts";
import {
  DEFAULT_SIMULATION,
  type SimulatedObservation,
  writeSimulatedFilterbank,
} from "./simulated_file.ts";

const NIGHT_MJD = 60_000.8;
const TELESCOPE = "Effelsberg";
const BEAM_WIDTH_DEG = 0.15;
/** Near the pole of the ecliptic, where the errors of our model of the Earth's orbit do not show. */
const FIELD = { raDeg: 270, decDeg: 66.5 };

export const DEMO_PULSAR = {
  position: shifted(FIELD, 0.01, 0.02),
  periodS: 0.008123456,
  dm: 26.4,
  orbitDays: 0.7312,
  semiMajorAxisLtS: 0.912,
};
export const DEMO_REPEATER = { periodS: 1.873, dm: 62 };
/** On the axis of a beam, in one second. */
const PULSAR_SNR = 13;
/** The turn and the S/N of each burst. As in an RRAT, one outshines the rest. */
const BURSTS = [[1, 12], [4, 11], [9, 30], [11, 12], [16, 14]];

/** East and north of the field's centre, in degrees. The last holds the repeater. */
const BEAMS = [[0, 0.07], [0.06, -0.035], [-0.06, -0.035], [0.6, 0]];
/** Uneven and growing, so that each gap can be bridged by what is known before it. */
const FOLLOW_UP_DAYS = [
  ...[0.93, 0.971, 1.057, 1.181, 1.34, 1.87, 2.26],
  ...[3.11, 3.92, 5.17, 6.38, 7.83, 10.04],
];

const INTERFERENCE = {
  loudChannel: { channel: 10, gain: 6 },
  mains: { frequencyHz: 50, amplitude: 0.02 },
};
const RADAR: Pulsar = { periodS: 0.2718, dm: 0, widthS: 0.01, snr: 25 };
const LIGHTNING: Burst = { timeS: 12.3, dm: 0, widthS: 0.004, snr: 30 };

const EARTH_AND_MOON_OVER_MOON = 82.3;

/** How far the Moon moves the Earth north of the ecliptic, which that model leaves out. */
function northwardsS(mjd: number): number {
  const { dist, lat } = EclipticGeoMoon(new Date((mjd - UNIX_EPOCH_MJD) * SECONDS_PER_DAY * 1000));
  const moonM = 1000 * KM_PER_AU * dist * Math.sin(lat * Math.PI / 180);
  return -moonM / EARTH_AND_MOON_OVER_MOON / SPEED_OF_LIGHT_M_S;
}

/** The pulsar's phase in the pulse that reaches the telescope then. */
function turnsAt(mjd: number, afterS: number): number {
  const { position, periodS, orbitDays, semiMajorAxisLtS } = DEMO_PULSAR;
  const orbit = orbitFromNode(orbitDays * SECONDS_PER_DAY, semiMajorAxisLtS, NIGHT_MJD, [0, 0]);
  const { siteM } = findTelescope(TELESCOPE)!;
  const timeS = (mjd - NIGHT_MJD) * SECONDS_PER_DAY + afterS + northwardsS(mjd) +
    barycentricDelayS(position, mjd + afterS / SECONDS_PER_DAY, siteM);
  return (timeS - orbitStateAt(orbit, NIGHT_MJD + timeS / SECONDS_PER_DAY).delayS) / periodS;
}

function observe(
  mjd: number,
  position: SkyPosition,
  numSamples: number,
  seed: number,
): SimulatedObservation {
  const setup = { ...DEFAULT_SIMULATION, telescope: TELESCOPE, start: epochOf(mjd) };
  const lengthS = numSamples * setup.sampleTimeS;
  const [first, middle, last] = [0, 0.5, 1].map((share) => turnsAt(mjd, share * lengthS));
  const periodS = lengthS / (last - first);
  const gain = beamGain(separationDeg(position, DEMO_PULSAR.position) / BEAM_WIDTH_DEG);
  const pulsar = {
    ...{ periodS, dm: DEMO_PULSAR.dm, widthS: 6e-4, phase: Math.ceil(first) - first },
    accelerationMS2: 4 * (first - 2 * middle + last) / lengthS ** 2 * periodS * SPEED_OF_LIGHT_M_S,
    snr: PULSAR_SNR * gain * Math.sqrt(lengthS),
  };
  return { ...setup, ...INTERFERENCE, position, numSamples, seed, signals: [pulsar] };
}

/** Gives the files' names, from `folder`. */
export async function writeDemoNight(folder: string): Promise<string[]> {
  const bursts = BURSTS.map(([turn, snr]): Burst => (
    { timeS: turn * DEMO_REPEATER.periodS, dm: DEMO_REPEATER.dm, widthS: 0.004, snr }
  ));
  const files = new Map<string, SimulatedObservation>();
  for (const [at, [eastDeg, northDeg]] of BEAMS.entries()) {
    const beam = observe(NIGHT_MJD, shifted(FIELD, eastDeg, northDeg), 2 ** 17, at + 1);
    beam.signals!.push(RADAR, LIGHTNING, ...at === BEAMS.length - 1 ? bursts : []);
    files.set(`night/beam${at + 1}.fil`, beam);
  }
  for (const [at, days] of FOLLOW_UP_DAYS.entries()) {
    const name = `follow-up/obs${String(at + 1).padStart(2, "0")}.fil`;
    files.set(name, observe(NIGHT_MJD + days, shifted(FIELD, 0.005, 0.015), 2 ** 16, at + 10));
  }
  for (const [name, observation] of files) {
    await Deno.mkdir(join(folder, name, ".."), { recursive: true });
    await writeSimulatedFilterbank(join(folder, name), observation);
  }
  return [...files.keys()];
}
