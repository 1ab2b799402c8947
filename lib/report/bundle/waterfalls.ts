import type { Settings } from "../../config/settings.ts";
import { invalidArgument, quote } from "../../errors.ts";
import { type Mask, readMask } from "../../formats/presto/mask.ts";
import { durationS } from "../../observation/observation.ts";
import { badFile } from "../../formats/text.ts";
import { openParts } from "../../presto/raw_data.ts";
import { PathGuard } from "../../runs/path_guard.ts";
import { MAX_DOPPLER, SECONDS_PER_DAY } from "../../signal/constants.ts";
import { byInterest, type Listed } from "../../candidates/listed.ts";
import type { Findings } from "../findings/findings.ts";
import { orSkipped, productsOf } from "../../runs/run_folders.ts";
import { readImage } from "../plots/image_file.ts";
import type { Plot } from "../plots/index.ts";
import { cutWindow, drawWaterfall, type WaterfallWindow } from "../plots/waterfall.ts";
import type { Report } from "../report.ts";
import { describeCandidate } from "../wording.ts";
import { fileStem } from "./folder.ts";
import type { Recording } from "../../formats/recording.ts";
import { mjdOf } from "../../observation/epoch.ts";

const SUBBANDS = 32;
const SAME_START_DAYS = 1e-3 / SECONDS_PER_DAY;
/** Barycentring moves the start of a series by up to 500 s. */
const SAME_EPOCH_DAYS = 600 / SECONDS_PER_DAY;

export interface WaterfallWishes {
  selection: "one" | "top_n" | "all";
  topCount: number;
  candidateId?: string;
  minSigma?: number;
  minDm?: number;
  maxDm?: number;
  windowS?: number;
  /** If absent, each candidate is cut from the data in which it was found. */
  data?: Recording;
}

/** The bursts to draw. One burst seen at many DMs is drawn once. */
export function chooseBursts({ candidates }: Findings, wishes: WaterfallWishes): Listed[] {
  const { selection, topCount, candidateId, minSigma, minDm, maxDm } = wishes;
  const bursts = candidates.filter(({ dm, time_sec }) => dm !== null && time_sec !== null)
    .sort(byInterest);
  if (candidateId !== undefined) {
    const named = bursts.filter(({ candidate_id }) => candidate_id === candidateId);
    if (named.length > 0) return named;
    const remedy = "Take the id of a row with a time from presto_export_candidates_csv.";
    throw invalidArgument(`these runs hold no burst ${quote(candidateId)}`, remedy);
  }
  const wanted = bursts.filter(({ duplicate_of, snr_or_sigma, dm }) =>
    !duplicate_of && snr_or_sigma >= (minSigma ?? -Infinity) && dm! >= (minDm ?? -Infinity) &&
    dm! <= (maxDm ?? Infinity)
  );
  return wanted.slice(0, { one: 1, top_n: topCount, all: Infinity }[selection]);
}

async function openData(
  { searches, observationsByRun }: Findings,
  settings: Settings,
  { input_file, source_run_id }: Listed,
  given: Recording | undefined,
): Promise<Recording> {
  const paths = searches.find(({ stored }) => stored.runId === source_run_id)?.stored
    .input_files;
  const parts = paths ?? (input_file ? [input_file] : []);
  const own = parts.length > 0
    ? await openParts(new PathGuard(settings), parts).catch(() => null)
    : null;
  const found = observationsByRun.get(source_run_id);
  // The start of a series is all that can be compared with its raw data.
  const isOther = (data: Recording): boolean => {
    const apartDays = Math.abs(mjdOf(data.start) - (found && mjdOf(found.start) || NaN));
    return own
      ? apartDays >= SAME_START_DAYS || data.sourceName !== own.sourceName
      : apartDays > SAME_EPOCH_DAYS;
  };
  if (given && isOther(given)) {
    const name = input_file ?? `of MJD ${mjdOf(found!.start)}`;
    throw badFile(given.files[0], `is not the observation in which they were found, ${name}`);
  }
  if (own && (!given || given.files[0] === own.files[0])) return own;
  if (given) return given;
  const problem = `their raw data${input_file ? `, ${quote(input_file)},` : ""} cannot be read`;
  throw invalidArgument(`${problem}; give their path as input_file`, "Give input_file.");
}

async function newestFittingMask(findings: Findings, data: Recording): Promise<Mask | undefined> {
  const files = productsOf(findings.folders);
  for (const { path } of files.filter(({ name }) => name.endsWith(".mask")).reverse()) {
    const mask = await readMask(path).catch(() => null);
    const isOfData = mask && Math.abs(mask.startMjd - mjdOf(data.start)) < 100 * SAME_START_DAYS;
    if (isOfData && mask.numChannels === data.numChannels) return mask;
  }
  return undefined;
}

