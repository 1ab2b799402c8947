import { figures } from "../../report/plots/numbers.ts";
import type { Tolerance } from "../config/schema.ts";
import type { RunRecord } from "./record_schema.ts";
import type { PageTable } from "./report.ts";

// Student's t at 97.5% for 1 to 4 degrees of freedom; above, a series is good to 0.3%.
const T_QUANTILES = [12.706, 4.303, 3.182, 2.776];

interface Summary {
  n: number;
  mean: number | null;
  /** The sample standard deviation; null for fewer than two values. */
  spread: number | null;
}

export interface MetricComparison {
  name: string;
  left: Summary;
  right: Summary;
  /** Right less left. */
  delta: number | null;
  /** 95%, from runs of equal iteration, which share their seed. */
  delta_interval: [number, number] | null;
  tolerance: number | null;
  verdict: "passed" | "failed" | "unverified" | "not_applicable";
}

function summarise(values: number[]): Summary {
  const n = values.length;
  if (n === 0) return { n, mean: null, spread: null };
  const mean = values.reduce((sum, value) => sum + value, 0) / n;
  const squares = values.reduce((sum, value) => sum + (value - mean) ** 2, 0);
  return { n, mean, spread: n > 1 ? Math.sqrt(squares / (n - 1)) : null };
}

function intervalOfMean(values: number[]): [number, number] | null {
  const { n, mean, spread } = summarise(values);
  if (mean === null || spread === null) return null;
  const freedom = n - 1;
  const t = T_QUANTILES[freedom - 1] ??
    1.96 + 2.3723 / freedom + 2.8225 / freedom ** 2 + 2.5558 / freedom ** 3;
  const half = t * spread / Math.sqrt(n);
  return [mean - half, mean + half];
}

function valueOf(record: RunRecord | undefined, name: string): number[] {
  const value = record?.metrics[name];
  return typeof value === "number" || typeof value === "boolean" ? [Number(value)] : [];
}

function compareMetric(
  name: string,
  [leftRuns, rightRuns]: RunRecord[][],
  allowed: Tolerance | undefined,
): MetricComparison {
  const [left, right] = [leftRuns, rightRuns].map((runs) =>
    summarise(runs.flatMap((run) => valueOf(run, name)))
  );
  const differences = leftRuns.flatMap((run, at) =>
    valueOf(run, name).flatMap((a) => valueOf(rightRuns[at], name).map((b) => b - a))
  );
  const delta = left.mean === null || right.mean === null ? null : right.mean - left.mean;
  const tolerance = allowed ? allowed.absolute + allowed.relative * Math.abs(left.mean ?? 0) : null;
  const delta_interval = intervalOfMean(differences);
  const facts = { name, left, right, delta, delta_interval, tolerance };
  if (tolerance === null) return { ...facts, verdict: "not_applicable" };
  // A mean over the runs that happened to report would hide those that did not.
  const isWhole = left.n === leftRuns.length && right.n === rightRuns.length;
  if (delta === null || !isWhole) return { ...facts, verdict: "unverified" };
  return { ...facts, verdict: Math.abs(delta) <= tolerance ? "passed" : "failed" };
}

/** Every numeric metric, and every metric that has a tolerance. */
export function compareMetrics(
  left: RunRecord[],
  right: RunRecord[],
  tolerances: Record<string, Tolerance>,
): MetricComparison[] {
  const measured = [...left, ...right].flatMap((run) =>
    Object.keys(run.metrics).filter((name) => valueOf(run, name).length > 0)
  );
  const allowed = new Map(Object.entries(tolerances));
  return [...new Set([...measured, ...allowed.keys()])].map((name) =>
    compareMetric(name, [left, right], allowed.get(name))
  );
}

export interface VariantComparison {
  left: string;
  right: string;
  metrics: MetricComparison[];
}

/** Each variant against the first. */
export function compareVariants(
  records: RunRecord[],
  [first, ...others]: string[],
  tolerances: Record<string, Tolerance>,
): VariantComparison[] {
  const runsOf = (name: string): RunRecord[] => records.filter(({ variant }) => variant === name);
  return others.map((other) => ({
    left: first,
    right: other,
    metrics: compareMetrics(runsOf(first), runsOf(other), tolerances),
  }));
}

export function compareRuns(
  left: RunRecord,
  right: RunRecord,
  tolerances: Record<string, Tolerance>,
): Record<string, unknown> {
  const names = new Set([...left.checks, ...right.checks].map(({ name }) => name));
  const statusIn = ({ checks }: RunRecord, name: string): string | null =>
    checks.find((check) => check.name === name)?.status ?? null;
  return {
    left: left.id,
    right: right.id,
    status: [left.status, right.status],
    checks: [...names].map((name) => ({
      name,
      left: statusIn(left, name),
      right: statusIn(right, name),
    })),
    metrics: [left.metrics, right.metrics],
    comparison: compareMetrics([left], [right], tolerances),
  };
}

export function comparisonTable({ left, right, metrics }: VariantComparison): PageTable {
  const described = ({ n, mean, spread }: Summary): string =>
    mean === null
      ? "none"
      : `${figures(mean, 7)}${spread === null ? "" : ` ± ${figures(spread, 2)}`} (${n})`;
  return {
    heading: `${right} against ${left}: mean ± standard deviation (runs)`,
    columns: ["Metric", left, right, "Difference", "95% interval", "Tolerance", "Status"],
    rows: metrics.map((metric) => [
      metric.name,
      described(metric.left),
      described(metric.right),
      metric.delta && figures(metric.delta, 3),
      metric.delta_interval?.map((end) => figures(end, 3)).join(" to "),
      metric.tolerance && figures(metric.tolerance, 3),
      metric.verdict,
    ]),
  };
}
