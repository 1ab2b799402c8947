import { markdownTable } from "markdown-table";
import { z } from "zod";
import type { Tool } from "../../tools/define.ts";

const [START, END] = ["<!-- table:start -->", "<!-- table:end -->"];

/** One test's line, as tests/support/tool_record.ts writes it. */
const recordSchema = z.object({
  test: z.string(),
  tools: z.array(z.string()),
  hasPassed: z.boolean(),
  /** A tool whose program came with a later PRESTO. */
  lacking: z.string().optional(),
});
type TestRecord = z.infer<typeof recordSchema>;

/** Of a test that was run again, the last line counts. */
export function parseRecords(text: string): TestRecord[] {
  const all = text.split("\n").filter(Boolean).map((line) => recordSchema.parse(JSON.parse(line)));
  return [...new Map(all.map((record) => [record.test, record])).values()];
}

export interface Column {
  /** The heading of its column. */
  title: string;
  records: TestRecord[];
}

type Listed = Pick<Tool, "name" | "needs">;

function verdict(name: string, { records }: Column): string {
  const own = records.filter(({ tools }) => tools.includes(name));
  if (records.some(({ lacking }) => lacking === name)) return "not in it";
  if (own.length === 0) return "not run";
  return own.every(({ hasPassed }) => hasPassed) ? `passed (${own.length})` : "**failed**";
}

function describeNeeds({ needs }: Listed): string {
  const programs = needs?.programs ?? needs?.modules ?? [];
  if (!needs) return "own code";
  return programs.map((program) => `\`${program}\``).join(", ") || "PRESTO";
}

/** A row for each tool that needs PRESTO, and for each other that the tests chained with one. */
export function compatibilityTable(tools: Listed[], results: Column[]): string {
  const used = new Set(results.flatMap(({ records }) => records.flatMap(({ tools }) => tools)));
  const rows = [
    ["Tool", "Runs", ...results.map(({ title }) => title)],
    ...tools.filter(({ name, needs }) => needs || used.has(name)).map((tool) => [
      `\`${tool.name}\``,
      describeNeeds(tool),
      ...results.map((result) => verdict(tool.name, result)),
    ]),
  ];
  return markdownTable(rows);
}

export function withTable(page: string, table: string): string {
  const [start, end] = [page.indexOf(START), page.indexOf(END)];
  if (start < 0 || end < start) throw new Error(`the page lacks the markers ${START} and ${END}`);
  return `${page.slice(0, start)}${START}\n\n${table}\n\n${page.slice(end)}`;
}
