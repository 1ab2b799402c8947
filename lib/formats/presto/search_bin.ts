import { BinaryReader } from "../binary_reader.ts";
import { readText, wordsOf } from "../text.ts";

const RECORD_VALUES = 10;
const MAX_BYTES = 16 * 2 ** 20;

/** A candidate of search_bin's phase-modulation search. */
export interface OrbitCandidate {
  sigma: number;
  /** The middle of the stretch of spectrum in which the sidebands were found. */
  spinPeriodS: number;
  spinPeriodErrorS: number;
  orbitalPeriodS: number;
  /** PRESTO's remark, such as that it is a harmonic of another. */
  note: string | null;
}

/** The numbers come from the .cand file and the remarks from the table. */
export async function readOrbitCandidates(
  candPath: string,
  tablePath: string,
): Promise<OrbitCandidate[]> {
  const reader = await BinaryReader.open(candPath, "a search_bin .cand file", MAX_BYTES);
  const rows = (await readText(tablePath)).split("\n").filter((line) => /^\d/.test(line));
  return rows.map((row) => {
    const record = reader.float64s(RECORD_VALUES);
    const [, lengthS, , stretchBins, , , , sigma, spinPeriodS, orbitalPeriodS] = record;
    const spinPeriodErrorS = spinPeriodS ** 2 * stretchBins / 2 / lengthS;
    const isSound = [...record, spinPeriodErrorS].every(Number.isFinite) && spinPeriodS > 0;
    reader.require(isSound, "a period is impossible");
    const note = wordsOf(row).slice(11).join(" ") || null;
    return { sigma, spinPeriodS, spinPeriodErrorS, orbitalPeriodS, note };
  });
}
