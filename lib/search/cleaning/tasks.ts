import type { CellStatistics } from "../../signal/interference/cells.ts";
import {
  type Cleaning,
  type CleaningOptions,
  planCleaning,
} from "../../signal/interference/cleaning.ts";
import { blankImpulses, findPulses } from "./impulse_removal.ts";
import { measureCells, measurePeriodicPowers } from "./measuring.ts";
import { cleanSeries } from "./series.ts";
import { writeCleanBlocks } from "./writing.ts";

export const CLEANING_TASKS = {
  ...{ measureCells, measurePeriodicPowers, writeCleanBlocks },
  ...{ findPulses, blankImpulses, cleanSeries },
  planCleaning: (job: CleaningOptions & { stats: CellStatistics }): Cleaning =>
    planCleaning(job.stats, job),
};