/** Centred on the burst, with bins about as wide as it is, so that a faint one shows. */
function windowOn(burst: Listed, data: Recording, wantedS = 1): WaterfallWindow {
  const timeS = burst.time_sec!;
  // A time in a barycentred series drifts from that in the raw data.
  const driftS = burst.source_stage !== "search" && burst.raw_metadata.frame !== "topocentric"
    ? MAX_DOPPLER * timeS
    : 0;
  const lengthS = Math.max(wantedS, 4 * driftS);
  const binS = Math.min(Math.max(burst.width_sec ?? 0, lengthS / 512), lengthS / 32);
  return {
    startS: Math.max(0, timeS - lengthS / 2),
    durationS: lengthS,
    dm: burst.dm!,
    numSubbands: SUBBANDS,
    samplesPerBin: Math.max(1, Math.round(binS / data.sampleTimeS)),
  };
}

async function publishWaterfall(report: Report, burst: Listed, plot: Plot): Promise<void> {
  const { bundle, policy, pictures } = report;
  const { candidate_id: id, paths } = burst;
  const description = `Waterfall of ${id}: ${describeCandidate(burst)}`;
  const about = { candidate_id: id, source_file: burst.source_file, description };
  async function publish(format: "png" | "pdf", bytes: Uint8Array): Promise<string> {
    const path = paths[`waterfall_${format}_path`] = `waterfalls/${id}.${format}`;
    await bundle.alsoAs(
      await bundle.publish(`waterfall_${format}`, path, bytes, about),
      `candidates/${id}/waterfall.${format}`,
    );
    return path;
  }
  if (policy.export_waterfall_png) {
    const path = await publish("png", plot.png);
    pictures.push({ path, thumbnail: null, caption: description, candidateId: id });
  }
  if (policy.export_waterfall_pdf) {
    const { toPdf } = await import("../pdf/drawing.ts");
    await publish("pdf", await toPdf(plot.drawing, description));
  }
}

async function copyBurstPlots({ findings, bundle, policy }: Report): Promise<void> {
  if (!policy.export_waterfall_png) return;
  for (const { id, files, manifest } of findings.folders) {
    if (manifest?.tool !== "plot_spd") continue;
    for (const file of files.filter(({ name }) => name.endsWith(".png"))) {
      if (!await orSkipped(file.relativePath, bundle.warnings, () => readImage(file.path))) {
        continue;
      }
      const path = bundle.freshPngPath("waterfalls", `spd-${fileStem(id)}-${fileStem(file.name)}`);
      const about = { source_file: file.relativePath };
      await bundle.publish("waterfall_png", path, { copyOf: file.path }, about);
    }
  }
}

/** In this process and in order of time, so each file is gone through once. */
export async function publishWaterfalls(
  report: Report,
  settings: Settings,
  wishes: WaterfallWishes,
): Promise<void> {
  const { findings, bundle, policy } = report;
  const wanted = chooseBursts(findings, wishes);
  const bursts = wanted.slice(0, policy.max_candidates_for_waterfalls);
  if (wanted.length === 0) {
    bundle.notes.push("No waterfall was drawn: no burst passes the filters.");
  }
  if (wanted.length > bursts.length) {
    bundle.notes.push(`Waterfalls show the best ${bursts.length} of ${wanted.length} bursts.`);
  }
  let doneCount = 0;
  for (const group of Map.groupBy(bursts, (burst) => burst.source_run_id).values()) {
    const what = `the waterfalls of ${group[0].source_run_id}`;
    const open = (): Promise<Recording> => openData(findings, settings, group[0], wishes.data);
    const data = await orSkipped(what, bundle.warnings, open);
    if (!data) continue;
    const mask = await newestFittingMask(findings, data);
    for (const burst of group.sort((a, b) => a.time_sec! - b.time_sec!)) {
      report.onProgress("drawing waterfalls", doneCount++, bursts.length);
      if (burst.time_sec! > durationS(data)) {
        bundle.warnings.push(`${burst.candidate_id} lies after the end of the data: no waterfall.`);
        continue;
      }
      const window = { ...windowOn(burst, data, wishes.windowS), mask };
      const options = {
        title: `${burst.candidate_id}: ${describeCandidate(burst)}`,
        isSynthetic: burst.synthetic,
        colourMap: policy.default_waterfall_cmap,
      };
      const draw = async (): Promise<Plot> => drawWaterfall(await cutWindow(data, window), options);
      const plot = await orSkipped(`the waterfall of ${burst.candidate_id}`, bundle.warnings, draw);
      if (plot) await publishWaterfall(report, burst, plot);
    }
  }
  await copyBurstPlots(report);
}
