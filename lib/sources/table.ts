import type { SourceRecord } from "./record.ts";

const COLUMNS = [
  "Source",
  "Kind",
  "Verdict",
  "S/N",
  "DM",
  "Period (ms)",
  "RA, Dec",
  "Seen",
  "Known",
];

/** For people to read, in a report or at a terminal. */
export function sourceTable(sources: SourceRecord[]): { columns: string[]; rows: string[][] } {
  const rows = sources.map(({ ra, dec, position_error_arcmin: error, ...source }) => [
    source.source_id,
    source.kind,
    source.verdict,
    source.snr.toFixed(1),
    source.dm.toFixed(1),
    source.period_sec === null ? "" : (1000 * source.period_sec).toPrecision(7),
    ra && dec ? `${ra.slice(0, -3)} ${dec.slice(0, -5)} ± ${error}′` : "",
    String(source.detections.length),
    source.known_source ?? "",
  ]);
  return { columns: COLUMNS, rows };
}
