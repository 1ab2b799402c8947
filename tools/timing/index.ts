import type { Tool } from "../define.ts";
import { binaryInfo } from "./binary_info.ts";
import { comparePeriods } from "./compare_periods.ts";
import { fitOrbit } from "./fit_orbit.ts";
import { fitTiming } from "./fit_timing.ts";
import { getToas } from "./get_toas.ts";
import { pfd2png } from "./pfd2png.ts";
import { pfd2psrfits } from "./pfd2psrfits.ts";
import { pfdzap } from "./pfdzap.ts";
import { sumProfiles } from "./sum_profiles.ts";

export const TIMING_TOOLS: Tool[] = [
  getToas,
  pfdzap,
  pfd2png,
  pfd2psrfits,
  sumProfiles,
  comparePeriods,
  binaryInfo,
  fitOrbit,
  fitTiming,
];
