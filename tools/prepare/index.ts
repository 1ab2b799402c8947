import type { Tool } from "../define.ts";
import { rfifind } from "./rfifind.ts";
import { ddplan } from "./ddplan.ts";
import { prepdata } from "./prepdata.ts";
import { prepsubband } from "./prepsubband.ts";

export const PREPARE_TOOLS: Tool[] = [
  rfifind,
  ddplan,
  prepdata,
  prepsubband,
];
