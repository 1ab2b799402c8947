import type { Tool } from "../define.ts";

export const REPORT_TOOLS: Tool[] = [];
