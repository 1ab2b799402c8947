import type { Tool } from "../define.ts";
import { measureSensitivity } from "./measure_sensitivity.ts";

export const SENSITIVITY_TOOLS: Tool[] = [measureSensitivity];
