import type { Coverage } from "../formats/candidates.ts";
import type { Threshold } from "../formats/sensitivity.ts";
import type { Manifest } from "../runs/manifest.ts";
import type { ReportCandidate } from "./findings/candidate.ts";
import type { Chain, Findings } from "./findings/findings.ts";
import type { ObservationFacts } from "./findings/observation.ts";
import type { Search } from "./findings/search.ts";
import { countVerdicts } from "./summary.ts";

/** The words and figures that the page, the Markdown and the PDF share. */

export const SYNTHETIC_NOTICE =
  "Synthetic data: the input holds simulated or injected signals. They are not of the sky.";

export const CAUTION =
  "A candidate is not a discovery. A strong one stands above the noise, allowing for the number " +
  "of trials, and has passed automatic checks; it still needs a look by eye, a catalogue check " +
  "and a second observation. Finding nothing rules out only what the coverage includes.";

export interface Fact {
  name: string;
  value: string;
}

/** One observation: what it is and what was searched in it. */
export interface Section {
  name: string;
  brief: string;
  observation: Fact[];
  coverage: Fact[];
  gaps: string[];
  sensitivity: { columns: string[]; rows: string[][]; caption: string } | null;
}

/** Without the noise of binary fractions, and without trailing zeros. */
export function figure(value: number, digits = 6): string {
  return String(Number(value.toPrecision(digits)));
}

