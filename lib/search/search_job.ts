import type { Mask } from "../formats/presto/mask.ts";
import type { KnownSource } from "../formats/timing/catalogue.ts";
import type { DataInput } from "../presto/raw_data.ts";
import type { Checkpoints } from "./checkpoints.ts";
import type { SearchEngines } from "./engines/index.ts";
import type { ZappedBand } from "./methods/method.ts";
import type { SearchPlan } from "./planning/search_plan.ts";

export interface SearchJob {
  plan: SearchPlan;
  engines: SearchEngines;
  source: DataInput;
  givenMask?: Mask | null;
  zapped?: ZappedBand[];
  /** From the user's .par files. Null skips all matching, the catalogue's too. */
  knownSources?: KnownSource[] | null;
  checkpoints?: Checkpoints;
  /** The plan whose trials set the thresholds, where this search is a slice of a wider one. */
  trialsPlan?: SearchPlan;
}
