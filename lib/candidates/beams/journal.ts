import pLimit from "p-limit";
import { dirname, join } from "path";
import { parseJson, readAt, writeAll } from "../../files.ts";
import type { RunStore } from "../../runs/store.ts";

/** The number is that of the lines' form. Another release keeps a journal of its own. */
const JOURNAL_FILE = ".cache/beams-2.jsonl";
const READ_BYTES = 2 ** 24;
/** Each wait for the lock holds a thread. */
const oneAtATime = pLimit(1);

/**
 * Runs `work` while no other server can use the journal: a cache, only ever added to, of what each
 * run has given. Its file is null where it cannot be had, as in a folder that is read-only.
 */
export function withJournal<T>(
  store: RunStore,
  work: (file: Deno.FsFile | null) => Promise<T>,
): Promise<T> {
  return oneAtATime(async () => {
    const path = join(store.runsDir, JOURNAL_FILE);
    using file = await Deno.mkdir(dirname(path), { recursive: true })
      .then(() => Deno.open(path, { create: true, read: true, append: true })).catch(() => null);
    await file?.lock(true);
    return await work(file);
  });
}

/** A full disk loses them, and they are worked out again. */
export async function appendLines(file: Deno.FsFile | null, values: object[]): Promise<void> {
  if (!file || values.length === 0) return;
  // The first line end closes any line that a killed server left unfinished.
  const text = `\n${values.map((value) => JSON.stringify(value)).join("\n")}\n`;
  await writeAll(file, new TextEncoder().encode(text)).catch(() => {});
}

/** Those between two offsets; undefined for one that is damaged. */
export async function* readLines(
  file: Deno.FsFile,
  from: number,
  to: number,
): AsyncGenerator<unknown> {
  const decoder = new TextDecoder();
  let rest = "";
  for (let at = from; at < to; at += READ_BYTES) {
    const bytes = await readAt(file, at, Math.min(READ_BYTES, to - at));
    const lines = (rest + decoder.decode(bytes, { stream: true })).split("\n");
    rest = lines.pop()!;
    yield* lines.filter(Boolean).map(parseJson);
  }
}

/** Makes every server read the run again. */
export function forgetRun(store: RunStore, runId: string): Promise<void> {
  return withJournal(store, (file) => appendLines(file, [{ runId }]));
}
