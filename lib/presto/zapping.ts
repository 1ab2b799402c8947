import { z } from "zod";
import { CodedError, invalidArgument, quote, whichApply } from "../errors.ts";
import { writeAll } from "../files.ts";
import {
  type Birds,
  formatPulsarLines,
  formatZaplist,
  readBirds,
  type ZapBand,
} from "../formats/presto/birds.ts";
import type { Inf } from "../formats/presto/inf.ts";
import { durationS } from "../observation/observation.ts";
import { readPowers } from "../formats/presto/series.ts";
import type { InputFile } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { productError } from "../runs/workspace.ts";
import type { Needs } from "../sandbox/capabilities.ts";
import { SECONDS_PER_DAY } from "../signal/constants.ts";
import { MAX_ROTATION_OVER_C, siteVelocityOverC } from "../signal/motion/earth_velocity.ts";
import { median } from "../signal/statistics/robust.ts";
import { keepSeries, type SeriesInput, stageInf, stageSeries } from "./series.ts";

// zapbirds passes over a birdie that starts below this bin, and says nothing.
const LOWEST_ZAPPED_BIN = 302;
const NEIGHBOUR_BINS = 20;
const NOTABLE_SHARE = 0.2;

export interface BirdsInput extends Birds {
  file: InputFile;
}

export async function openBirds(file: InputFile): Promise<BirdsInput> {
  return { file, ...await readBirds(file.path) };
}

export function zappingNeeds({ pulsars }: Birds): Needs {
  return { programs: ["zapbirds", ...pulsars.length ? ["makezaplist.py"] : []] };
}

/** All the bands, with those of named pulsars looked up in PRESTO's catalogue for this date. */
export async function resolveBands(run: Run, birds: BirdsInput, inf: Inf): Promise<ZapBand[]> {
  const { bands, pulsars } = birds;
  if (pulsars.length === 0) return bands;
  await stageInf(run, inf, "pulsars");
  const staged = await run.files.stage("pulsars.birds", formatPulsarLines(pulsars));
  const { stdout } = await run.exec(["makezaplist.py", staged]);
  if (stdout.includes("#0 in the database")) {
    throw new CodedError(
      "UNKNOWN_PULSAR",
      `PRESTO's catalogue lacks one of ${quote(pulsars.map(({ name }) => name).join(", "))}`,
      `Correct the name in ${quote(birds.file.name)}, or give the pulsar as \`B frequency width\`.`,
    );
  }
  const found = await readBirds(await run.files.product("pulsars.zaplist"));
  return [...bands, ...found.bands].sort((a, b) => a.frequencyHz - b.frequencyHz);
}

/** Refuses a barycentred spectrum in which interference cannot be placed. */
export function requireVelocity({ file, inf }: SeriesInput, givenOverC?: number): void {
  if (!inf.isBarycentred || inf.position || givenOverC !== undefined) return;
  throw invalidArgument(
    `${quote(file.name)} is barycentred but has no position, so its Doppler shift is not known`,
    "Give baryv to presto_zapbirds.",
  );
}

function middleVelocityOverC({ position, epochMjd, ...sampling }: Inf): number {
  const mjd = Number(epochMjd) + durationS(sampling) / 2 / SECONDS_PER_DAY;
  return position ? siteVelocityOverC(position, mjd, null) : 0;
}

/** Moves each band into the spectrum's frame: interference if that is barycentric, else pulsars. */
function toFrameOf(inf: Inf, bands: ZapBand[], givenOverC?: number): ZapBand[] {
  const toBarycentre = 1 + (givenOverC ?? middleVelocityOverC(inf));
  const doubt = givenOverC === undefined ? MAX_ROTATION_OVER_C : 0;
  return bands.map((band) =>
    band.isBarycentric === inf.isBarycentred ? band : {
      frequencyHz: band.frequencyHz * toBarycentre ** (inf.isBarycentred ? 1 : -1),
      widthHz: band.widthHz + 2 * doubt * band.frequencyHz,
      isBarycentric: inf.isBarycentred,
    }
  );
}

