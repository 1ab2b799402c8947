import { whichApply } from "../../errors.ts";
import { readAt } from "../../files.ts";
import { settleCoding } from "./coding_check.ts";
import { type SampleCoding, toTotalIntensity } from "./decoding.ts";
import { packedSpectra, readValues } from "./samples.ts";
import { readSigprocHeader, type SigprocHeader } from "./sigproc_header.ts";
import { toPosition } from "../../observation/sky.ts";
import { telescopeName } from "../../observation/telescopes.ts";
import { badFile } from "../text.ts";
import { epochOf } from "../../observation/epoch.ts";
import type { Recording, Spectra } from "../recording.ts";
import { checkHeader, evenStepMhz } from "./header_checks.ts";

export const SIGPROC_BLOCK_SAMPLES = 2400;
export const MAX_PRESTO_STRING_BYTES = 79;
const CHECKED_FLOAT_BYTES = 4 * 2 ** 20;

/** SIGPROC stores 12:34:56.7 as the number 123456.7. */
function fromPackedAngle(packed: number | undefined): number | null {
  if (packed === undefined || !Number.isFinite(packed)) return null;
  const size = Math.abs(packed);
  return Math.sign(packed) *
    (Math.floor(size / 1e4) + Math.floor(size / 100) % 100 / 60 + size % 100 / 3600);
}

function readBand(path: string, header: SigprocHeader): { firstMhz: number; stepMhz: number } {
  const { numbers, channelsMhz: table } = header;
  if (table.length < 2) {
    return { firstMhz: table[0] ?? numbers.get("fch1") ?? NaN, stepMhz: numbers.get("foff") ?? 0 };
  }
  return { firstMhz: table[0], stepMhz: evenStepMhz(path, table) };
}

async function startsWithNonNumbers(path: string, dataOffset: number): Promise<boolean> {
  using file = await Deno.open(path);
  const bytes = await readAt(file, dataOffset, CHECKED_FLOAT_BYTES);
  return !new Float32Array(bytes.buffer, 0, bytes.length >> 2).every(Number.isFinite);
}

