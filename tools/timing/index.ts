import type { Tool } from "../define.ts";

export const TIMING_TOOLS: Tool[] = [];
