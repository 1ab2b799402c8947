export { foldDm, type PeriodTerms, type Pfd, samplesFolded } from "./pfd/layout.ts";
export { newPfd } from "./pfd/new.ts";
export { readPfd } from "./pfd/read.ts";
export { writePfd } from "./pfd/write.ts";
export { type BestProfile, bestProfile } from "./pfd/profile.ts";
