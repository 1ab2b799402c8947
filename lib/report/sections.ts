import type { Coverage } from "../candidates/candidate.ts";
import type { Threshold } from "../formats/sensitivity.ts";
import type { Chain } from "./findings/chain.ts";
import type { Findings } from "./findings/findings.ts";
import { mjdOf } from "../observation/epoch.ts";
import {
  centreMhz,
  durationS,
  type Observation,
  observedBand,
} from "../observation/observation.ts";
import { formatSexagesimal } from "../observation/sky.ts";
import type { MaskSummary } from "./findings/rfi.ts";
import { SPEED_OF_LIGHT_M_S } from "../signal/constants.ts";
import type { Search } from "./findings/search.ts";
import { figures, plural } from "./plots/numbers.ts";
import { utcOf } from "./tables.ts";
import { type Fact, facts } from "./wording.ts";
import { sourceRecord } from "../sources/record.ts";
import { sourceTable } from "../sources/table.ts";

const LISTED_SOURCES = 20;
const LISTED_INDICES = 30;
/** A drift in bins is another acceleration at each frequency, so it is given for one. */
const STATED_HZ = 200;

/** One observation: what it is and what was searched in it. */
export interface Section {
  name: string;
  brief: string;
  observation: Fact[];
  coverage: Fact[];
  gaps: string[];
  sensitivity: { columns: string[]; rows: string[][]; caption: string } | null;
}

function observationFacts(seen?: Observation): Fact[] {
  if (!seen) return [{ name: "Header", value: "could not be read" }];
  const [mjd, lengthS, centre] = [mjdOf(seen.start), durationS(seen), centreMhz(seen)];
  const { numChannels, channelWidthMhz } = observedBand(seen);
  const ra = seen.position && formatSexagesimal(seen.position.raDeg / 15).slice(0, -2);
  const dec = seen.position && formatSexagesimal(seen.position.decDeg).slice(0, -3);
  const bits = seen.format === "PRESTO time series" ? "" : `, ${plural(seen.bitsPerSample, "bit")}`;
  return facts([
    ["Source", seen.sourceName],
    ["Telescope", [seen.telescope, seen.instrument].filter(Boolean).join(", ")],
    ["RA, Dec", dec && `${ra}, ${dec.replace(/^(?!-)/, "+")}`],
    ["Start", mjd && `MJD ${mjd.toFixed(5)} (${utcOf(mjd)?.slice(0, 19).replace("T", " ")} UTC)`],
    ["Length", lengthS && `${figures(lengthS, 4)} s`],
    [
      "Band",
      centre && `${figures(numChannels * channelWidthMhz, 6)} MHz at ${figures(centre, 6)} MHz`,
    ],
    ["Channels", centre && numChannels],
    ["Sampling", `${figures(seen.sampleTimeS * 1e6, 6)} µs${bits}`],
  ]);
}

function dmRange(
  { dm_low, dm_high, num_dms }: Pick<Coverage, `dm_${"low" | "high"}` | "num_dms">,
): string {
  const range = dm_low === dm_high
    ? figures(dm_low, 6)
    : `${figures(dm_low, 6)} to ${figures(dm_high, 6)}`;
  return `${range} pc/cm³, ${plural(num_dms, "trial")}`;
}

/** With no value, the bound that the trials do show: all may have come back, or none. */
export function thresholdText(threshold: Threshold | null): string {
  const { value = null, low = null, high = null } = threshold ?? {};
  const text = (bound: number | null): string => bound === null ? "?" : figures(bound, 3);
  if (value !== null) return `${text(value)} (${text(low)} to ${text(high)})`;
  if (low !== null) return `over ${text(low)}`;
  return high === null ? "not measured" : `under ${text(high)}`;
}

function sensitivityTable(measured: Search["sensitivity"]): Section["sensitivity"] {
  if (!measured) return null;
  const { points, bursts, method, runId } = measured;
  const rows = [
    ...points.map((point) => ({
      ...point,
      source: `Pulsar, P ${figures(point.period_s * 1000, 4)} ms`,
      size: point.flux_90_mjy && `${thresholdText(point.flux_90_mjy)} mJy`,
    })),
    ...bursts.map((point) => ({
      ...point,
      source: `Burst, ${figures(point.width_s * 1000, 3)} ms wide`,
      size: point.fluence_90_jy_ms && `${thresholdText(point.fluence_90_jy_ms)} Jy ms`,
    })),
  ];
  const hasSize = rows.some(({ size }) => size);
  return {
    columns: ["Source", "DM", "S/N, 50%", "S/N, 90%", ...hasSize ? ["Flux or fluence, 90%"] : []],
    rows: rows.map(({ source, dm, snr_50, snr_90, size }) => [
      source,
      figures(dm, 4),
      ...[snr_50, snr_90].map(thresholdText),
      ...size ? [size] : [],
    ]),
    caption: "The strength at which that share of injected sources came back, with its 95% " +
      `interval. ${method} Run ${runId}.`,
  };
}

