import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { type Birds, readBirds } from "../../lib/formats/presto/birds.ts";
import { readPar } from "../../lib/formats/timing/par.ts";
import { joinObservations } from "../../lib/formats/raw/raw_data.ts";
import { openRawOrSeries } from "../../lib/presto/fold_input.ts";
import { openMask, requireMaskFits } from "../../lib/presto/mask.ts";
import { type DataInput, openRawData } from "../../lib/presto/raw_data.ts";
import type { InputFile, PathGuard } from "../../lib/runs/path_guard.ts";
import { fromPar, type KnownSource } from "../../lib/formats/timing/catalogue.ts";
import type { Arguments } from "../define.ts";
import { file, fileList, optional } from "../file_parameters.ts";
import { barycenter, dm, harmonicCount, runId } from "../parameters.ts";
import { cleaningModeSchema } from "../../lib/search/cleaning/modes.ts";
import { ENGINE_NAMES } from "../../lib/search/engines/index.ts";
import type { SearchWishes } from "../../lib/search/methods/method.ts";

const openKnownSource = async ({ path }: InputFile): Promise<KnownSource> =>
  fromPar(await readPar(path));
const openToClean = (input: InputFile, guard: PathGuard): Promise<DataInput> =>
  openRawOrSeries(input, guard, { willBeMended: true });
const openBirds = ({ path }: InputFile): Promise<Birds> => readBirds(path);
const periodS = z.number().min(1e-5).max(1000).optional();

export const searchFiles = {
  input_file: optional(file(openToClean, "Filterbank, PSRFITS or .dat")),
  more_input_files: optional(
    fileList(openRawData, "Later parts of the same observation", { min: 0, max: 999 }),
  ),
  mask_file: optional(file(openMask, "Default: made from the data")),
  zaplist_file: optional(file(openBirds, ".zaplist or .birds")),
  par_files: optional(fileList(openKnownSource, "Known pulsars to match", { min: 0, max: 1024 })),
};

export const searchInput = {
  engine: z.enum(ENGINE_NAMES).default("presto").describe(
    "builtin: many times faster, needs no PRESTO",
  ),
  mode: z.enum(["both", "periodic", "single_pulse"]).default("both"),
  dm_low: dm.optional(),
  dm_high: dm.optional().describe("Default 1000"),
  dm_step: z.number().min(1e-4).max(1000).optional().describe("Default: planned"),
  zmax: z.int().min(0).max(1200).optional().describe("Largest drift in Fourier bins; default 50"),
  wmax: z.int().min(0).max(1200).optional().describe("Jerk search; slow"),
  numharm: harmonicCount.optional(),
  min_period_s: periodS,
  max_period_s: periodS,
  segments: z.int().min(1).max(64).optional().describe(
    "Also search this many pieces, for tight binaries",
  ),
  max_folds: z.int().min(0).max(500).optional().describe("Default 20"),
  cleaning: cleaningModeSchema.default("auto").describe(
    "mask: leave impulses and gain steps in; off: mend only broken samples",
  ),
  barycenter,
  keep_intermediates: z.boolean().default(false),
  dry_run: z.boolean().default(false).describe("Only plan and estimate"),
  resume_run_id: runId.optional().describe("Alone: go on with a stopped search"),
};

export type SearchArguments = Arguments<typeof searchInput, typeof searchFiles>;

/** The names of the arguments that are neither a default nor what they were before. */
export function changedArguments(
  given: Record<string, unknown>,
  before: Record<string, unknown>,
): string[] {
  const defaults: Record<string, unknown> = z.object(searchInput).parse({});
  return Object.keys({ ...searchFiles, ...searchInput }).filter((name) =>
    ![undefined, defaults[name], before[name]].some((same) => isDeepStrictEqual(same, given[name]))
  );
}

export function sourceOf(
  { input_file, more_input_files = [], mask_file }: SearchArguments,
): DataInput {
  if (!input_file) throw invalidArgument("input_file is missing", "Give a file, or resume_run_id.");
  if (input_file.observation.inf) {
    if (more_input_files.length === 0 && !mask_file) return input_file;
    throw invalidArgument(
      "more_input_files and mask_file apply to raw data, not to a .dat",
      "Leave them out.",
    );
  }
  const observation = joinObservations(
    [input_file, ...more_input_files].map((part) => part.observation),
  );
  requireMaskFits(mask_file, observation);
  return { file: input_file.file, observation };
}

export function wishesOf(args: SearchArguments): SearchWishes {
  return {
    mode: args.mode,
    dmLow: args.dm_low,
    dmHigh: args.dm_high,
    dmStep: args.dm_step,
    zmax: args.zmax,
    wmax: args.wmax,
    numHarmonics: args.numharm,
    minPeriodS: args.min_period_s,
    maxPeriodS: args.max_period_s,
    numSegments: args.segments,
    maxFolds: args.max_folds,
    cleaning: args.cleaning,
    hasMask: args.mask_file !== undefined,
    keepIntermediates: args.keep_intermediates,
  };
}
