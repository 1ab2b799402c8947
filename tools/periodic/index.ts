import type { Tool } from "../define.ts";
import { realfft } from "./realfft.ts";
import { rednoise } from "./rednoise.ts";
import { accelsearch } from "./accelsearch.ts";
import { sifting } from "./sifting.ts";
import { prepfold } from "./prepfold.ts";

export const PERIODIC_TOOLS: Tool[] = [
  realfft,
  rednoise,
  accelsearch,
  sifting,
  prepfold,
];
