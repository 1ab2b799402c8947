import type { Frame } from "../../observation/observation.ts";

export type EngineName = "presto" | "builtin";

/** Trial DMs `dmLow + i * dmStep` that are dedispersed, searched and checkpointed together. */
export interface DmBatch {
  name: string;
  dmLow: number;
  dmStep: number;
  numDms: number;
  downsample: number;
}

export interface FourierPass {
  zmax: number;
  wmax: number;
  numHarmonics: number;
  /** The series is cut into this many equal pieces, each searched alone. */
  numSegments: number;
}

/** All that a search will do, as data. It is stored, so that a resumed search does the same. */
export interface SearchPlan {
  engine: EngineName;
  frame: Frame;
  mask: { source: "find" | "given" | "none"; intervalS: number };
  /** For raw data the trials always include DM 0, to which vetting compares. A .dat is one trial. */
  batches: DmBatch[];
  /** The range of fundamental frequencies. */
  periodic: { minHz: number; maxHz: number; passes: FourierPass[] } | null;
  singlePulse: { thresholdSigma: number; maxWidthS: number } | null;
  maxFolds: number;
  keepIntermediates: boolean;
}

export function trialDms({ dmLow, dmStep, numDms }: DmBatch): number[] {
  return Array.from({ length: numDms }, (_, index) => Number((dmLow + index * dmStep).toFixed(6)));
}
