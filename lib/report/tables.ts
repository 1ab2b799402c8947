import { stringify } from "csv-stringify/browser/esm/sync";
import type { Listed } from "../candidates/listed.ts";
import { labelRecord } from "../candidates/opinions.ts";
import { mjdOf } from "../observation/epoch.ts";
import {
  bottomChannelMhz,
  centreMhz,
  durationS,
  type Observation,
  observedBand,
} from "../observation/observation.ts";
import { positionFields } from "../observation/sky.ts";
import { SECONDS_PER_DAY, UNIX_EPOCH_MJD } from "../signal/constants.ts";

const PLAUSIBLE_SIGMA = 7;
/** No model of the Galaxy is consulted: below this a burst is Galactic in nearly any direction. */
const LEAST_FRB_DM = 100;

// deno-fmt-ignore
const NO_PATHS = {
  visual_artifact_path: null, waterfall_png_path: null, waterfall_pdf_path: null,
  diagnostic_png_path: null, candidate_json_path: null,
};

// deno-fmt-ignore
const CSV_COLUMNS = [
  "run_id", "input_file", "candidate_id", "candidate_type", "source_stage", "source_file", "dm",
  "snr_or_sigma", "time_sec", "sample", "period_sec", "frequency_hz", "acceleration_or_z",
  "width_bins", "downfact", "rank", "native_rank", "folded", "classification_hint",
  "is_known_pulsar_candidate", "is_frb_like", "is_rfi_like", "visual_artifact_path",
  "waterfall_png_path", "waterfall_pdf_path", "raw_metadata_json", "notes",
  // The Python server's columns end here.
  "verdict", "known_source", "acceleration_m_s2", "width_sec", "duplicate_of", "synthetic",
  "source_run_id", "source_candidate_id", "label", "label_note", "labelled_by", "labelled_at",
  "night_rank", "source_id", "ra", "dec", "beam", "mjd_start", "epoch_mjd", "top_freq_mhz", "frame",
  "period_error_sec", "dm_error", "acceleration_error_m_s2", "method",
  "label_given_by", "person_label", "model_label", "noted_by",
];

function pointingRecord(
  seen?: Observation,
): Record<string, unknown> & { mjd_start: number | null } {
  return {
    ...positionFields(seen?.position ?? null),
    beam: seen?.beam ?? null,
    mjd_start: seen && mjdOf(seen.start) || null,
    top_freq_mhz: seen?.topChannelMhz || null,
  };
}

/** Of its period or its time. An older search recorded only that of its periods. */
export function frameOf(
  { frame, source_stage, period_sec, raw_metadata, observation }: Listed,
): string | undefined {
  if (frame) return frame;
  if (source_stage === "search" && period_sec === null) return observation?.frame;
  return typeof raw_metadata.frame === "string" ? raw_metadata.frame : undefined;
}

/** As summary.json gives it, with null for what is unknown. `fch1_mhz` is the lowest channel. */
export function observationRecord(seen?: Observation): Record<string, unknown> {
  const raw = seen?.format === "PRESTO time series" ? null : seen;
  const pointing = pointingRecord(seen);
  const band = seen?.topChannelMhz ? observedBand(seen) : null;
  return {
    file_type: raw?.format ?? null,
    telescope: seen?.telescope ?? null,
    instrument: seen?.instrument ?? null,
    source_name: seen?.sourceName ?? null,
    ...pointing,
    start_time: pointing.mjd_start && utcOf(pointing.mjd_start),
    duration_sec: seen && durationS(seen) || null,
    nchans: band && band.numChannels,
    tsamp_us: seen ? Number((seen.sampleTimeS * 1e6).toPrecision(12)) : null,
    fch1_mhz: band && bottomChannelMhz(band),
    central_freq_mhz: band && centreMhz(seen!),
    bandwidth_mhz: band && band.numChannels * band.channelWidthMhz,
    bits_per_sample: raw?.bitsPerSample ?? null,
  };
}

export function utcOf(mjd: number): string {
  return new Date((mjd - UNIX_EPOCH_MJD) * SECONDS_PER_DAY * 1000).toJSON();
}

function classificationHint({ verdict, known_source, snr_or_sigma }: Listed): string {
  if (verdict === "interference") return "rfi_like";
  if (known_source) return "known_source";
  const isPlausible = verdict === "unvetted"
    ? snr_or_sigma >= PLAUSIBLE_SIGMA
    : verdict === "strong";
  return isPlausible ? "plausible_candidate" : "low_significance";
}

/** A candidate as summary.json and candidate.json give it. */
export function candidateRecord(candidate: Listed): Record<string, unknown> {
  const {
    evidence: _e,
    spanS: _s,
    dm_curve: _d,
    evidence_file,
    z,
    opinions,
    observation,
    ...published
  } = candidate;
  const hint = classificationHint(candidate);
  return {
    ...published,
    ...pointingRecord(observation),
    source_id: candidate.source_id ?? null,
    frame: frameOf(candidate) ?? null,
    sample: candidate.sample ?? null,
    acceleration_or_z: z ?? candidate.acceleration_m_s2,
    width_bins: candidate.width_bins ?? null,
    downfact: candidate.width_bins ?? null,
    folded: candidate.candidate_type === "folded" || Boolean(evidence_file?.endsWith(".pfd")),
    duplicate_of: candidate.duplicate_of ?? null,
    paths: { ...NO_PATHS, ...candidate.paths },
    classification_hint: hint,
    is_known_pulsar_candidate: candidate.known_source !== null,
    is_frb_like: hint === "plausible_candidate" && candidate.time_sec !== null &&
      (candidate.dm ?? 0) >= LEAST_FRB_DM,
    is_rfi_like: candidate.verdict === "interference",
    notes: candidate.reasons.join("; ") || null,
    ...labelRecord(opinions),
  };
}

/** A spreadsheet runs text that begins like a formula. Negative numbers are no text. */
function inert(text: string): string {
  return /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(text) ? `'${text}` : text;
}

export function formatCandidatesCsv(
  bundleId: string,
  inputFile: string | null,
  candidates: Listed[],
): string {
  const rows = candidates.map((candidate) => {
    const row: Record<string, unknown> = {
      ...candidateRecord(candidate),
      ...candidate.paths,
      run_id: bundleId,
      input_file: candidate.input_file ?? inputFile,
      raw_metadata_json: JSON.stringify(candidate.raw_metadata),
    };
    return CSV_COLUMNS.map((column) => row[column]);
  });
  return stringify([CSV_COLUMNS, ...rows], {
    cast: { boolean: String, string: inert },
    // Where the semicolon separates cells, an unquoted one would begin a new cell.
    quoted_match: /[;\t\r]/,
  });
}
