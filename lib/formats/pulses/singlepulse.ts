import { badFile, MAX_LIST_BYTES, parseNumber, readText, rowsOf } from "../text.ts";

const MAX_DM_OR_SECONDS = 1e9;
const HEADER = "# DM      Sigma      Time (s)     Sample    Downfact\n";

export interface PulseEvent {
  dm: number;
  sigma: number;
  timeS: number;
  sample: number;
  widthSamples: number;
}

export interface PulseEvents {
  events: PulseEvent[];
  /** Rows whose sigma is inf or nan, as strong interference makes them; they are left out. */
  unmeasuredCount: number;
}

/** An empty file is PRESTO's way to say that there were no events. */
export function parseSinglepulse(path: string, text: string): PulseEvents {
  const found: PulseEvents = { events: [], unmeasuredCount: 0 };
  for (const { lineNumber, words } of rowsOf(text)) {
    const [dm, sigma, timeS, sample, widthSamples] = words.map(parseNumber);
    if (/^[+-]?(inf|nan)/i.test(words[1] ?? "")) found.unmeasuredCount++;
    else if (dm === null || sigma === null || timeS === null || sample === null || !widthSamples) {
      throw badFile(path, `is no .singlepulse file: line ${lineNumber} is not five numbers`);
    } else if (widthSamples < 0 || Math.max(...[dm, timeS].map(Math.abs)) > MAX_DM_OR_SECONDS) {
      throw badFile(path, `has an impossible DM, time or width on line ${lineNumber}`);
    } else found.events.push({ dm, sigma, timeS, sample, widthSamples });
  }
  return found;
}

export async function readSinglepulse(path: string): Promise<PulseEvents> {
  return parseSinglepulse(path, await readText(path, MAX_LIST_BYTES));
}

export function formatSinglepulse(events: PulseEvent[]): string {
  const rows = events.map(({ dm, sigma, timeS, sample, widthSamples }) =>
    `${dm.toFixed(2).padStart(7)} ${sigma.toFixed(2).padStart(7)} ${
      timeS.toFixed(6).padStart(13)
    } ` +
    `${String(sample).padStart(10)}     ${String(widthSamples).padStart(3)}\n`
  );
  return HEADER + rows.join("");
}
