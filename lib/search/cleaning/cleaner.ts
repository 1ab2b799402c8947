// The passes of the cleaner, in order. Each runs on the Workers.
import type { Mask } from "../../formats/presto/mask.ts";
import { durationS } from "../../observation/observation.ts";
import type { Span } from "../../signal/interference/blank_spectra.ts";
import { cellGrid, newCellStatistics, sharedFloats } from "../../signal/interference/cells.ts";
import { type PeriodicPowers, stretchSamplesOf } from "../../signal/interference/periodic_power.ts";
import type { Pool } from "../workers/pool.ts";
import type { Report } from "../workers/report.ts";
import type { CopyLayout } from "./copy_file.ts";
import { type ImpulseJob, numImpulseChunks } from "./impulse_removal.ts";
import { cellsOfMask, type FoundMask } from "./mask_files.ts";
import type { CleaningMode } from "./modes.ts";
import { countTaken, type Taken } from "./taken.ts";
import type { RawStretch } from "./tiles.ts";

const MASK_INTERVAL_S = 2;
const LEAST_MASK_INTERVALS = 5;

export interface CleanerJob {
  source: RawStretch;
  /** The file exists, and holds its header. */
  copy: CopyLayout;
  mode: CleaningMode;
  givenMask: Mask | null;
}

export interface CleanerResult {
  taken: Taken;
  /** How much is left of each of some equal stretches of time. */
  realShares: Float32Array;
  /** Null unless the cleaner made the mask itself. */
  foundMask: FoundMask | null;
}

function newPeriodicPowers(source: RawStretch, numBlocks: number): PeriodicPowers {
  const { numChannels, numSamples, sampleTimeS } = source;
  const intervalS = Math.min(MASK_INTERVAL_S, durationS(source) / LEAST_MASK_INTERVALS);
  const intervalSamples = Math.ceil(Math.max(intervalS / sampleTimeS, numSamples / numBlocks));
  return {
    intervalSamples,
    stretchSamples: stretchSamplesOf(source, intervalSamples),
    powers: sharedFloats(Math.ceil(numSamples / intervalSamples) * numChannels),
  };
}

async function removeImpulses(pool: Pool, job: ImpulseJob, report: Report): Promise<Span[]> {
  const chunks = Array.from(
    { length: numImpulseChunks(job.band) },
    (_, chunk) => ({ ...job, chunk }),
  );
  const pulses = (await pool.all("findPulses", chunks, report)).flat();
  return (await pool.run("blankImpulses", { ...job, pulses })).map(({ from, to }) => [from, to]);
}

/** Reads the raw data twice, and a small part of them a third time. */
export async function cleanSpectra(
  pool: Pool,
  { source, copy, mode, givenMask }: CleanerJob,
  report: Report,
): Promise<CleanerResult> {
  const part = (from: number, to: number): Report => (done) => report(from + done * (to - from));
  const grid = cellGrid(source);
  const stats = newCellStatistics(grid);
  const blockShares = pool.shares(grid.numBlocks).map((share) => ({ ...share, source }));
  const measured = await pool.all(
    "measureCells",
    blockShares.map((share) => ({ ...share, stats, findsDropouts: mode !== "off" })),
    part(0, 0.25),
  );
  const dropouts = measured.flatMap((one) => one.dropouts);
  const periodic = mode === "off" || givenMask ? null : newPeriodicPowers(source, grid.numBlocks);
  if (periodic) {
    const shares = pool.shares(periodic.powers.length / grid.numChannels);
    const jobs = shares.map((share) => ({ ...share, source, periodic }));
    await pool.all("measurePeriodicPowers", jobs, part(0.25, 0.35));
  }
  const cleaning = await pool.run("planCleaning", {
    ...{ stats, periodic, levelsSteps: mode === "auto" },
    givenMask: givenMask && cellsOfMask(givenMask, grid, source.firstSample),
  });
  await pool.all(
    "writeCleanBlocks",
    blockShares.map((share) => ({ ...share, copy, cleaning, dropouts })),
    part(0.45, 0.8),
  );
  const { liveChannels } = cleaning;
  const impulses = mode === "auto" && liveChannels.length > 0
    ? await removeImpulses(pool, { band: grid, copy, liveChannels }, part(0.8, 1))
    : [];
  const { taken, realShares } = countTaken(cleaning, dropouts, impulses);
  const mendedShare = measured.reduce((sum, one) => sum + one.numMended, 0) /
    (grid.numChannels * grid.numSamples);
  return {
    // Whole channels or spectra of NaN have been counted, as constant ones.
    taken: {
      ...taken,
      absurd: Math.max(taken.absurd!, mendedShare - taken.dead! - taken.dropout!),
    },
    realShares,
    foundMask: periodic && { stats, periodic, causes: cleaning.causes },
  };
}
