export { drawBurst } from "./burst.ts";
export { candidateTitle, drawCandidate } from "./candidate.ts";
export { requireColourMap } from "./colour_maps.ts";
export { markIfSynthetic, type Plot, type PlotOptions } from "./figure.ts";
export { drawAccelFiles, drawFile } from "./file.ts";
export { drawFold } from "./fold.ts";
export { drawMask } from "./mask.ts";
export type { Fact } from "./numbers.ts";
export { drawOrbit } from "./orbit.ts";
export { drawProfile } from "./profile.ts";
export { drawEvents, drawGroups, drawOverview, drawPeriodsAndDms } from "./scatter.ts";
export { drawPeriods, drawResiduals } from "./timing.ts";
export {
  cutWindow,
  drawRawWaterfall,
  drawWaterfall,
  findPeak,
  requireWindowInside,
} from "./waterfall.ts";
