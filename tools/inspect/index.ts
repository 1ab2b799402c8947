import type { Tool } from "../define.ts";

export const INSPECT_TOOLS: Tool[] = [];
