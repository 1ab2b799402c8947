import { z } from "zod";
import { badFile, MAX_LIST_BYTES, parseNumber, readText, rowsOf } from "../text.ts";

/** Among the products of a timing fit. */
export const RESIDUALS_FILE = "residuals.csv";

const rowSchema = z.object({
  mjd: z.number(),
  residual_us: z.number(),
  error_us: z.number(),
  frequency_mhz: z.number(),
  /** From the ascending node. */
  orbital_phase: z.number().nullable(),
  /** Turns are counted within a stretch. An outlier is in none. */
  stretch: z.number().nullable(),
});
export type ResidualRow = z.infer<typeof rowSchema>;

const COLUMNS = rowSchema.keyof().options;

export function formatResiduals(rows: ResidualRow[]): string {
  const cell = (value: number | null): number | null => value && Number(value.toFixed(6));
  return [COLUMNS, ...rows.map((row) => COLUMNS.map((column) => cell(row[column])))]
    .map((cells) => `${cells.join(",")}\n`).join("");
}

export async function readResiduals(path: string): Promise<ResidualRow[]> {
  const rows = [...rowsOf(await readText(path, MAX_LIST_BYTES))].slice(1).map(({ line }) =>
    Object.fromEntries(line.split(",").map((cell, at) => [COLUMNS[at], parseNumber(cell)]))
  );
  const parsed = z.array(rowSchema).min(1).safeParse(rows);
  if (parsed.success) return parsed.data;
  throw badFile(path, "is no whole table of residuals", "Run the fit again.");
}
