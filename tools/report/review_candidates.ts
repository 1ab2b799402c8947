import { z } from "zod";
import { CodedError } from "../../lib/errors.ts";
import { plural } from "../../lib/report/plots/numbers.ts";
import { findFolders } from "../../lib/runs/run_folders.ts";
import { VIEWER_URI } from "../../lib/runs/uris.ts";
import { sourceRecord, sourceSchema } from "../../lib/sources/record.ts";
import type { Source } from "../../lib/sources/source.ts";
import { findSources, readSources } from "../../lib/sources/stored_sources.ts";
import { type Call, defineTool, type Tool } from "../define.ts";
import { maybeText } from "../parameters.ts";
import { runIds } from "./define_bundle.ts";

const LISTED_SOURCES = 10;

// deno-fmt-ignore
const briefSchema = sourceSchema.pick({
  source_id: true, kind: true, verdict: true, snr: true, dm: true, period_sec: true,
  known_source: true, label: true, label_given_by: true,
});

function headlineOf(sources: Source[]): string {
  if (sources.length === 0) return "No candidate was found within the searches' coverage.";
  const strong = sources.filter(({ verdict }) => verdict === "strong").length;
  const candidates = sources.reduce((sum, { detections }) => sum + detections.length, 0);
  return `${plural(sources.length, "source")}, ${strong} of them strong, from ${
    plural(candidates, "candidate")
  }.`;
}

async function writeReport(call: Call, run_ids: string[]): Promise<string> {
  const { writePage } = await import("../../lib/report/search_report.ts");
  const { store, warnings } = call;
  const folders = await findFolders(store, { run_ids }, warnings);
  return (await writePage(call, { tool: "review_candidates", folders, warnings })).path;
}

export const reviewCandidates: Tool = defineTool({
  name: "review_candidates",
  description: "Let the user look through and label the candidates of searches: in a viewer in " +
    "this chat, or else in a report. Call it once; you are told of the labels.",
  profiles: ["survey", "review_qc"],
  ui: { resourceUri: VIEWER_URI },
  effect: "writes",
  input: { run_ids: runIds.describe("Of search or search_folder; default all") },
  output: {
    headline: z.string(),
    next_step: z.string(),
    sources: z.array(briefSchema).describe(`The best ${LISTED_SOURCES}`),
    report_html: maybeText.describe("Null where the viewer is in the chat"),
  },
  async handle({ run_ids = [] }, call) {
    const sources = await findSources(call, run_ids, {});
    const searched = run_ids.length > 0 ? run_ids : [...(await readSources(call)).survey.runIds];
    if (searched.length === 0) {
      const remedy = "Search first, with presto_search_folder or presto_search.";
      throw new CodedError("NO_CANDIDATES", "no finished search is stored", remedy);
    }
    if (sources.some(({ best }) => best.beam.isSynthetic)) {
      call.warnings.push("Synthetic data: simulated or injected signals are among these.");
    }
    return {
      headline: headlineOf(sources),
      next_step: call.showsApps
        ? "The user now sees the viewer: wait for them. presto_list_sources gives their labels. " +
          "If it does not show, presto_generate_report_html writes the same as a file."
        : "Give the user report_html. There they label with the keys 1 to 5 and save labels.csv " +
          "with s; once that file is in the data folder, presto_import_labels reads it.",
      sources: sources.slice(0, LISTED_SOURCES).map((one) => briefSchema.parse(sourceRecord(one))),
      report_html: call.showsApps ? null : await writeReport(call, searched),
    };
  },
});
