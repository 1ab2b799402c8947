import { z } from "zod";
import { searchResult } from "../../tools/search/search_result.ts";
import type { Candidate } from "../candidates/candidate.ts";
import { listSome } from "../errors.ts";
import { writeStderr } from "../log/stderr.ts";
import type { SourceRecord } from "../sources/record.ts";
import { sourceTable } from "../sources/table.ts";
import { formatTable, print } from "./terminal.ts";

const LISTED_ROWS = 10;

export const searchResultSchema = z.object(searchResult);
type SearchResult = z.infer<typeof searchResultSchema>;

export type Outcome =
  | { input_file: string; error: string }
  | {
    input_file: string;
    run_id: string;
    skipped: boolean;
    warnings: string[];
    result: SearchResult;
  };

function row(candidate: Candidate): string[] {
  const { candidate_id, verdict, snr_or_sigma, dm, period_sec, time_sec, known_source, reasons } =
    candidate;
  return [
    candidate_id,
    verdict,
    snr_or_sigma.toFixed(1),
    dm.toFixed(2),
    period_sec === null ? "" : (1000 * period_sec).toPrecision(7),
    time_sec?.toFixed(4) ?? "",
    known_source ?? (verdict === "strong" ? "" : reasons[0].split(/[:;]/)[0]),
  ];
}

function formatPlan(engine: string, plan: SearchResult["plan"]): string {
  const round = (value: number): number => Number(value.toPrecision(6));
  const dms = plan.dm_passes.map(({ dm_low, dm_step, num_dms, downsample }) => {
    const range = `${round(dm_low)} to ${round(dm_low + (num_dms - 1) * dm_step)}`;
    return ["DM", `${range} in steps of ${dm_step}, downsampled by ${downsample}`];
  });
  const passes = plan.fourier_passes.map((
    { zmax, wmax, numharm, segments },
  ) => [
    "Fourier pass",
    `${numharm} harmonics, zmax ${zmax}, wmax ${wmax}, ${segments} segment(s)`,
  ]);
  const { min_period_s, max_period_s, max_pulse_width_s } = plan;
  const periods = min_period_s && max_period_s
    ? `${round(min_period_s)} to ${round(max_period_s)} s; the best ${plan.max_folds} are folded`
    : "not searched";
  const memory = `${plan.estimated_memory_mb} MB of memory`;
  return formatTable([
    ["Dry run", `engine ${engine}, ${plan.num_dms} DM trial(s), ${plan.frame}, mask: ${plan.mask}`],
    ...dms,
    ["Periods", periods],
    ...passes,
    ["Single pulses", max_pulse_width_s ? `up to ${max_pulse_width_s} s wide` : "not searched"],
    ["Estimate", `${plan.estimated_seconds} s, ${plan.estimated_disk_mb} MB of disk, ${memory}`],
  ]);
}

export function formatSearch(
  { engine, coverage, candidates, candidate_count, strong_count, plan }: SearchResult,
): string {
  if (!coverage) return formatPlan(engine, plan);
  const { dm_low, dm_high, num_dms, seconds_searched, pct_masked, frame, not_searched } = coverage;
  const shown = candidates.slice(0, Math.max(LISTED_ROWS, strong_count));
  const header = ["Id", "Verdict", "S/N", "DM", "Period (ms)", "Time (s)", "Note"];
  return [
    `Engine ${engine}: DM ${dm_low} to ${dm_high} in ${num_dms} trials, ${seconds_searched} s, ` +
    `${pct_masked.toFixed(1)}% masked, ${frame}`,
    ...not_searched.map(({ what, why }) => `  Not searched: ${what} (${why})`),
    "",
    ...shown.length > 0 ? [formatTable([header, ...shown.map(row)])] : [],
    `${strong_count} strong of ${candidate_count} candidate(s).`,
  ].join("\n");
}

/** Results on stdout. Failures come last, on stderr, and those with one cause as one line. */
export function printOutcomes(outcomes: Outcome[]): void {
  for (const outcome of outcomes.filter((one) => "result" in one)) {
    const { input_file, run_id, skipped, warnings, result } = outcome;
    print(`${input_file} (run ${run_id}${skipped ? ", searched before; --again repeats it" : ""})`);
    print(
      [...warnings.map((warning) => `Warning: ${warning}`), formatSearch(result), ""].join("\n"),
    );
  }
  const failures = outcomes.filter((one) => "error" in one);
  for (const [error, group] of Map.groupBy(failures, ({ error }) => error)) {
    writeStderr(`${listSome(group.map(({ input_file }) => input_file))}: ${error}\n`);
  }
}

export function printSources(sources: SourceRecord[]): void {
  const { columns, rows } = sourceTable(
    sources.filter(({ verdict }) => verdict !== "interference"),
  );
  if (rows.length > 0) {
    print(`The best sources of all files:\n${formatTable([columns, ...rows])}\n`);
  }
}
