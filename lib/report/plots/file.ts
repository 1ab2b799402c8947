import { invalidArgument, quote } from "../../errors.ts";
import { readAccel } from "../../formats/presto/accel.ts";
import { readBestprof } from "../../formats/folds/bestprof.ts";
import { type FileKind, findFileKind } from "../../formats/file_kind.ts";
import { readInf } from "../../formats/presto/inf.ts";
import { readMask } from "../../formats/presto/mask.ts";
import { durationS } from "../../observation/observation.ts";
import { readPar } from "../../formats/timing/par.ts";
import { readPfd } from "../../formats/folds/pfd.ts";
import { readTemplate } from "../../formats/folds/profile.ts";
import { readGroups } from "../../formats/pulses/pulse_groups.ts";
import { readObservation } from "../../formats/raw/raw_data.ts";
import { readRfiStats } from "../../formats/presto/rfi_stats.ts";
import { readSpd } from "../../formats/pulses/spd.ts";
import { readAllEvents } from "../../presto/pulse_events.ts";
import { findSideFile, openSpectrum, openTimeSeries } from "../../presto/series.ts";
import type { InputFile, PathGuard } from "../../runs/path_guard.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { drawBurst } from "./burst.ts";
import { bareName, markIfSynthetic, type Plot, type PlotOptions } from "./figure.ts";
import { drawFold } from "./fold.ts";
import { showImage } from "./image_file.ts";
import { drawBandpass, drawMask } from "./mask.ts";
import { DM_UNIT, type Fact, figures, periodText, type Range } from "./numbers.ts";
import { drawOrbit } from "./orbit.ts";
import { drawProfile } from "./profile.ts";
import { drawEvents, drawGroups, drawPeriodsAndDms } from "./scatter.ts";
import { drawSeries, drawSpectrum } from "./series.ts";
import { cutWindow, drawWaterfall, requireWindowInside } from "./waterfall.ts";

// Each keeps a look at raw data within seconds.
const DEFAULT_RAW_VALUES = 2 ** 25;
const MAX_RAW_VALUES = 2 ** 29;

export interface FileOptions extends PlotOptions {
  /** The part of raw data or of a time series to show; by default, from the start. */
  startS?: number;
  durationS?: number;
  /** For raw data. */
  dm?: number;
}

type Drawer = (file: InputFile, options: FileOptions, guard: PathGuard) => Promise<Plot>;

async function drawRaw(file: InputFile, options: FileOptions): Promise<Plot> {
  const observation = await readObservation(file.path);
  const secondsOf = (values: number): number =>
    values / observation.numChannels * observation.sampleTimeS;
  const { startS = 0, dm = 0, durationS: lengthS = secondsOf(DEFAULT_RAW_VALUES) } = options;
  requireWindowInside(observation, startS, lengthS);
  const readS = Math.min(lengthS + sweepS(observation, dm), durationS(observation) - startS);
  if (readS > secondsOf(MAX_RAW_VALUES)) {
    throw invalidArgument(
      `the window and its sweep cover ${figures(readS)} s, too much to show at once`,
      `Ask for under ${figures(secondsOf(MAX_RAW_VALUES), 2)} s, or use presto_waterfaller.`,
    );
  }
  const waterfall = await cutWindow(observation, { startS, durationS: lengthS, dm });
  return await drawWaterfall(waterfall, markIfSynthetic(options, observation.sourceName));
}

async function drawDat(file: InputFile, options: FileOptions, guard: PathGuard): Promise<Plot> {
  const { inf } = await openTimeSeries(file, guard);
  const { startS = 0, durationS: lengthS = Infinity } = options;
  requireWindowInside(inf, startS, lengthS);
  const windowS: Range = [startS, startS + lengthS];
  return await drawSeries(file.path, inf, { ...markIfSynthetic(options, inf.object), windowS });
}

async function drawBestprof(file: InputFile, options: FileOptions): Promise<Plot> {
  const { profile, spin, barycentric, dm, reducedChi2, sigma } = await readBestprof(file.path);
  const facts: Fact[] = [
    [`Period (${barycentric ? "bary" : "topo"})`, periodText(spin.periodS, spin.periodErrorS)],
    ["DM", dm === null ? "not known" : `${dm} ${DM_UNIT}`],
    ["Reduced χ²", reducedChi2.toFixed(3)],
    ["Significance", sigma ? `${sigma} σ` : "not given"],
  ];
  return await drawProfile(profile, facts, options);
}

export async function drawAccelFiles(files: InputFile[], options: PlotOptions): Promise<Plot> {
  const points = [];
  let marked = options;
  for (const { path } of files) {
    const { inf, candidates } = await readAccel(path);
    marked = markIfSynthetic(marked, inf.object);
    for (const { frequencyHz, sigma, number } of candidates) {
      const name = files.length === 1 ? `#${number}` : undefined;
      points.push({ periodS: 1 / frequencyHz, dm: inf.radio?.dm ?? 0, sigma, name });
    }
  }
  return await drawPeriodsAndDms(points, marked);
}

const DRAWERS: Partial<Record<FileKind, Drawer>> = {
  raw: drawRaw,
  dat: drawDat,
  bestprof: drawBestprof,
  profile: async (file, options) => drawProfile(await readTemplate(file.path), [], options),
  pfd: async (file, options) => drawFold(await readPfd(file.path), options),
  spd: async (file, options) => drawBurst(await readSpd(file.path), options),
  par: async (file, options) => drawOrbit(await readPar(file.path), null, options),
  accel: (file, options) => drawAccelFiles([file], options),
  singlepulse: async (file, options) => drawEvents(await readAllEvents([file]), options),
  groups: async (file, options) => drawGroups(await readGroups(file.path), options),
  png: (file, options) => showImage(file.path, options),
  async fft(file, options, guard) {
    const { inf } = await openSpectrum(file, guard);
    return drawSpectrum(file.path, inf, markIfSynthetic(options, inf.object));
  },
  async mask(file, options, guard) {
    const stats = await findSideFile(file, "stats", guard);
    return drawMask(await readMask(file.path), stats && await readRfiStats(stats.path), options);
  },
  async stats(file, options, guard) {
    const [stats, mask] = [await readRfiStats(file.path), await findSideFile(file, "mask", guard)];
    return mask
      ? drawMask(await readMask(mask.path), stats, options)
      : drawBandpass(stats, options);
  },
};

/** The plot that suits a file's content. PostScript needs the sandbox, so it is not among them. */
export async function drawFile(
  file: InputFile,
  guard: PathGuard,
  options: FileOptions = {},
): Promise<Plot> {
  const draw = DRAWERS[await findFileKind(file.path, file.name)];
  if (draw) {
    const inf = /\.(mask|stats|singlepulse|pfd)(\.gz)?$/.test(file.name) &&
      await findSideFile(file, "inf", guard);
    const sourceName = inf ? (await readInf(inf.path)).object : "";
    const title = options.dataName ? `${file.name}, from ${bareName(options.dataName)}` : file.name;
    return await draw(file, markIfSynthetic({ title, ...options }, sourceName), guard);
  }
  throw invalidArgument(
    `there is no plot for a file like ${quote(file.name)}`,
    "Read it with presto_inspect_file. Drawn are raw data, .pfd, profiles, .spd, .singlepulse, " +
      "groups, ACCEL text, .mask, .stats, .dat, .fft, a binary's .par, PNG and PostScript.",
  );
}
