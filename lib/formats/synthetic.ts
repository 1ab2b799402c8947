/** Begins the source name of every file with a signal of ours, so that a copy is still known. */
export const SYNTHETIC_MARK = "SYNTHETIC";

export function isSyntheticName(sourceName: string | null | undefined): boolean {
  return sourceName?.startsWith(SYNTHETIC_MARK) ?? false;
}

/** A run inherits the mark from its parents; a file in the data folder has only its source name. */
export function markRun(run: { manifest: { synthetic: boolean } }, sourceName?: string): void {
  run.manifest.synthetic ||= isSyntheticName(sourceName);
}
