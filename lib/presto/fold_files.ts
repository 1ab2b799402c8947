import { posix } from "path";
import { type Pfd, readPfd } from "../formats/folds/pfd.ts";
import { appendSyntheticMark, endsWithSyntheticMark } from "../formats/synthetic.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { stemOf } from "./names.ts";
import { findSideFile } from "./series.ts";

/** A .pfd, with the files beside it that hold what it does not. */
export interface FoldInput {
  file: InputFile;
  pfd: Pfd;
  /** The ephemeris that it was folded by. */
  polycosFile: InputFile | null;
  /** The band and DM of the time series that was folded. */
  infFile: InputFile | null;
  isSynthetic: boolean;
}

export async function openFold(file: InputFile, guard: PathGuard): Promise<FoldInput> {
  const pfd = await readPfd(file.path);
  const seriesStem = stemOf(posix.basename(pfd.dataFile));
  const infFile = pfd.numChannels > 1 ? null : await findSideFile(file, "inf", guard) ??
    (/^\w[\w+. -]*$/.test(seriesStem)
      ? await guard.sibling(file, () => `${seriesStem}.inf`)
      : null);
  return {
    file,
    pfd,
    infFile,
    isSynthetic: await endsWithSyntheticMark(file.path),
    polycosFile: await guard.sibling(file, (name) => `${name}.polycos`),
  };
}

/** Lets folds and profiles of an injected signal say so wherever they are copied. */
export async function markFoldsIfSynthetic(run: Run, ...artifactNames: string[]): Promise<void> {
  if (!run.manifest.synthetic) return;
  for (const name of artifactNames) await appendSyntheticMark(run.files.artifactPath(name));
}
