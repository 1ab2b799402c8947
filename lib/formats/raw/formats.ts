import type { Recording } from "../recording.ts";
import { isFits } from "./fits.ts";
import { readPsrfits } from "./psrfits.ts";
import { readSigproc } from "./sigproc.ts";
import { isSigproc } from "./sigproc_header.ts";

interface RawFormat {
  /** By the start of the file. */
  fits(head: Uint8Array): boolean;
  /** Of a format that PRESTO cannot read, it says so in `prestoFaults`. */
  read(path: string): Promise<Recording>;
  /** They pick the observations of a folder. */
  suffixes: string[];
}

const RAW_FORMATS: RawFormat[] = [
  { fits: isSigproc, read: readSigproc, suffixes: ["fil", "fb"] },
  { fits: isFits, read: readPsrfits, suffixes: ["fits", "fit", "sf", "psrfits"] },
];

export function findRawFormat(head: Uint8Array): RawFormat | undefined {
  return RAW_FORMATS.find(({ fits }) => fits(head));
}

export const RAW_SUFFIXES = RAW_FORMATS.flatMap(({ suffixes }) => suffixes);
export const RAW_NAME = new RegExp(`\\.(${RAW_SUFFIXES.join("|")})$`, "i");
