import { writeAll } from "../../files.ts";
import type { Observation } from "../../observation/observation.ts";
import { encodeSamples } from "./samples.ts";
import { MAX_PRESTO_STRING_BYTES } from "./sigproc.ts";
import { encodeSigprocHeader } from "./sigproc_header.ts";
import { formatSexagesimal } from "../../observation/sky.ts";
import { sigprocTelescopeId } from "../../observation/telescopes.ts";
import { mjdOf } from "../../observation/epoch.ts";
import type { SampledBand } from "../../signal/dedispersion/dispersion.ts";

const BLOCK_VALUES = 2 ** 20;

export type FilterbankHeader =
  & SampledBand
  & Pick<Observation, "sourceName" | "telescope" | "position" | "start" | "bitsPerSample">
  & Partial<Pick<Observation, "frame" | "dedispersedDm">>;

function toPackedAngle(angle: number): number {
  return Number(formatSexagesimal(angle).replaceAll(":", ""));
}

/** The header of a file that every reader takes: descending band, total intensity, usual keys. */
export function sigprocFields(header: FilterbankHeader): Map<string, string | number> {
  const name = header.sourceName.replace(/[^ -~]/g, "_").slice(0, MAX_PRESTO_STRING_BYTES);
  return new Map(Object.entries({
    source_name: name || "unknown",
    telescope_id: sigprocTelescopeId(header.telescope),
    machine_id: 0,
    data_type: 1,
    src_raj: toPackedAngle((header.position?.raDeg ?? 0) / 15),
    src_dej: toPackedAngle(header.position?.decDeg ?? 0),
    az_start: 0,
    za_start: 0,
    tstart: mjdOf(header.start),
    tsamp: header.sampleTimeS,
    fch1: header.topChannelMhz,
    foff: -header.channelWidthMhz,
    nchans: header.numChannels,
    nifs: 1,
    nbits: header.bitsPerSample,
    ...header.frame === "barycentric" && { barycentric: 1 },
    ...header.dedispersedDm ? { refdm: header.dedispersedDm } : {},
  }));
}

/** Consecutive spans of a few MB that cover `numSamples`; all but the last fill whole bytes. */
export function* blockSpans(numSamples: number, numChannels: number): Generator<[number, number]> {
  const blockSamples = 8 * Math.ceil(BLOCK_VALUES / numChannels / 8);
  for (let first = 0; first < numSamples; first += blockSamples) {
    yield [first, Math.min(blockSamples, numSamples - first)];
  }
}

/** Streams `header.numSamples` spectra from `read`, which is asked for them in order. */
export async function writeFilterbank(
  path: string,
  header: FilterbankHeader,
  read: (firstSample: number, count: number) => Float32Array | Promise<Float32Array>,
  signal?: AbortSignal,
): Promise<void> {
  using file = await Deno.create(path);
  await writeAll(file, encodeSigprocHeader(sigprocFields(header)));
  for (const [first, count] of blockSpans(header.numSamples, header.numChannels)) {
    signal?.throwIfAborted();
    await writeAll(file, encodeSamples(await read(first, count), header.bitsPerSample));
  }
}
