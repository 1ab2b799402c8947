import { z } from "zod";
import { CodedError } from "../errors.ts";
import { ifFound, statPlainFile, writeAll } from "../files.ts";
import type { RunStore } from "../runs/store.ts";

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
  using file = await Deno.open(path, { create: true, append: true });
  // Appending alone is not atomic on network file systems.
  await file.lock(true);
  // The first line end closes any line that a killed server left unfinished.
  await writeAll(file, new TextEncoder().encode(`\n${JSON.stringify(label)}\n`));
  return label;
}

function parseLine(line: string): Label[] {
  try {
    return [labelSchema.parse(JSON.parse(line))];
  } catch {
    // A line cut short was never confirmed to the client that gave it.
    return [];
  }
}

/** The newest label of each labelled candidate of a run, by candidate id. */
export async function readLabels(store: RunStore, runId: string): Promise<Map<string, Label>> {
  const path = store.path(runId, LABELS_FILE);
  if (!await statPlainFile(path)) return new Map();
  const lines = (await Deno.readTextFile(path)).split("\n").filter((line) => line !== "");
  return new Map(lines.flatMap(parseLine).map((label) => [label.candidate_id, label]));
}
