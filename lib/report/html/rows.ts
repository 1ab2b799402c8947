// What the viewer's script and its two hosts, the report's page and the server, agree on.
import type { Listed } from "../../candidates/listed.ts";
import type { Opinion, Opinions } from "../../candidates/opinions.ts";
import { sourceRecord } from "../../sources/record.ts";
import type { Source } from "../../sources/source.ts";
import { plural, timeText } from "../plots/numbers.ts";

/** A candidate. What is unknown is left out, to keep pages and answers small. */
export interface ViewerRow {
  /** As it is shown; `run` and `ownId` are what tools take. */
  id: string;
  run: string;
  ownId: string;
  /** The place of its source. Rows come in that order, each source's best first. */
  source: number;
  kind: string;
  verdict: string;
  reasons: string[];
  sigma: number;
  dm?: number;
  /** These three are in seconds. */
  period?: number;
  time?: number;
  width?: number;
  acceleration?: number;
  known?: string;
  file?: string;
  synthetic?: true;
  opinions?: Opinions;
  /** What is known of its source beyond this candidate. */
  ofSource?: string[];
}

/** What is loaded only for the row that is looked at. */
export interface Detail {
  /** In a report, an address. The server sends a PNG in base64, of which its page makes a bitmap. */
  picture?: string;
  caption?: string;
  /** All, where the row has only the first. */
  reasons?: string[];
  /** Of the period, or of the time. */
  frame?: string;
  commands?: string[];
  runAddress?: string;
}

type Bound = `${"min" | "max"}_${"dm" | "period_ms" | "time_s"}` | "min_snr";

export interface Query extends Partial<Record<Bound, number>> {
  text?: string;
  verdict?: string;
  kind?: string;
  label?: string;
  best_only?: boolean;
  sort?: string;
  descending?: boolean;
  /** Selects the row that lies `step` rows after the one with this key. */
  from?: string;
  step?: number;
}

export interface Page {
  matching: number;
  /** By a person, among all rows. */
  labelled: number;
  /** The places of the selected row and of the page's first, among those that match. */
  at: number;
  offset: number;
  pageRows: number;
  rows: ViewerRow[];
  /** Each is key, verdict, sigma, DM, period and time. */
  marks: (string | number | null)[][];
}

export interface Outline {
  total: number;
  sources: number;
  choices: Record<"verdict" | "kind" | "label", string[]>;
  spans: Partial<Record<"dm" | "period" | "time", number[]>>;
  has: Record<"known" | "acceleration", boolean>;
  /** How many characters all files' names share at their start and end; null for one file. */
  sharedName: number[] | null;
}

type Soon<T> = T | Promise<T>;

export interface Host {
  /** Under this the filters and the selection outlast a reload. */
  id: string;
  outline: Outline;
  firstQuery?: Query;
  firstPage?: Page;
  list(query: Query): Soon<Page>;
  detail(row: ViewerRow): Soon<Detail>;
  /** Gives the person's opinion as it now stands. */
  store(row: ViewerRow, change: { label?: string; note?: string }, name: string): Soon<Opinion>;
  /** Puts a name to what was stored without one. */
  sign(name: string): Soon<void>;
  /** Tells the reader where labels go. */
  keeping(): string;
  keys?: Record<string, () => void>;
}

type Measured = Pick<
  Listed,
  | "verdict"
  | "reasons"
  | "snr_or_sigma"
  | "dm"
  | "period_sec"
  | "time_sec"
  | "width_sec"
  | "acceleration_m_s2"
  | "known_source"
>;

export function measuredPart(
  candidate: Measured,
): Omit<ViewerRow, "id" | "run" | "ownId" | "source"> {
  return {
    kind: candidate.time_sec === null ? "periodic" : "burst",
    verdict: candidate.verdict,
    reasons: candidate.reasons,
    sigma: candidate.snr_or_sigma,
    dm: candidate.dm ?? undefined,
    period: candidate.period_sec ?? undefined,
    time: candidate.time_sec ?? undefined,
    width: candidate.width_sec ?? undefined,
    acceleration: candidate.acceleration_m_s2 ?? undefined,
    known: candidate.known_source ?? undefined,
  };
}

export function describeSource(source: Source): string[] {
  const { kind, period_sec, detections, reasons: [_ofBest, ...reasons] } = sourceRecord(source);
  const period = period_sec ? `, period ${timeText(period_sec, 6)}` : "";
  const whole = `${kind}${period}, ${plural(detections.length, "detection")}`;
  const parts = [...detections.length > 1 ? [whole] : [], ...reasons];
  return parts.length > 0 ? [`Its source: ${parts.join("; ")}`] : [];
}
