import type { Tool } from "../define.ts";

export const CONVERT_TOOLS: Tool[] = [];
