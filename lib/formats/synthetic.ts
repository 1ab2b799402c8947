import { readAt } from "../files.ts";

/** Begins the source name of every file with a signal of ours, so that a copy is still known. */
export const SYNTHETIC_MARK = "SYNTHETIC";
// A fold or a profile has no source name. PRESTO's readers pass over this at the end of either.
const CLOSING_MARK = `# ${SYNTHETIC_MARK}`;
const CLOSING_BYTES = 256;

interface Opened {
  observation?: { sourceName: string };
  inf?: { object: string } | null;
  spd?: { sourceName: string };
  isSynthetic?: boolean;
}

export function isSyntheticName(sourceName: string | null | undefined): boolean {
  return sourceName?.startsWith(SYNTHETIC_MARK) ?? false;
}

/** Whether any of a call's opened files, alone or in a list, carries the mark. */
export function holdsSyntheticData(args: object): boolean {
  return Object.values(args).flat().some((opened?: Opened) =>
    opened?.isSynthetic || isSyntheticName(
      opened?.observation?.sourceName ?? opened?.inf?.object ?? opened?.spd?.sourceName,
    )
  );
}

/** For a .pfd, a .bestprof or a profile in text. */
export function appendSyntheticMark(path: string): Promise<void> {
  return Deno.writeTextFile(path, `${CLOSING_MARK} data\n`, { append: true });
}

export async function endsWithSyntheticMark(path: string): Promise<boolean> {
  using file = await Deno.open(path);
  const end = await readAt(
    file,
    Math.max(0, (await file.stat()).size - CLOSING_BYTES),
    CLOSING_BYTES,
  );
  return new TextDecoder().decode(end).includes(CLOSING_MARK);
}
