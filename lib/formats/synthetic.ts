/** Begins the source name of every file with a signal of ours, so that a copy is still known. */
export const SYNTHETIC_MARK = "SYNTHETIC";

interface Opened {
  observation?: { sourceName: string };
  inf?: { object: string } | null;
  spd?: { sourceName: string };
}

export function isSyntheticName(sourceName: string | null | undefined): boolean {
  return sourceName?.startsWith(SYNTHETIC_MARK) ?? false;
}

/** Whether any of a call's opened files, alone or in a list, carries the mark. */
export function holdsSyntheticData(args: object): boolean {
  return Object.values(args).flat().some((opened?: Opened) =>
    isSyntheticName(
      opened?.observation?.sourceName ?? opened?.inf?.object ?? opened?.spd?.sourceName,
    )
  );
}