/** The first bin and the one after the last, with those that the edges leak into. */
function binsOf({ frequencyHz, widthHz }: ZapBand, inf: Inf): [number, number] {
  const [centre, reach] = [frequencyHz, widthHz / 2].map((hz) => hz * durationS(inf));
  const [low, high] = [Math.floor(centre - reach), Math.ceil(centre + reach) + 1];
  return [Math.max(1, low), Math.min(high, Math.floor(inf.numSamples / 2))];
}

/** Sets the bins to the mean noise power around them, as zapbirds does higher up. */
async function blankBins(path: string, [first, end]: [number, number]): Promise<void> {
  const below = Math.min(first - 1, NEIGHBOUR_BINS);
  const around = [
    ...await readPowers(path, first - below, below),
    ...await readPowers(path, end, NEIGHBOUR_BINS),
  ];
  const amplitude = around.length ? Math.sqrt(median(around) / Math.LN2) : 0;
  const parts = new Float32Array(2 * (end - first)).map((_, at) => at % 2 ? 0 : amplitude);
  using file = await Deno.open(path, { write: true });
  await file.seek(8 * first, Deno.SeekMode.Start);
  await writeAll(file, new Uint8Array(parts.buffer));
}

function coveredBins(spans: [number, number][]): number {
  let [count, reached] = [0, 0];
  for (const [first, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    count += Math.max(0, end - Math.max(first, reached));
    reached = Math.max(reached, end);
  }
  return count;
}

export const zappedShape = {
  num_zaps: z.int(),
  pct_zapped: z.number(),
  notes: z.array(z.string()),
};
type ZappedSpectrum = z.infer<z.ZodObject<typeof zappedShape>> & { file: string; infFile: string };

/** Keeps a copy of the spectrum, under its own name, with the birdies blanked. */
export async function zapSpectrum(
  run: Run,
  spectrum: SeriesInput,
  birds: BirdsInput,
  velocityOverC?: number,
): Promise<ZappedSpectrum> {
  const { inf } = spectrum;
  const bands = toFrameOf(inf, await resolveBands(run, birds, inf), velocityOverC);
  const spans = bands.map((band) => binsOf(band, inf)).filter(([first, end]) => first < end);
  const low = spans.filter(([first]) => first < LOWEST_ZAPPED_BIN);
  // Edges inside the outer bins, so that PRESTO's rounding gives exactly these.
  const high = spans.filter(([first]) => first >= LOWEST_ZAPPED_BIN).map(([first, end]) => ({
    frequencyHz: (first + end) / 2 / durationS(inf),
    widthHz: (end - first - 0.5) / durationS(inf),
    isBarycentric: false,
  }));
  const stem = await stageSeries(run, spectrum, { writable: true });
  // zapbirds cannot read an empty list, and ignores what lies above the spectrum.
  high.push({ frequencyHz: 1 / inf.sampleTimeS, widthHz: 0, isBarycentric: false });
  const zaplist = await run.files.stage("birdies.zaplist", formatZaplist(high));
  const { stdout } = await run.exec(["zapbirds", "-zap", "-zapfile", zaplist, `${stem}.fft`]);
  if (!stdout.includes(`Read ${high.length} birdies`)) {
    throw productError("zapbirds did not read the list of birdies");
  }
  const kept = await keepSeries(run, `${stem}.fft`, inf);
  for (const span of low) await blankBins(run.files.artifactPath(kept.file), span);
  const share = coveredBins(spans) / (inf.numSamples / 2);
  if (spans.length === 0) run.warn("No birdie lies within the spectrum, so nothing was zapped.");
  if (share > NOTABLE_SHARE) {
    run.warn(`${Math.round(100 * share)}% of the spectrum was zapped: are the widths in Hz?`);
  }
  const notes = whichApply([
    [true, "PRESTO's zapbirds ran on a copy."],
    [low.length > 0, `presto-mcp blanked the ${low.length} lowest birdies, which zapbirds skips.`],
    [spans.length < bands.length, `${bands.length - spans.length} birdies lie above the spectrum.`],
    [inf.isBarycentred, "Interference was moved to the barycentric frame of the spectrum."],
  ]);
  return { ...kept, num_zaps: spans.length, pct_zapped: 100 * share, notes };
}
