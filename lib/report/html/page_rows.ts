import { byInterest, type Listed } from "../../candidates/listed.ts";
import type { RecordedTask } from "../../runs/commands.ts";
import { ownCommands } from "../../search/engines/presto/own_commands.ts";
import type { Findings } from "../findings/findings.ts";
import { shellLine } from "../provenance.ts";
import { frameOf } from "../tables.ts";
import { describeSource, type Detail, measuredPart, type ViewerRow } from "./rows.ts";

/** So many of the best rows carry their commands and their source's description. */
const DETAILED_ROWS = 1000;
const CURVE_POINTS = 24;

/** A page that needs no server holds each row with its detail. */
interface PageRow extends ViewerRow, Omit<Detail, "reasons"> {
  /** Its strength by DM, from which the page sketches what was not drawn. */
  curve?: number[][];
  isOfSearch?: true;
}

function thinned({ dm_curve }: Listed): number[][] | undefined {
  const every = Math.ceil(dm_curve.length / CURVE_POINTS);
  const peak = Math.max(...dm_curve.map(([, sigma]) => sigma));
  return every ? dm_curve.filter(([, sigma], at) => at % every === 0 || sigma === peak) : undefined;
}

export async function toPageRows(
  { sources }: Findings,
  candidates: Listed[],
  tasksByRun: Map<string, RecordedTask[]>,
  addressOf: (path: string) => Promise<string>,
): Promise<PageRow[]> {
  const sourcesById = new Map(sources.map((source) => [source.id, source]));
  const groups = Map.groupBy(
    candidates.toSorted((a, b) =>
      Number(!b.duplicate_of) - Number(!a.duplicate_of) || byInterest(a, b)
    ),
    (one) => one.source_id ?? one.duplicate_of ?? one.candidate_id,
  );
  const rows: PageRow[] = [];
  for (const [place, [id, members]] of [...groups].entries()) {
    for (const candidate of members) {
      const { paths, source_run_id: run, opinions } = candidate;
      const path = paths.waterfall_png_path ?? paths.visual_artifact_path;
      const isOfSearch = candidate.source_stage === "search";
      const source = sourcesById.get(id);
      rows.push({
        ...{ id: candidate.candidate_id, run, ownId: candidate.source_candidate_id, source: place },
        ...measuredPart(candidate),
        frame: frameOf(candidate),
        file: candidate.input_file ?? undefined,
        synthetic: candidate.synthetic || undefined,
        opinions: opinions.person || opinions.model ? opinions : undefined,
        ...path ? { picture: await addressOf(path) } : { curve: thinned(candidate) },
        isOfSearch: isOfSearch || undefined,
        ...isOfSearch && rows.length < DETAILED_ROWS && {
          ofSource: source && describeSource(source),
          commands: ownCommands(candidate, tasksByRun.get(run) ?? []).map(shellLine),
        },
      });
    }
  }
  return rows;
}
