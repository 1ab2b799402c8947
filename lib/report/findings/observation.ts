import type { Settings } from "../../config/settings.ts";
import { type Inf, readInf, realSamples } from "../../formats/presto/inf.ts";
import { bottomChannelMhz, durationS } from "../../observation/observation.ts";
import { isRawData, joinObservations, readRawHeader } from "../../formats/raw/raw_data.ts";
import { formatSexagesimal, parsePosition, type SkyPosition } from "../../observation/sky.ts";
import { parseKeyValues, parseNumber, readText } from "../../formats/text.ts";
import { PathGuard } from "../../runs/path_guard.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { fileNamed, type Source } from "./sources.ts";
import { mjdOf } from "../../observation/epoch.ts";

const UNIX_EPOCH_MJD = 40587;

/** As summary.json gives it. `fch1_mhz` is the lowest channel. */
export const UNKNOWN_OBSERVATION = {
  file_type: null as string | null,
  telescope: null as string | null,
  instrument: null as string | null,
  source_name: null as string | null,
  mjd_start: null as number | null,
  start_time: null as string | null,
  duration_sec: null as number | null,
  nchans: null as number | null,
  tsamp_us: null as number | null,
  fch1_mhz: null as number | null,
  central_freq_mhz: null as number | null,
  bandwidth_mhz: null as number | null,
  bits_per_sample: null as number | null,
  ra: null as string | null,
  dec: null as string | null,
};
export type ObservationFacts = typeof UNKNOWN_OBSERVATION;

function complete(known: Partial<ObservationFacts>, at: SkyPosition | null): ObservationFacts {
  const start = new Date(((known.mjd_start || NaN) - UNIX_EPOCH_MJD) * SECONDS_PER_DAY * 1000);
  return {
    ...UNKNOWN_OBSERVATION,
    ...known,
    start_time: Number.isNaN(start.getTime()) ? null : start.toISOString(),
    ra: at && formatSexagesimal(at.raDeg / 15),
    dec: at && formatSexagesimal(at.decDeg),
  };
}

function microseconds(seconds: number): number {
  return Number((seconds * 1e6).toPrecision(12));
}

async function fromRawData(paths: string[]): Promise<ObservationFacts> {
  const header = joinObservations(await Promise.all(paths.map(readRawHeader)));
  return complete({
    file_type: header.format,
    telescope: header.telescope,
    source_name: header.sourceName,
    mjd_start: mjdOf(header.start),
    duration_sec: durationS(header),
    nchans: header.numChannels,
    tsamp_us: microseconds(header.sampleTimeS),
    fch1_mhz: bottomChannelMhz(header),
    central_freq_mhz: (bottomChannelMhz(header) + header.topChannelMhz) / 2,
    bandwidth_mhz: header.numChannels * header.channelWidthMhz,
    bits_per_sample: header.bitsPerSample,
  }, header.position);
}

/** rfifind's .inf describes the raw data, but with their padding and at no trial DM. */
export function describesMask(name: string): boolean {
  return name.endsWith("_rfifind.inf");
}

function fromInf(inf: Inf, fileName: string): ObservationFacts {
  const { radio } = inf;
  return complete({
    telescope: inf.telescope,
    instrument: /^(unset|unknown)?$/i.test(inf.instrument) ? null : inf.instrument,
    source_name: inf.object,
    mjd_start: parseNumber(inf.epochMjd),
    duration_sec: describesMask(fileName) ? null : realSamples(inf) * inf.sampleTimeS,
    tsamp_us: microseconds(inf.sampleTimeS),
    ...radio && {
      nchans: radio.numChannels,
      fch1_mhz: radio.lowChannelMhz,
      central_freq_mhz: radio.lowChannelMhz + (radio.numChannels - 1) * radio.channelWidthMhz / 2,
      bandwidth_mhz: radio.bandwidthMhz,
    },
  }, inf.position);
}

function fromReadfile(stdout: string): ObservationFacts | null {
  const printed = parseKeyValues(stdout);
  const number = (key: string): number | null => parseNumber(printed.get(key));
  if (!printed.has("Number of channels")) return null;
  return complete({
    file_type: /SIGPROC filterbank|PSRFITS/.exec(stdout)?.[0] ?? null,
    telescope: printed.get("Telescope") ?? null,
    instrument: printed.get("Backend") ?? null,
    source_name: printed.get("Source Name") ?? null,
    mjd_start: number("MJD start time") ?? number("MJD start time (STT_*)"),
    duration_sec: number("Time per file (sec)"),
    nchans: number("Number of channels"),
    tsamp_us: number("Sample time (us)"),
    fch1_mhz: number("Low channel (MHz)"),
    central_freq_mhz: number("Central freq (MHz)"),
    bandwidth_mhz: number("Total Bandwidth (MHz)"),
    bits_per_sample: number("bits per sample"),
  }, parsePosition(printed.get("RA J2000"), printed.get("Dec J2000")));
}

async function fromInputs(settings: Settings, given: string[]): Promise<ObservationFacts | null> {
  const guard = new PathGuard(settings);
  const files = await Promise.all(given.map((path) => guard.resolve(path)));
  if (files.length === 0) return null;
  if (await isRawData(files[0].path)) return await fromRawData(files.map((file) => file.path));
  const inf = await guard.sibling(files[0], (name) => name.replace(/\.[^.]*$/, ".inf"));
  return inf && fromInf(await readInf(inf.path), inf.name);
}

/** From the input itself, else a readfile run, else an .inf; a report outlives its raw data. */
export async function describeObservation(
  settings: Settings,
  inputFiles: string[],
  sources: Source[],
): Promise<ObservationFacts | null> {
  const printouts = sources.filter((source) => source.manifest?.tool === "readfile")
    .flatMap((source) => fileNamed(source, "stdout.log") ?? []);
  const infs = sources.flatMap((source) => source.files.filter((f) => f.name.endsWith(".inf")))
    .sort((a, b) => Number(describesMask(a.name)) - Number(describesMask(b.name)));
  const attempts = [
    () => fromInputs(settings, inputFiles),
    ...printouts.map(({ path }) => async () => fromReadfile(await readText(path))),
    ...infs.map(({ path, name }) => async () => fromInf(await readInf(path), name)),
  ];
  for (const attempt of attempts) {
    const facts = await attempt().catch(() => null);
    if (facts) return facts;
  }
  return null;
}
