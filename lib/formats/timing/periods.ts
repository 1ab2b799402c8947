import { quote } from "../../errors.ts";
import { badFile, parseNumber, readText, rowsOf } from "../text.ts";

/** Among the products of an orbit's fit. */
export const PERIODS_FILE = "periods.txt";
const MAX_ROWS = 2000;
const LAYOUT = "Each row is an MJD, the barycentric period in s and its error, and optionally " +
  "the acceleration in m/s^2 and its error. Errors are above zero, and decimals follow a point.";

/** A barycentric period, as one observation measured it. */
export interface MeasuredPeriod {
  mjd: number;
  periodS: number;
  errorS: number;
  /** Positive while the frequency rises, as in accelsearch. */
  acceleration?: { mS2: number; errorMS2: number };
}

function toMeasured(values: (number | null)[]): MeasuredPeriod | null {
  if (values.includes(null) || (values.length !== 3 && values.length !== 5)) return null;
  const [mjd, periodS, errorS, mS2, errorMS2 = 1] = values as number[];
  if (!(mjd > 30_000 && mjd < 100_000 && errorS > 0 && errorS < periodS && errorMS2 > 0)) {
    return null;
  }
  return { mjd, periodS, errorS, ...mS2 !== undefined && { acceleration: { mS2, errorMS2 } } };
}

/** Columns may be parted by spaces, commas or semicolons, and may have headings. */
export async function readPeriods(path: string): Promise<MeasuredPeriod[]> {
  const periods: MeasuredPeriod[] = [];
  for (const { line, lineNumber } of rowsOf(await readText(path))) {
    const cells = line.replaceAll('"', "").split(/\s*[,;]\s*|\s+/, 20).map(parseNumber);
    // Remarks may follow the numbers.
    const values = cells.slice(0, cells.findLastIndex((cell) => cell !== null) + 1);
    const isHeading = periods.length === 0 && cells.filter((cell) => cell !== null).length < 2;
    if (isHeading && /(\b|_)(ms|us|hz)\b/i.test(line)) {
      throw badFile(path, `has the heading ${quote(line)}, but periods must be in s`, LAYOUT);
    }
    if (isHeading || /^[\s,;"]*$/.test(line)) continue;
    const measured = toMeasured(values);
    if (!measured) throw badFile(path, `has ${quote(line)} on line ${lineNumber}`, LAYOUT);
    if (periods.push(measured) > MAX_ROWS) throw badFile(path, `has over ${MAX_ROWS} rows`, LAYOUT);
  }
  if (periods.length === 0) throw badFile(path, "holds no periods", LAYOUT);
  return periods;
}

export function formatPeriods(periods: MeasuredPeriod[]): string {
  const rows = periods.map(({ mjd, periodS, errorS, acceleration }) =>
    [mjd, periodS, errorS, ...Object.values(acceleration ?? {})].join(" ")
  );
  return `# mjd period_s error_s acceleration_m_s2 error_m_s2\n${rows.join("\n")}\n`;
}
