import { z } from "zod";
import { CodedError, listSome } from "../errors.ts";
import { ifFound, parseJson, statPlainFile, writeAll } from "../files.ts";
import type { RunStore } from "../runs/store.ts";
import { forgetRun } from "./beams/journal.ts";
import { giverSchema, type Opinions, opinionSchema } from "./opinions.ts";

/** Beside artifacts/, not in it, so that no program in a container can write a label. */
const LABELS_FILE = "labels.jsonl";

/** One change. What it does not name stays as it was. */
const lineSchema = opinionSchema.extend({
  candidate_id: z.string(),
  // The first release took labels only through the model's tool, and signed a note with its label.
  given_by: giverSchema.default("model"),
  note: z.string().nullable().transform((note) => note ?? "").optional(),
}).transform((line) =>
  line.note === undefined
    ? line
    : { noted_by: line.labelled_by, noted_at: line.labelled_at, ...line }
).refine(({ label, labelled_at, noted_at }) => label === undefined ? noted_at : labelled_at);
export type LabelLine = z.infer<typeof lineSchema>;

/** A label, a note or both, as given now. */
export function sign(
  { label, note }: { label?: string; note?: string },
  name: string,
): Omit<LabelLine, "candidate_id" | "given_by"> {
  const now = new Date().toISOString();
  return {
    ...label !== undefined && { label, labelled_by: name, labelled_at: now },
    ...note !== undefined && { note, noted_by: name, noted_at: now },
  };
}

/** Adds lines and changes none, so the file is also the history of the labelling. */
export async function addLabels(store: RunStore, runId: string, lines: LabelLine[]): Promise<void> {
  const path = store.path(runId, LABELS_FILE);
  if ((await ifFound(Deno.lstat(path)))?.isFile === false) {
    const problem = `${runId}/${LABELS_FILE} is not a regular file`;
    throw new CodedError("BAD_FILE", problem, "Remove it, then give the label again.");
  }
  const text = lines.map((line) => JSON.stringify(line)).join("\n");
  // Windows locks no file that is open only for appending.
  using file = await Deno.open(path, { create: true, append: true, read: true });
  // Appending alone is not atomic on network file systems.
  await file.lock(true);
  // The first line end closes any line that a killed server left unfinished.
  await writeAll(file, new TextEncoder().encode(`\n${text}\n`));
  // Whoever indexes the run holds the journal, and waits for this lock.
  await file.unlock();
  await forgetRun(store, runId);
}

/** Of the candidates of a run that have any, by candidate id. */
export async function readLabels(
  store: RunStore,
  runId: string,
  warnings: string[],
): Promise<Map<string, Opinions>> {
  const path = store.path(runId, LABELS_FILE);
  const labels = new Map<string, Opinions>();
  if (!await statPlainFile(path)) return labels;
  using file = await Deno.open(path);
  // Waits for a writer, whose line is not yet whole, and whose lock fails any reading on Windows.
  await file.lock(false);
  const damagedLines: number[] = [];
  for (const [at, line] of (await Deno.readTextFile(path)).split("\n").entries()) {
    const parsed = lineSchema.safeParse(parseJson(line.trim())).data;
    if (parsed) {
      const { candidate_id, given_by, ...change } = parsed;
      const earlier = labels.get(candidate_id);
      labels.set(candidate_id, { ...earlier, [given_by]: { ...earlier?.[given_by], ...change } });
    } else if (line.trim() !== "") damagedLines.push(at + 1);
  }
  if (damagedLines.length > 0) {
    warnings.push(
      `${runId}/${LABELS_FILE} is damaged at line ${listSome(damagedLines)}, so a label may be ` +
        "missing or out of date. Mend or delete the line, and give the label again.",
    );
  }
  return labels;
}
