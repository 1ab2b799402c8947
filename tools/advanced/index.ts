import type { Tool } from "../define.ts";

export const ADVANCED_TOOLS: Tool[] = [];
