import type { Tool } from "../define.ts";

export const ZAP_TOOLS: Tool[] = [];
