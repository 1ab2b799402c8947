import type { Observation } from "../observation/observation.ts";
import type { Inf } from "./presto/inf.ts";

export interface Spectra extends Disposable {
  /** Total intensity, one spectrum after another, each from the top channel down. */
  read(firstSample: number, count: number): Promise<Float32Array>;
  /** Only where the file holds those very values, side by side. */
  packed?: PackedSpectra;
}

/** Unsigned samples of up to 8 bits, the low bits first, or floats, of which some may be NaN. */
export interface PackedSpectra {
  bits: number;
  /** Fills `bytes` with whole spectra. It blocks, so it is for Workers. */
  readInto(firstSample: number, bytes: Uint8Array): void;
}

/** An observation whose files are at hand, with what its format adds. */
export interface Recording extends Observation {
  numPolarisations: number;
  isAscending: boolean;
  /** PRESTO reads whole blocks of this many spectra. */
  blockSamples: number;
  /** The fewest bits that hold what `read` gives without loss. */
  losslessBits: number;
  /** Why PRESTO would misread the file as it is; empty if it would not. */
  prestoFaults: string[];
  warnings: string[];
  /** Where it was joined from several files. */
  parts?: Recording[];
  /** The side file of a .dat. */
  inf?: Inf;
  open(): Promise<Spectra>;
}
