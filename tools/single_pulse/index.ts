import type { Tool } from "../define.ts";
import { singlePulseSearch } from "./single_pulse_search.ts";

export const SINGLE_PULSE_TOOLS: Tool[] = [
  singlePulseSearch,
];
