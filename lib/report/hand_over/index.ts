import { publishForCandyJar } from "./candyjar.ts";
import { publishForFetch } from "./fetch.ts";
import { publishForPulsarx } from "./pulsarx.ts";

export const HAND_OVERS = {
  candyjar: publishForCandyJar,
  pulsarx: publishForPulsarx,
  fetch: publishForFetch,
};

export type Program = keyof typeof HAND_OVERS;
