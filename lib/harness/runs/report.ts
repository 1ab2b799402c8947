import Mustache from "mustache";
import type { RunRecord } from "./record_schema.ts";
import template from "./report.mustache" with { type: "text" };

/** A cell that links to a file beside the page. */
export class Link {
  readonly href: string;

  constructor(readonly text: string, path: string = text) {
    this.href = `./${path.split("/").map(encodeURIComponent).join("/")}`;
  }
}

/** A column named Status is coloured. */
export interface PageTable {
  heading: string;
  columns: string[];
  rows: unknown[][];
}

export interface Page {
  title: string;
  status: string;
  notes: string[];
  pictures: Link[];
  /** Empty ones are left out. */
  tables: PageTable[];
}

export function cellText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "number") {
    return String(Number.isInteger(value) ? value : Number(value.toPrecision(6)));
  }
  return typeof value === "string" ? value : JSON.stringify(value);
}

/** One row per fact, such as `presto.image_id`. */
export function versionsTable(versions: Record<string, unknown>): PageTable {
  const rows = Object.entries(versions).flatMap(([part, facts]) =>
    typeof facts === "object" && facts !== null
      ? Object.entries(facts).map(([name, value]) => [`${part}.${name}`, value])
      : [[part, facts]]
  );
  return { heading: "Versions", columns: ["Part", "Value"], rows };
}

/** Static and escaped, with no script. */
export function renderPage(page: Page): string {
  const tables = page.tables.filter(({ rows }) => rows.length > 0).map((table) => ({
    ...table,
    rows: table.rows.map((row) => ({
      cells: row.map((value, at) =>
        value instanceof Link
          ? value
          : { text: cellText(value), isStatus: table.columns[at] === "Status" }
      ),
    })),
  }));
  return Mustache.render(template, { ...page, tables });
}

const FACTS = [
  "id",
  "kind",
  "environment",
  "variant",
  "iteration",
  "mode",
  "scope",
  "started",
  "duration",
  "exit_code",
  "cleanup",
  "hashes",
  "resources",
  "occupants",
  "services",
  "auth",
  "browser",
];

export function renderRunReport(record: RunRecord): string {
  const artifacts = record.artifacts.map((path) => new Link(path));
  return renderPage({
    title: record.case,
    status: record.status,
    notes: record.reason ? [record.reason] : [],
    pictures: artifacts.filter(({ text }) => text.endsWith(".png")),
    tables: [
      {
        heading: "Checks",
        columns: ["Check", "Status", "Detail"],
        rows: record.checks.map(({ name, status, detail }) => [name, status, detail]),
      },
      { heading: "Metrics", columns: ["Metric", "Value"], rows: Object.entries(record.metrics) },
      { heading: "Artifacts", columns: ["File"], rows: artifacts.map((link) => [link]) },
      {
        heading: "Timeline",
        columns: ["Time", "Status", "Step"],
        rows: record.events.map(({ time, status, label }) => [time, status, label]),
      },
      versionsTable(record.versions),
      {
        heading: "Run",
        columns: ["Field", "Value"],
        rows: FACTS.filter((key) => record[key] !== undefined).map((key) => [key, record[key]]),
      },
    ],
  });
}
