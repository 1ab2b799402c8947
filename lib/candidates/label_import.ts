import { CodedError } from "../errors.ts";
import type { ListedLabel } from "../formats/label_list.ts";
import { addLabels, type LabelLine } from "./labels.ts";
import type { Opinion, Opinions } from "./opinions.ts";
import { type Reader, readSearchCandidates, requireCandidate } from "./search_candidates.ts";

const PARTS = [
  ["label", "labelled_by", "labelled_at"],
  ["note", "noted_by", "noted_at"],
] as const;

export interface LabelImport {
  stored: number;
  unchanged: number;
  skipped: { line: number; why: string }[];
}

/** For rows that name no author or no time. */
interface Signature {
  by: string;
  at: string;
}

/** What a row adds to what is stored, and the stored parts that are newer than its own. */
function compare(
  row: ListedLabel,
  { person = {}, model = {} }: Opinions,
  { by: defaultBy, at: defaultAt }: Signature,
): { change: Opinion; newer: string[] } {
  const [change, newer]: [Opinion, string[]] = [{}, []];
  for (const [text, by, at] of PARTS) {
    if (row[text] === undefined || row[text] === (person[text] ?? "")) continue;
    // The first release's viewer also saved the labels that the model had given.
    if (row[text] === model[text] && row[at] === model[at]) continue;
    const time = row[at] ?? defaultAt;
    if (time < (person[at] ?? "")) newer.push(`${person[by]} gave a newer ${text}`);
    else Object.assign(change, { [text]: row[text], [by]: row[by] || defaultBy, [at]: time });
  }
  return { change, newer };
}

/** Stores the rows as a person's. Reading a file twice, or an old one late, changes nothing. */
export async function importLabels(
  services: Reader,
  rows: ListedLabel[],
  signature: Signature,
): Promise<LabelImport> {
  const outcome: LabelImport = { stored: 0, unchanged: 0, skipped: [] };
  const skip = ({ line }: ListedLabel, error: unknown): void => {
    if (!(error instanceof CodedError)) throw error;
    outcome.skipped.push({ line, why: error.problem });
  };
  const linesByRun = new Map<string, LabelLine[]>();
  for (const [runId, ofRun] of Map.groupBy(rows, ({ run_id }) => run_id)) {
    const search = await readSearchCandidates(services, runId)
      .catch((error) => ofRun.forEach((row) => skip(row, error)));
    if (!search) continue;
    const lines: LabelLine[] = [];
    for (const row of ofRun) {
      try {
        const { candidate_id } = requireCandidate(search, row.candidate_id);
        const { person, model } = search.labels.get(candidate_id) ?? {};
        const { change, newer } = compare(row, { person, model }, signature);
        outcome.skipped.push(...newer.map((why) => ({ line: row.line, why })));
        if (Object.keys(change).length > 0) {
          lines.push({ candidate_id, given_by: "person", ...change });
          // Files of several people may have been joined.
          search.labels.set(candidate_id, { model, person: { ...person, ...change } });
        } else if (newer.length === 0) outcome.unchanged++;
      } catch (error) {
        skip(row, error);
      }
    }
    if (lines.length > 0) linesByRun.set(runId, lines);
  }
  // After all the reading, since each new label has the beams compared again.
  for (const [runId, lines] of linesByRun) {
    await addLabels(services.store, runId, lines);
    outcome.stored += lines.length;
  }
  outcome.skipped.sort((a, b) => a.line - b.line);
  return outcome;
}