export function plural(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? one : many}`;
}

function facts(pairs: [string, string | number | null | undefined | false][]): Fact[] {
  return pairs.flatMap(([name, value]) => value ? { name, value: String(value) } : []);
}

function observationFacts(seen: ObservationFacts | null): Fact[] {
  if (!seen) return [{ name: "Header", value: "could not be read" }];
  const { central_freq_mhz: centre, bandwidth_mhz: band, mjd_start, duration_sec, tsamp_us } = seen;
  const start = seen.start_time?.slice(0, 19).replace("T", " ");
  const bits = seen.bits_per_sample ? `, ${plural(seen.bits_per_sample, "bit")}` : "";
  return facts([
    ["Source", seen.source_name],
    ["Telescope", [seen.telescope, seen.instrument].filter(Boolean).join(", ")],
    ["RA, Dec", seen.ra && `${seen.ra.slice(0, -2)}, ${seen.dec?.slice(0, -3)}`],
    ["Start", mjd_start && `MJD ${mjd_start.toFixed(5)} (${start} UTC)`],
    ["Length", duration_sec && `${figure(duration_sec, 4)} s`],
    ["Band", centre && band && `${figure(band)} MHz at ${figure(centre)} MHz`],
    ["Channels", seen.nchans],
    ["Sampling", tsamp_us && `${figure(tsamp_us)} µs${bits}`],
  ]);
}

function dmRange(
  { dm_low, dm_high, num_dms }: Pick<Coverage, `dm_${"low" | "high"}` | "num_dms">,
): string {
  const range = dm_low === dm_high ? figure(dm_low) : `${figure(dm_low)} to ${figure(dm_high)}`;
  return `${range} pc/cm³, ${plural(num_dms, "trial")}`;
}

function thresholdText(threshold: Threshold | null): string {
  if (!threshold || threshold.value === null) return "not reached";
  const { value, low, high } = threshold;
  const [from, to] = [low, high].map((bound) => bound === null ? "?" : figure(bound, 3));
  return `${figure(value, 3)} (${from}–${to})`;
}

function sensitivityTable(measured: Search["sensitivity"]): Section["sensitivity"] {
  if (!measured) return null;
  const { points, method, duty_cycle, runId } = measured;
  const hasFlux = points.some((point) => point.flux_90_mjy);
  return {
    columns: ["P (ms)", "DM", "S/N, 50%", "S/N, 90%", ...hasFlux ? ["mJy, 90%"] : []],
    rows: points.map((point) => [
      figure(point.period_s * 1000, 4),
      figure(point.dm, 4),
      ...[point.snr_50, point.snr_90, ...hasFlux ? [point.flux_90_mjy] : []].map(thresholdText),
    ]),
    caption: "The strength at which that share of injected pulsars came back, with its 95% " +
      `interval, at a duty cycle of ${figure(100 * duty_cycle, 2)}%. ${method} Run ${runId}.`,
  };
}

function searchSection({ stored, observation, candidates, source, sensitivity }: Search): Section {
  const { coverage, engine, input_files } = stored;
  const strongCount = candidates.filter(({ verdict }) => verdict === "strong").length;
  const seconds = `${figure(coverage.seconds_searched, 4)} s`;
  const masked = `${figure(coverage.pct_masked, 3)}%`;
  return {
    name: input_files.join(", "),
    brief: `${strongCount} strong of ${candidates.length}; DM ${dmRange(coverage)}; ${seconds}; ` +
      `${masked} masked`,
    observation: observationFacts(observation),
    coverage: facts([
      ["DM", dmRange(coverage)],
      ["Time", seconds],
      ["Masked", masked],
      ["Frame", coverage.frame],
      ["Engine", engine === "presto" ? "PRESTO" : "built-in"],
      ["Run", source.id],
    ]),
    gaps: coverage.not_searched.map(({ what, why }) => `${what}: ${why}`),
    sensitivity: sensitivityTable(sensitivity),
  };
}

function chainSection(
  { inputFiles, observation, dms, sources }: Chain,
  findings: Findings,
): Section {
  const range = dms.length > 0 &&
    dmRange({ dm_low: dms[0], dm_high: dms[dms.length - 1], num_dms: dms.length });
  const { pct_masked } = findings.rfi;
  const others = inputFiles.length > 1 ? [`The header shown is that of ${inputFiles[0]}.`] : [];
  return {
    name: inputFiles.join(", ") || "Single runs",
    brief: plural(sources.length, "single run"),
    observation: observationFacts(observation),
    coverage: facts([
      ["DM", range],
      ["Masked", pct_masked === null ? "no mask among the runs" : `${figure(pct_masked, 3)}%`],
      ["Runs", plural(sources.length, "single run")],
    ]),
    gaps: ["Unknown: unlike a search, single runs keep no record of it.", ...others],
    sensitivity: null,
  };
}

export function sectionsOf(findings: Findings): Section[] {
  const { searches, chain } = findings;
  return [...searches.map(searchSection), ...chain ? [chainSection(chain, findings)] : []];
}

export function headline(findings: Findings): string {
  const { strong, weak, unvetted, interference } = countVerdicts(findings);
  const { searches, chain } = findings;
  if (searches.length === 0 && !chain) return "Nothing could be read: see the warnings.";
  if (findings.candidates.length === 0) {
    return searches.length > 0
      ? "No candidate was found within the coverage."
      : "These runs hold no candidates. That does not show that the data hold none.";
  }
  const parts = [
    searches.length > 0 && (strong ? plural(strong, "strong candidate") : "No strong candidate"),
    weak && `${weak.toLocaleString("en-US")} weak`,
    (unvetted || searches.length === 0) && plural(unvetted, "unvetted candidate"),
    interference && `${interference.toLocaleString("en-US")} marked as interference`,
  ];
  const where = searches.length > 1 ? `, in ${searches.length} searches` : "";
  return `${parts.filter(Boolean).join(", ")}${where}.`;
}

/** Such as "P = 37.1234 ms, DM 50, 20.1 σ". */
export function describeCandidate(candidate: ReportCandidate): string {
  const { period_sec, time_sec, dm, snr_or_sigma } = candidate;
  return [
    period_sec !== null && `P = ${figure(period_sec * 1000, 8)} ms`,
    time_sec !== null && `burst at ${time_sec.toFixed(4)} s`,
    dm !== null && `DM ${figure(dm, 5)}`,
    `${snr_or_sigma.toFixed(1)} σ`,
  ].filter(Boolean).join(", ");
}

export function rfiFacts({ rfi }: Findings): Fact[] {
  const listed = (indices: number[]): string =>
    indices.length > 30 ? `${indices.length} (see summary.json)` : indices.join(", ") || "none";
  if (!rfi.available) return [];
  return facts([
    ["Mask", rfi.mask_files.at(-1)],
    ["Masked", `${figure(rfi.pct_masked ?? 0, 3)}%`],
    ["Whole channels (0 is the lowest)", listed(rfi.bad_channels)],
    ["Whole intervals", listed(rfi.bad_intervals)],
  ]);
}

export function provenanceFacts(manifest: Manifest): Fact[] {
  return facts([
    ["Started", manifest.started_at],
    ["Took", manifest.duration_s && `${figure(manifest.duration_s, 3)} s`],
    ...manifest.input_files.slice(0, 8).map(({ given, sha256 }): [string, string] => [
      "Input",
      sha256 ? `${given} (SHA-256 ${sha256})` : given,
    ]),
    ["Arguments", JSON.stringify(manifest.arguments ?? manifest.inputs).slice(0, 2000)],
    ["Runtime", manifest.runtime],
    ["Image", manifest.image],
    ["Image id", manifest.image_id],
    ["Image digest", manifest.image_digest],
    ["PRESTO", manifest.presto_version],
    ["presto-mcp", manifest.server_version],
    ["Error", manifest.error],
  ]);
}

/** As they could be pasted into a shell. */
export function commandLines({ commands, presto_argv }: Manifest): string[] {
  const quoted = (word: string): string =>
    /^[\w+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
  return (commands.length > 0 ? commands : [presto_argv])
    .filter((argv) => argv.length > 0).map((argv) => argv.map(quoted).join(" "));
}

/** What the runs themselves warned of. It bears on the result, but the report is whole. */
export function runWarnings({ sources }: Findings): string[] {
  return [...new Set(sources.flatMap(({ manifest }) => manifest?.warnings ?? []))];
}
