import { posix } from "path";
import { type Pfd, readPfd } from "../formats/pfd.ts";
import type { InputFile, PathGuard } from "../runs/path_guard.ts";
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
    polycosFile: await guard.sibling(file, (name) => `${name}.polycos`),
  };
}
