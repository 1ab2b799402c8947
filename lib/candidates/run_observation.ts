import type { Settings } from "../config/settings.ts";
import { readInf } from "../formats/presto/inf.ts";
import { seriesRecording } from "../formats/presto/series.ts";
import { isRawData, joinObservations, readRawHeader } from "../formats/raw/raw_data.ts";
import { parseKeyValues, parseNumber, readText } from "../formats/text.ts";
import { epochOf } from "../observation/epoch.ts";
import { type Observation, observationSchema } from "../observation/observation.ts";
import { parsePosition } from "../observation/sky.ts";
import { PathGuard } from "../runs/path_guard.ts";
import { fileNamed, type RunFile, type RunFolder } from "../runs/run_folders.ts";

/** rfifind's .inf describes the raw data, but with their padding and at no trial DM. */
export function describesMask(name: string): boolean {
  return name.endsWith("_rfifind.inf");
}

async function fromInf({ path, name }: Pick<RunFile, "path" | "name">): Promise<Observation> {
  const series = seriesRecording(path, await readInf(path));
  return describesMask(name) ? { ...series, numSamples: 0 } : series;
}

async function fromReadfile({ path }: RunFile): Promise<Observation> {
  const stdout = await readText(path);
  const printed = parseKeyValues(stdout);
  const number = (key: string): number | null => parseNumber(printed.get(key));
  return observationSchema.parse({
    ...{ files: [], beam: null, frame: "topocentric", dedispersedDm: null, summedChannels: 1 },
    format: /SIGPROC filterbank|PSRFITS/.exec(stdout)?.[0],
    sourceName: printed.get("Source Name") ?? "",
    telescope: printed.get("Telescope") ?? "",
    instrument: printed.get("Backend"),
    position: parsePosition(printed.get("RA J2000"), printed.get("Dec J2000")),
    start: epochOf(number("MJD start time") ?? number("MJD start time (STT_*)") ?? 0),
    numChannels: number("Number of channels"),
    topChannelMhz: number("High channel (MHz)"),
    channelWidthMhz: Math.abs(number("Channel width (MHz)") ?? NaN),
    sampleTimeS: number("Sample time (us)")! / 1e6,
    numSamples: number("Spectra per file"),
    bitsPerSample: number("bits per sample"),
  });
}

async function fromInputs(settings: Settings, given: string[]): Promise<Observation | undefined> {
  const guard = new PathGuard(settings);
  const files = await Promise.all(given.map((path) => guard.resolve(path)));
  if (files.length === 0) return undefined;
  if (await isRawData(files[0].path)) {
    return joinObservations(await Promise.all(files.map(({ path }) => readRawHeader(path))));
  }
  const inf = await guard.sibling(files[0], (name) => name.replace(/\.[^.]*$/, ".inf"));
  return inf ? await fromInf(inf) : undefined;
}

/** For runs that stored none: from the input itself, else a readfile run, else an .inf. */
export async function recoverObservation(
  settings: Settings,
  inputFiles: string[],
  folders: RunFolder[],
): Promise<Observation | undefined> {
  const printouts = folders.filter((folder) => folder.manifest?.tool === "readfile")
    .flatMap((folder) => fileNamed(folder, "stdout.log") ?? []);
  const infs = folders.flatMap((folder) => folder.files.filter((f) => f.name.endsWith(".inf")))
    .sort((a, b) => Number(describesMask(a.name)) - Number(describesMask(b.name)));
  const attempts = [
    () => fromInputs(settings, inputFiles),
    ...printouts.map((file) => () => fromReadfile(file)),
    ...infs.map((file) => () => fromInf(file)),
  ];
  for (const attempt of attempts) {
    const observation = await attempt().catch(() => null);
    if (observation) return observation;
  }
  return undefined;
}
