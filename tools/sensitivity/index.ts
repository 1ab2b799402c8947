import type { Tool } from "../define.ts";

export const SENSITIVITY_TOOLS: Tool[] = [];