/** Reads the first few MB only, however large the file. */
export async function readSigproc(path: string): Promise<Recording> {
  const { size } = await Deno.stat(path);
  const header = await readSigprocHeader(path);
  const { numbers, strings, foreignKeys, lengthBytes } = header;
  const { firstMhz, stepMhz } = readBand(path, header);
  const numChannels = numbers.get("nchans") ?? NaN;
  const numPolarisations = numbers.get("nifs") || 1;
  const bits = numbers.get("nbits") ?? NaN;
  if (numPolarisations < 1 || numPolarisations > 4) {
    throw badFile(path, `has an impossible header: ${numPolarisations} polarisations`);
  }
  const spectrumBits = numChannels * numPolarisations * bits;
  const dataBits = (size - lengthBytes) * 8;
  const isAscending = stepMhz > 0;
  const numSamples = Math.floor(dataBits / spectrumBits);
  // SIGPROC writes +1 for unsigned and -1 for signed; PRESTO and riptide take both for signed.
  const isMarkedSigned = Boolean(numbers.get("signed")) && (bits === 8 || bits === 16);
  const position = toPosition(
    fromPackedAngle(numbers.get("src_raj")),
    fromPackedAngle(numbers.get("src_dej")),
  );
  // SIGPROC does not say what its polarisations are; its own programs add the first two.
  const layout = {
    numChannels,
    numPolarisations,
    numSummed: Math.min(numPolarisations, 2),
    isAscending,
  };

  function readStored(
    file: Deno.FsFile,
    firstSample: number,
    count: number,
    coding: SampleCoding,
  ): Promise<Float32Array> {
    const width = numChannels * numPolarisations;
    return readValues(
      { file, path, offset: lengthBytes },
      firstSample * width,
      count * width,
      coding,
    );
  }
  using probed = await Deno.open(path);
  const { coding, warnings } = await settleCoding(
    { bits, isSigned: isMarkedSigned, isBigEndian: false },
    { ...layout, numSamples, read: (...span) => readStored(probed, ...span) },
  );
  const { isSigned } = coding;

  async function open(): Promise<Spectra> {
    const file = await Deno.open(path);
    const read = async (firstSample: number, count: number): Promise<Float32Array> =>
      toTotalIntensity(await readStored(file, firstSample, count, coding), layout);
    const isPlain = numPolarisations === 1 && (!isAscending || numChannels === 1) &&
      !isSigned && !coding.isBigEndian && bits !== 16 && spectrumBits % 8 === 0;
    const packed = isPlain
      ? packedSpectra({ file, path, offset: lengthBytes }, numChannels, bits)
      : undefined;
    return { read, packed, [Symbol.dispose]: () => file.close() };
  }

  const isTooLong = (text: string): boolean =>
    new TextEncoder().encode(text).length > MAX_PRESTO_STRING_BYTES;
  // PRESTO leaves these unset, as whatever was in memory.
  const absentKeys = ["foff", "tstart", "nifs"].filter((key) => !numbers.has(key));
  const faults = whichApply([
    [absentKeys.length > 0, `its header lacks ${absentKeys.join(", ")}`],
    [isAscending, "its band is in ascending order"],
    [numPolarisations > 1, `it has ${numPolarisations} polarisations (the first two are added)`],
    [foreignKeys.length > 0, `its header has the keys ${foreignKeys.slice(0, 5).join(", ")}`],
    // It takes 8-bit ones for signed on x86 only.
    [isSigned, "its samples are signed"],
    [isMarkedSigned && !isSigned, "its header marks unsigned samples as signed"],
    [coding.isBigEndian, "its bits are in reverse order"],
    [bits === 32 && await startsWithNonNumbers(path, lengthBytes), "some samples are not numbers"],
    [spectrumBits % 8 !== 0, "its spectra do not fill whole bytes"],
    [[...strings.values()].some(isTooLong), "a name in its header is too long"],
    [
      [...strings.values()].some((text) => /^$|\p{Cc}/u.test(text)),
      "a name in its header is empty or not text",
    ],
  ]);
  const observation: Recording = {
    files: [path],
    format: "SIGPROC filterbank",
    sourceName: strings.get("source_name")?.trim() ?? "",
    telescope: telescopeName(numbers.get("telescope_id")),
    position,
    beam: numbers.get("ibeam") ?? null,
    start: epochOf(numbers.get("tstart") ?? 0),
    frame: numbers.get("barycentric") === 1 ? "barycentric" : "topocentric",
    bitsPerSample: bits,
    numChannels,
    topChannelMhz: isAscending ? firstMhz + (numChannels - 1) * stepMhz : firstMhz,
    channelWidthMhz: Math.abs(stepMhz),
    sampleTimeS: numbers.get("tsamp") ?? NaN,
    numSamples,
    numPolarisations,
    isAscending,
    dedispersedDm: numChannels > 1 ? null : Math.max(0, numbers.get("refdm") || 0),
    summedChannels: 1,
    blockSamples: SIGPROC_BLOCK_SAMPLES,
    losslessBits: isSigned ? 32 : Math.min(32, Math.max(8, bits * layout.numSummed)),
    prestoFaults: faults,
    warnings,
    open,
  };
  checkHeader(path, observation);
  if (numbers.get("pulsarcentric") === 1) {
    warnings.push(
      "The header says that an orbit was taken out: periods and times are the pulsar's own.",
    );
  }
  const declared = numbers.get("nsamples") ?? 0;
  if (dataBits % spectrumBits >= 8 || declared > observation.numSamples) {
    observation.warnings.push(
      `The file looks cut: only its ${observation.numSamples} whole spectra are used.`,
    );
  }
  return observation;
}
