// The server's side of the viewer in a chat.
import {
  type Reader,
  readSearchCandidates,
  requireCandidate,
} from "../../candidates/search_candidates.ts";
import { readTasks } from "../../runs/commands.ts";
import { PathGuard } from "../../runs/path_guard.ts";
import { ownCommands } from "../../search/engines/presto/own_commands.ts";
import type { Source } from "../../sources/source.ts";
import { drawCandidate } from "../plots/index.ts";
import { shellLine } from "../provenance.ts";
import {
  describeSource,
  type Detail,
  measuredPart,
  type Outline,
  type Page,
  type Query,
  type ViewerRow,
} from "./rows.ts";
import { outline, runQuery } from "./viewer/query.js";

/** An answer then has about 30 kB, however much was found. */
const LIMITS = { pageRows: 40, marks: 200 };

function toRows({ detections }: Source, place: number): ViewerRow[] {
  return detections.map(({ beam, candidate }) => {
    const { candidate_id: id, frequency_hz, opinions } = candidate;
    return {
      ...{ id, run: beam.runId, ownId: id, source: place, opinions },
      ...measuredPart({ ...candidate, period_sec: frequency_hz && 1 / frequency_hz }),
      file: beam.observation?.files[0],
      synthetic: beam.isSynthetic || undefined,
    };
  });
}

/** From the index of the searches: no run's own files are read. */
export function pageOf(sources: Source[], query: Query): Page & { outline: Outline } {
  const rows = sources.flatMap(toRows);
  const page = runQuery(rows, query, LIMITS);
  for (const row of page.rows) row.ofSource = describeSource(sources[row.source]);
  const covered = sources.map(({ best }) => ({ time: best.beam.spanS }));
  return { ...page, outline: outline(rows, covered) };
}

export async function detailOf(
  reader: Reader,
  runId: string,
  candidateId: string,
): Promise<Detail> {
  const search = await readSearchCandidates(reader, runId);
  const candidate = requireCandidate(search, candidateId);
  const place = { runId, inputFiles: search.input_files, guard: new PathGuard(reader.settings) };
  const options = { subtitle: search.input_files[0], isSynthetic: search.isSynthetic };
  const { png } = await drawCandidate(candidate, place, options);
  const tasks = await readTasks(reader.store.path(runId));
  return {
    picture: png.toBase64(),
    reasons: candidate.reasons,
    frame: candidate.frame ?? undefined,
    commands: ownCommands(candidate, tasks).map(shellLine),
  };
}