function accelerationRange({ zmax, seconds_searched }: Coverage): string {
  if (zmax === null) return "not recorded";
  if (zmax === 0) return "none";
  const most = zmax * SPEED_OF_LIGHT_M_S / (STATED_HZ * seconds_searched ** 2);
  return `zmax ${zmax}, or ±${figures(most, 3)} m/s² for a harmonic at ${STATED_HZ} Hz`;
}

function maskFacts({ bad_channels, bad_intervals }: MaskSummary): [string, string][] {
  const listed = (indices: number[]): string => {
    const which = indices.length > LISTED_INDICES
      ? "see summary.json"
      : `no. ${indices.join(", ")}`;
    return indices.length === 0 ? "none" : `${indices.length} (${which})`;
  };
  return [
    ["Whole channels (0 is the lowest)", listed(bad_channels)],
    ["Whole intervals", listed(bad_intervals)],
  ];
}

function searchSection({ stored, candidates, sensitivity }: Search, masks: MaskSummary[]): Section {
  const { coverage, engine, input_files, observation, runId } = stored;
  const strongCount = candidates.filter(({ verdict }) => verdict === "strong").length;
  const seconds = `${figures(coverage.seconds_searched, 4)} s`;
  const masked = `${figures(coverage.pct_masked, 2)}%`;
  return {
    name: input_files.join(", "),
    brief: `${strongCount} strong of ${candidates.length}; DM ${dmRange(coverage)}; ${seconds}; ` +
      `${masked} masked`,
    observation: observationFacts(observation),
    coverage: facts([
      ["DM", dmRange(coverage)],
      ["Time", seconds],
      ["Acceleration", accelerationRange(coverage)],
      ["Masked", masked],
      ...masks.filter(({ run_id }) => run_id === runId).flatMap(maskFacts),
      ["Frame", coverage.frame],
      ["Engine", engine],
      ["Run", runId],
    ]),
    gaps: coverage.not_searched.map(({ what, why }) => `${what}: ${why}`),
    sensitivity: sensitivityTable(sensitivity),
  };
}

function chainSection(
  { inputFiles, observation, dms, folders }: Chain,
  allMasks: MaskSummary[],
): Section {
  const masks = allMasks.filter(({ run_id }) => folders.some(({ id }) => id === run_id));
  const range = dms.length > 0 &&
    dmRange({ dm_low: dms[0], dm_high: dms[dms.length - 1], num_dms: dms.length });
  const others = inputFiles.length > 1 ? [`The header shown is that of ${inputFiles[0]}.`] : [];
  return {
    name: inputFiles.join(", ") || "Single runs",
    brief: plural(folders.length, "single run"),
    observation: observationFacts(observation),
    coverage: facts([
      ["Dedispersed at", range],
      ["Mask", masks.length === 0 && "none among these runs"],
      ...masks.flatMap((mask): [string, string][] => [
        ["Mask", `${mask.file} covers ${figures(mask.pct_masked, 2)}%`],
        ...maskFacts(mask),
      ]),
      ["Runs", plural(folders.length, "single run")],
    ]),
    gaps: ["Unknown: unlike a search, single runs keep no record of it.", ...others],
    sensitivity: null,
  };
}

export function sectionsOf({ searches, chain, rfi: { masks } }: Findings): Section[] {
  return [
    ...searches.map((search) => searchSection(search, masks)),
    ...chain ? [chainSection(chain, masks)] : [],
  ];
}

/** Of several searches; one alone has its candidates to show. Interference is left out. */
export function sourcesSection(
  { searches, sources }: Findings,
): ReturnType<typeof sourceTable> & { heading: string } | null {
  const real = sources.filter(({ verdict }) => verdict !== "interference");
  if (searches.length < 2 || real.length === 0) return null;
  const heading = real.length > LISTED_SOURCES
    ? `The best ${LISTED_SOURCES} of ${real.length} sources`
    : "Sources";
  return { heading, ...sourceTable(real.slice(0, LISTED_SOURCES).map((one) => sourceRecord(one))) };
}
