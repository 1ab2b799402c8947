import { z } from "zod";
import { CodedError, listSome } from "../errors.ts";
import { ifFound, parseJson, statPlainFile, writeAll } from "../files.ts";
import type { RunStore } from "../runs/store.ts";
import { forgetRun } from "./beams/journal.ts";

/** Beside artifacts/, not in it, so that no program in a container can write a label. */
const LABELS_FILE = "labels.jsonl";

const labelSchema = z.object({
  candidate_id: z.string(),
  label: z.string(),
  note: z.string().nullable(),
  /** The name of the client that gave it. */
  labelled_by: z.string(),
  labelled_at: z.string(),
});
export type Label = z.infer<typeof labelSchema>;

/** Adds a line and changes none, so the file is also the history of the labelling. */
export async function addLabel(
  store: RunStore,
  runId: string,
  given: Omit<Label, "labelled_at">,
): Promise<Label> {
  const path = store.path(runId, LABELS_FILE);
  if ((await ifFound(Deno.lstat(path)))?.isFile === false) {
    const problem = `${runId}/${LABELS_FILE} is not a regular file`;
    throw new CodedError("BAD_FILE", problem, "Remove it, then give the label again.");
  }
  const label = { ...given, labelled_at: new Date().toISOString() };
  // Windows locks no file that is open only for appending.
  using file = await Deno.open(path, { create: true, append: true, read: true });
  // Appending alone is not atomic on network file systems.
  await file.lock(true);
  // The first line end closes any line that a killed server left unfinished.
  await writeAll(file, new TextEncoder().encode(`\n${JSON.stringify(label)}\n`));
  // Whoever indexes the run holds the journal, and waits for this lock.
  await file.unlock();
  await forgetRun(store, runId);
  return label;
}

/** The newest label of each labelled candidate of a run, by candidate id. */
export async function readLabels(
  store: RunStore,
  runId: string,
  warnings: string[],
): Promise<Map<string, Label>> {
  const path = store.path(runId, LABELS_FILE);
  const labels = new Map<string, Label>();
  if (!await statPlainFile(path)) return labels;
  using file = await Deno.open(path);
  // Waits for a writer, whose line is not yet whole, and whose lock fails any reading on Windows.
  await file.lock(false);
  const damagedLines: number[] = [];
  for (const [at, line] of (await Deno.readTextFile(path)).split("\n").entries()) {
    const label = labelSchema.safeParse(parseJson(line.trim())).data;
    if (label) labels.set(label.candidate_id, label);
    else if (line.trim() !== "") damagedLines.push(at + 1);
  }
  if (damagedLines.length > 0) {
    warnings.push(
      `${runId}/${LABELS_FILE} is damaged at line ${listSome(damagedLines)}, so a label may be ` +
        "missing or out of date. Mend or delete the line, and give the label again.",
    );
  }
  return labels;
}
