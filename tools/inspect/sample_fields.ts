import { type Inf, readInf, realSamples } from "../../lib/formats/presto/inf.ts";
import { durationS, frameName } from "../../lib/observation/observation.ts";
import { readRawHeader } from "../../lib/formats/raw/raw_data.ts";
import { readFloats } from "../../lib/formats/presto/series.ts";
import {
  type ReadValues,
  summariseSpectrum,
  summariseStretches,
} from "../../lib/formats/presto/series_summary.ts";
import { readSigprocHeader } from "../../lib/formats/raw/sigproc_header.ts";
import { badFile } from "../../lib/formats/text.ts";
import { positionFields } from "../../lib/observation/sky.ts";
import { findSideFile, requireLengthOf } from "../../lib/presto/series.ts";
import { headerFields, tidy } from "../header_fields.ts";
import type { Fields, Inspection } from "./inspection.ts";
import { highChannelMhz } from "../../lib/formats/presto/rising_band.ts";
import type { Recording } from "../../lib/formats/recording.ts";

// About a second of reading.
const MAX_VALUES_READ = 2 ** 26;

async function sampleStatistics(
  { file, warnings }: Inspection,
  total: number,
  read: ReadValues,
): Promise<Fields> {
  const count = Math.min(total, MAX_VALUES_READ);
  const [all] = await summariseStretches([0, count], read);
  if (!all) throw badFile(file.name, "holds no samples that are numbers");
  if (count < total) warnings.push(`The statistics are those of the first ${count} samples.`);
  if (all.count < count) {
    warnings.push(`${count - all.count} samples are not numbers and were left out.`);
  }
  const [mean, std, min, max] = [all.mean, all.deviation, all.low, all.high].map((value) =>
    tidy(value, 8)
  );
  return { mean, std, min, max, max_at_sample: all.highAt };
}

async function sigprocFields(inspection: Inspection, observation: Recording): Promise<Fields> {
  const { numbers, lengthBytes } = await readSigprocHeader(inspection.file.path);
  const header = Object.fromEntries([...numbers].filter(([, value]) => Number.isFinite(value)));
  const fields = { header, header_bytes: lengthBytes };
  if (observation.numChannels > 1 || observation.numSamples === 0) return fields;
  using spectra = await observation.open();
  const read: ReadValues = (first, count) => spectra.read(first, count);
  const statistics = await sampleStatistics(inspection, observation.numSamples, read);
  return { ...fields, dm: header.refdm ?? null, ...statistics };
}

/** Only the header is read, unless the file is a SIGPROC time series. */
export async function rawFields(inspection: Inspection): Promise<Fields> {
  const observation = await readRawHeader(inspection.file.path);
  const { numSamples, prestoFaults } = observation;
  inspection.warnings.push(...observation.warnings);
  if (numSamples === 0) inspection.warnings.push("The file holds a header but no samples.");
  else if (prestoFaults.length > 0) {
    inspection.warnings.push(
      `PRESTO will be given a corrected copy, since ${prestoFaults.join("; ")}.`,
    );
  }
  return {
    ...headerFields(observation),
    frame: observation.frame,
    num_samples: numSamples,
    num_polarisations: observation.numPolarisations,
    band_order: observation.isAscending ? "ascending" : "descending",
    ...observation.format === "SIGPROC filterbank"
      ? await sigprocFields(inspection, observation)
      : { samples_per_row: observation.blockSamples },
  };
}

function describeInf(inf: Inf): Fields {
  const { radio } = inf;
  return {
    name: inf.name,
    telescope: inf.telescope,
    instrument: inf.instrument,
    source_name: inf.object,
    ...positionFields(inf.position),
    mjd_start: Number(inf.epochMjd),
    frame: frameName(inf.isBarycentred),
    num_samples: inf.numSamples,
    padded_samples: inf.numSamples - realSamples(inf),
    on_off_pairs: inf.onOffPairs,
    sample_time_us: tidy(inf.sampleTimeS * 1e6),
    duration_s: tidy(durationS(inf)),
    band: inf.band,
    dm: radio?.dm ?? null,
    ...radio && {
      low_channel_mhz: radio.lowChannelMhz,
      high_channel_mhz: highChannelMhz(radio),
      channel_width_mhz: radio.channelWidthMhz,
      num_channels: radio.numChannels,
      total_bandwidth_mhz: radio.bandwidthMhz,
    },
  };
}

async function readWarnedInf(path: string, warnings: string[]): Promise<Inf> {
  const inf = await readInf(path);
  if (inf.warning) warnings.push(inf.warning);
  return inf;
}

export async function infFields({ file, warnings }: Inspection): Promise<Fields> {
  return describeInf(await readWarnedInf(file.path, warnings));
}

/** Refuses a series or spectrum whose length is not that of its .inf. */
async function readOwnInf(
  { file, guard, warnings }: Inspection,
  valueBytes: number,
): Promise<Inf | null> {
  if (file.sizeBytes % valueBytes !== 0) {
    throw badFile(file.name, `is cut: ${file.sizeBytes} bytes are no whole number of values`);
  }
  const infFile = await findSideFile(file, "inf", guard);
  if (!infFile) {
    warnings.push(
      "No .inf lies beside it: its format is taken from its name, its timing is not known.",
    );
    return null;
  }
  const inf = await readWarnedInf(infFile.path, warnings);
  requireLengthOf(inf, file);
  return inf;
}

export async function datFields(inspection: Inspection): Promise<Fields> {
  const { path, sizeBytes } = inspection.file;
  const inf = await readOwnInf(inspection, 4);
  const read: ReadValues = (first, count) => readFloats(path, first, count);
  return {
    ...inf ? describeInf(inf) : { num_samples: sizeBytes / 4 },
    ...await sampleStatistics(inspection, inf ? realSamples(inf) : sizeBytes / 4, read),
  };
}

export async function fftFields(inspection: Inspection): Promise<Fields> {
  const { file, warnings } = inspection;
  const inf = await readOwnInf(inspection, 8);
  const numBins = Math.floor(file.sizeBytes / 8);
  if (numBins > MAX_VALUES_READ) {
    warnings.push(`Peaks were sought in the first ${MAX_VALUES_READ} bins.`);
  }
  const { peaks, whitePower, stretches } = await summariseSpectrum(
    file.path,
    Math.min(numBins, MAX_VALUES_READ),
  );
  if (stretches.length === 0) throw badFile(file.name, "holds no powers that are numbers");
  return {
    ...inf && describeInf(inf),
    num_bins: numBins,
    bin_width_hz: inf && tidy(1 / durationS(inf)),
    peaks: peaks.map(({ high, highAt }) => ({
      bin: highAt,
      frequency_hz: inf && tidy(highAt / durationS(inf), 9),
      period_s: inf && tidy(durationS(inf) / highAt, 9),
      power_over_noise: tidy(high / whitePower, 4),
    })),
  };
}
