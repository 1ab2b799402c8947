import { SPEED_OF_LIGHT_M_S } from "../signal/constants.ts";
import { centreMhz, type Observation } from "./observation.ts";
import { findTelescope } from "./telescopes.ts";

// Small for a pulsar telescope, so that its beam is rather too wide than too narrow.
const UNKNOWN_DISH_M = 25;
const WAVELENGTHS_PER_WIDTH = 1.2;
const FIRST_SIDE_LOBE = 0.0175;

export function dishM({ telescope }: Observation): number {
  return findTelescope(telescope)?.dishM ?? UNKNOWN_DISH_M;
}

/** The full width at half power. For an array it is that of one element. */
export function beamWidthDeg(observation: Observation): number {
  const wavelengthM = SPEED_OF_LIGHT_M_S / (1e6 * (centreMhz(observation) || 1400));
  return WAVELENGTHS_PER_WIDTH * wavelengthM / dishM(observation) * 180 / Math.PI;
}

/** Relative to the axis: a Gaussian main lobe, then the envelope of a round dish's side lobes. */
export function beamGain(offsetInWidths: number): number {
  const sideLobes = 8 / Math.PI / (Math.PI * WAVELENGTHS_PER_WIDTH * offsetInWidths) ** 3;
  return Math.max(0.5 ** (4 * offsetInWidths ** 2), Math.min(FIRST_SIDE_LOBE, sideLobes));
}
