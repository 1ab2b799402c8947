import { ADVANCED_TOOLS } from "./advanced/index.ts";
import { CONVERT_TOOLS } from "./convert/index.ts";
import { CORE_TOOLS } from "./core/index.ts";
import type { Tool } from "./define.ts";
import { INSPECT_TOOLS } from "./inspect/index.ts";
import { PERIODIC_TOOLS } from "./periodic/index.ts";
import { PREPARE_TOOLS } from "./prepare/index.ts";
import { REPORT_TOOLS } from "./report/index.ts";
import { SEARCH_TOOLS } from "./search/index.ts";
import { SENSITIVITY_TOOLS } from "./sensitivity/index.ts";
import { SINGLE_PULSE_TOOLS } from "./single_pulse/index.ts";
import { TIMING_TOOLS } from "./timing/index.ts";
import { ZAP_TOOLS } from "./zap/index.ts";

export const TOOL_GROUPS: Record<string, Tool[]> = {
  "Searching in one call": [...SEARCH_TOOLS, ...SENSITIVITY_TOOLS],
  "Set-up, files and runs": CORE_TOOLS,
  "Looking at files and candidates": INSPECT_TOOLS,
  "Converting raw data": CONVERT_TOOLS,
  "Masking and dedispersing": PREPARE_TOOLS,
  "Removing interference": ZAP_TOOLS,
  "Periodic signals": PERIODIC_TOOLS,
  "Further Fourier searches": ADVANCED_TOOLS,
  "Folds, timing and ephemerides": TIMING_TOOLS,
  "Single pulses": SINGLE_PULSE_TOOLS,
  "Reports": REPORT_TOOLS,
};

export const TOOLS: Tool[] = Object.values(TOOL_GROUPS).flat();
