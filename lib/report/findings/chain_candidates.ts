import { byStrength, type CandidateType, newCandidate, type ReportCandidate } from "./candidate.ts";
import { candidateReader } from "./products.ts";
import { orSkipped, productsOf, type Source, withoutCopies } from "./sources.ts";

/** Interference can fill event files with millions of rows, more than memory holds. */
const MAX_ROWS = 200_000;
const LEAST_CELESTIAL_DM = 2;
const LEAST_TURNS = 4;
/** The tables round their frequencies. */
const SAME_ROW_BINS = 0.25;

const ID_PREFIXES: Record<CandidateType, string> = {
  single_pulse: "sp",
  periodic: "per",
  acceleration: "acc",
  folded: "fold",
  rrat_group: "rrat",
  unknown: "cand",
};

function strongest(candidates: ReportCandidate[]): ReportCandidate[] {
  const kept = new Set(candidates.toSorted(byStrength).slice(0, MAX_ROWS));
  return candidates.filter((candidate) => kept.has(candidate));
}

/** A row that survived sifting is the same candidate as its row in the accelsearch table. */
function withoutSiftedOriginals(candidates: ReportCandidate[]): ReportCandidate[] {
  const originals = Map.groupBy(
    candidates.filter((candidate) => candidate.candidate_type === "acceleration"),
    (candidate) => candidate.source_candidate_id,
  );
  const dropped = new Set<ReportCandidate>();
  for (const sifted of candidates.filter((candidate) => candidate.candidate_type === "periodic")) {
    const original = originals.get(sifted.source_candidate_id)
      ?.find((row) =>
        Math.abs(row.frequency_hz! - sifted.frequency_hz!) * row.spanS! < SAME_ROW_BINS
      );
    if (!original) continue;
    const { acceleration_or_z, acceleration_m_s2, spanS } = original;
    Object.assign(sifted, { acceleration_or_z, acceleration_m_s2, spanS });
    dropped.add(original);
  }
  return candidates.filter((candidate) => !dropped.has(candidate));
}

function judge(candidate: ReportCandidate): void {
  if (candidate.verdict !== "unvetted") return;
  const isLow = candidate.dm !== null && candidate.dm < LEAST_CELESTIAL_DM;
  if (isLow && candidate.time_sec !== null) candidate.verdict = "interference";
  const turns = (candidate.frequency_hz ?? NaN) * (candidate.spanS ?? NaN);
  candidate.reasons = [
    ...turns < LEAST_TURNS
      ? [`only ${turns.toFixed(1)} turns fit the data, so it may be a mere drift`]
      : [],
    ...isLow ? [`DM below ${LEAST_CELESTIAL_DM}, as that of interference is`] : [],
    `from ${candidate.source_stage} alone: not vetted as a search's candidates are`,
  ];
}

/** The candidates in the products of single runs, in the order of their files' paths. */
export async function readChainCandidates(
  sources: Source[],
  warnings: string[],
): Promise<ReportCandidate[]> {
  const products = productsOf(sources).filter(candidateReader);
  let candidates: ReportCandidate[] = [];
  let rowCount = 0;
  for (const { source, ...file } of await withoutCopies(products)) {
    const rows = await orSkipped(file.relativePath, warnings, () =>
      candidateReader(file)!(file, source)) ?? [];
    for (const row of rows) {
      candidates.push(newCandidate(source.id, file, row));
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
      judge(candidate);
    }
  }
  return listed;
}
