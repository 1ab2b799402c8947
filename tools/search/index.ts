import type { Tool } from "../define.ts";

export const SEARCH_TOOLS: Tool[] = [];
