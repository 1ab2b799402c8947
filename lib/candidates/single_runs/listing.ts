import { storedCandidateSchema } from "../candidate.ts";
import { byStrength, ID_PREFIXES, type Listed } from "../listed.ts";
import { LEAST_ASTROPHYSICAL_DM } from "../verdicts.ts";
import { candidateReader } from "./products.ts";
import { orSkipped, productsOf, type RunFolder, withoutCopies } from "../../runs/run_folders.ts";

/** Interference can fill event files with millions of rows, more than memory holds. */
const MAX_ROWS = 200_000;
const LEAST_TURNS = 4;
/** The tables round their frequencies. */
const SAME_ROW_BINS = 0.25;

const UNMEASURED = storedCandidateSchema.parse({
  ...{ candidate_id: "", candidate_type: "periodic", rank: 0, dm: 0, snr_or_sigma: 0 },
  ...{ period_sec: null, frequency_hz: null, acceleration_m_s2: null, time_sec: null },
  ...{ width_sec: null, verdict: "weak", reasons: [], known_source: null, label: null },
});

function strongest(candidates: Listed[]): Listed[] {
  const kept = new Set(candidates.toSorted(byStrength).slice(0, MAX_ROWS));
  return candidates.filter((candidate) => kept.has(candidate));
}

/** A row that survived sifting is the same candidate as its row in the accelsearch table. */
function withoutSiftedOriginals(candidates: Listed[]): Listed[] {
  const originals = Map.groupBy(
    candidates.filter((candidate) => candidate.candidate_type === "acceleration"),
    (candidate) => candidate.source_candidate_id,
  );
  const dropped = new Set<Listed>();
  for (const sifted of candidates.filter((candidate) => candidate.candidate_type === "periodic")) {
    const original = originals.get(sifted.source_candidate_id)
      ?.find((row) =>
        Math.abs(row.frequency_hz! - sifted.frequency_hz!) * row.spanS! < SAME_ROW_BINS
      );
    if (!original) continue;
    const { z, acceleration_m_s2, spanS } = original;
    Object.assign(sifted, { z, acceleration_m_s2, spanS });
    dropped.add(original);
  }
  return candidates.filter((candidate) => !dropped.has(candidate));
}

/** One step has too little to go on for any verdict but interference. */
function remark(candidate: Listed): void {
  if (candidate.verdict !== "unvetted") return;
  const isLow = candidate.dm !== null && candidate.dm < LEAST_ASTROPHYSICAL_DM;
  if (isLow && candidate.time_sec !== null) candidate.verdict = "interference";
  const turns = (candidate.frequency_hz ?? NaN) * (candidate.spanS ?? NaN);
  candidate.reasons = [
    ...turns < LEAST_TURNS
      ? [`only ${turns.toFixed(1)} turns fit the data, so it may be a mere drift`]
      : [],
    ...isLow ? [`DM below ${LEAST_ASTROPHYSICAL_DM}, as that of interference is`] : [],
    `from ${candidate.source_stage} alone: not vetted as a search's candidates are`,
  ];
}

/** The candidates in the products of single runs, in the order of their files' paths. */
export async function listSingleRuns(
  folders: RunFolder[],
  warnings: string[],
): Promise<Listed[]> {
  const products = productsOf(folders).filter(candidateReader);
  let candidates: Listed[] = [];
  let rowCount = 0;
  for (const { folder, ...file } of await withoutCopies(products)) {
    const rows = await orSkipped(file.relativePath, warnings, () =>
      candidateReader(file)!(file, folder)) ?? [];
    for (const row of rows) {
      candidates.push({
        ...UNMEASURED,
        ...{ verdict: "unvetted", dm: null, opinions: {}, input_file: null, raw_metadata: {} },
        ...{ source_run_id: folder.id, source_file: file.relativePath, paths: {} },
        source_candidate_id: `${file.name}:${row.native_rank}`,
        ...row,
      });
    }
    rowCount += rows.length;
    if (candidates.length > 2 * MAX_ROWS) {
      candidates = strongest(candidates);
    }
  }
  if (rowCount > MAX_ROWS) {
    warnings.push(`Of ${rowCount} rows only the strongest ${MAX_ROWS} are listed.`);
  }
  const listed = withoutSiftedOriginals(strongest(candidates));
  for (const [type, ofType] of Map.groupBy(listed, (candidate) => candidate.candidate_type)) {
    for (const [at, candidate] of ofType.entries()) {
      candidate.candidate_id = `${ID_PREFIXES[type]}-${String(at + 1).padStart(4, "0")}`;
      remark(candidate);
    }
  }
  return listed;
}
