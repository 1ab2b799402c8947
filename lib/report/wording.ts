import type { Listed } from "../candidates/listed.ts";
import type { Findings } from "./findings/findings.ts";
import { figures, plural } from "./plots/numbers.ts";
import { countVerdicts } from "./summary.ts";

/** The words and figures that the page, the Markdown and the PDF share. */

const SYNTHETIC_NOTICE =
  "Synthetic data: the input holds simulated or injected signals. They are not of the sky.";

export const CAUTION =
  "A candidate is not a discovery. A strong one stands above the noise, allowing for the number " +
  "of trials, and has passed automatic checks; it still needs a look by eye, a catalogue check " +
  "and a second observation. Finding nothing rules out only what the coverage includes.";

const LISTED_NAMES = 5;

export interface Fact {
  name: string;
  value: string;
}

/** Those that have a value. */
export function facts(pairs: [string, string | number | null | undefined | false][]): Fact[] {
  return pairs.flatMap(([name, value]) => value ? { name, value: String(value) } : []);
}

/** For a report with synthetic data. Beside real data, it must not disown those too. */
export function syntheticNotice(findings: Findings | null): string {
  if (!findings) return SYNTHETIC_NOTICE;
  const { searches, chain, syntheticRuns } = findings;
  const runs = [
    ...searches.map(({ stored }) => ({ id: stored.runId, name: stored.input_files[0] })),
    ...(chain?.folders ?? []).map(({ id }) => ({ id, name: `run ${id}` })),
  ];
  const marked = runs.filter(({ id }) => syntheticRuns.has(id));
  if (marked.length === 0 || marked.length === runs.length) return SYNTHETIC_NOTICE;
  const names = [...new Set(marked.map(({ name }) => name))];
  const more = names.length > LISTED_NAMES ? ` and ${names.length - LISTED_NAMES} more` : "";
  return "Synthetic data in part: simulated or injected signals, which are not of the sky, are in " +
    `${names.slice(0, LISTED_NAMES).join(", ")}${more}.`;
}

export function headline(findings: Findings): string {
  const { strong, weak, unvetted, interference } = countVerdicts(findings);
  const { searches, chain } = findings;
  if (searches.length === 0 && !chain) return "Nothing could be read: see the warnings.";
  if (findings.candidates.length === 0) {
    return searches.length > 0
      ? "No candidate was found within the coverage."
      : "No candidate was read from these runs. That does not show that the data hold none.";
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
export function describeCandidate(candidate: Listed): string {
  const { period_sec, time_sec, dm, snr_or_sigma } = candidate;
  return [
    period_sec !== null && `P = ${figures(period_sec * 1000, 8)} ms`,
    time_sec !== null && `burst at ${time_sec.toFixed(4)} s`,
    dm !== null && `DM ${figures(dm, 5)}`,
    `${snr_or_sigma.toFixed(1)} σ`,
  ].filter(Boolean).join(", ");
}

/** What the runs themselves warned of. It bears on the result, but the report is whole. */
export function runWarnings({ folders }: Findings): string[] {
  return [...new Set(folders.flatMap(({ manifest }) => manifest?.warnings ?? []))];
}
