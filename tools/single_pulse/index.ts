import type { Tool } from "../define.ts";
import { makeSpd } from "./make_spd.ts";
import { plotSpd } from "./plot_spd.ts";
import { rrattrap } from "./rrattrap.ts";
import { singlePulseDiagnostic } from "./single_pulse_diagnostic.ts";
import { singlePulseSearch } from "./single_pulse_search.ts";
import { waterfaller } from "./waterfaller.ts";

export const SINGLE_PULSE_TOOLS: Tool[] = [
  singlePulseSearch,
  rrattrap,
  makeSpd,
  plotSpd,
  waterfaller,
  singlePulseDiagnostic,
];
