import { z } from "zod";
import { coverageSchema } from "../../lib/candidates/candidate.ts";
import { commonGaps } from "../../lib/report/common_gaps.ts";
import type { Envelope } from "../../lib/runs/envelope.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import type { Run } from "../../lib/runs/run.ts";
import { findFolders } from "../../lib/runs/run_folders.ts";
import { ENGINES } from "../../lib/search/engines/index.ts";
import { listObservations } from "../../lib/search/folder/observations.ts";
import { type Means, searchEach, searchOnNode } from "../../lib/search/folder/search_each.ts";
import { warnOfSplitParts } from "../../lib/search/folder/split_parts.ts";
import { sourceRecord, sourceSchema, summariseSources } from "../../lib/sources/record.ts";
import { readSources } from "../../lib/sources/stored_sources.ts";
import { type Call, openFiles, type Structure, type Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { maybeText, sefdJy, texts } from "../parameters.ts";
import { estimateCall, search } from "./search.ts";
import { searchFiles, searchInput } from "./search_arguments.ts";

const [LISTED_SOURCES, LISTED_DOUBTFUL] = [20, 5];

const { input_file: _one, more_input_files: _parts, ...files } = searchFiles;
const { resume_run_id: _resume, ...options } = searchInput;

export const searchFolderResult = {
  summary: z.string(),
  run_ids: texts.describe("A search of each file that did not fail, in order"),
  reused_run_ids: texts.describe("Those of them that had finished before"),
  failed: z.array(z.object({ input_file: z.string(), error: z.string() })),
  not_searched: texts.describe("The gaps in the searches' coverage"),
  source_count: z.int(),
  sources: z.array(sourceSchema).describe(
    `The best ${LISTED_SOURCES}; at most ${LISTED_DOUBTFUL} that are not strong`,
  ),
  report_html: maybeText,
};

function meansOf(run: Run, call: Call): Means {
  const { again, dry_run } = run.manifest.arguments!;
  const given = Object.fromEntries(
    Object.entries(run.manifest.arguments!).filter(([name]) => name in files || name in options),
  );
  // A file that cannot be planned fails in its own job.
  const nodeSeconds = (input_file: string): Promise<number | undefined> =>
    openFiles(
      { files: searchFiles, input: searchInput },
      { ...given, input_file },
      new PathGuard(call.settings),
    )
      .then((args) => estimateCall(args, call)).then(({ seconds }) => seconds, () => undefined);
  return {
    jobs: call.jobs,
    options: given,
    mayReuse: !again && !dry_run,
    async start(args: Structure): Promise<string> {
      const own = { ...search.input.parse(args), background: true };
      const reply = await search.invoke(own, { ...call, warnings: [] });
      return (reply as { structure: Envelope }).structure.run_id;
    },
    nodeSeconds: call.sandbox.scheduler.isLocal || dry_run ? undefined : nodeSeconds,
  };
}

export const searchFolder: Tool = defineRunTool({
  name: "search_folder",
  description: "Search every observation in a folder, compare the beams, and rank the sources " +
    "in one list and report. Called again, it goes on where it stopped.",
  profiles: ["survey"],
  needs: search.needs,
  needsFor: ({ engine, dry_run }) => dry_run ? null : ENGINES[engine].needs,
  withoutPresto: search.withoutPresto,
  startsRuns: true,
  files,
  input: {
    folder: z.string().describe('In the data folder; "." is all of it'),
    only_files: z.array(z.string()).optional().describe("Search these, named from that folder"),
    again: z.boolean().default(false).describe("Reuse no earlier search"),
    sefd_jy: sefdJy,
    ...options,
  },
  result: searchFolderResult,
  async check({ folder, only_files }, { settings }) {
    await listObservations(settings, folder, only_files, []);
  },
  async run({ folder, only_files, dry_run, sefd_jy }, run, call) {
    const inputFiles = await listObservations(
      call.settings,
      folder,
      only_files,
      run.manifest.warnings,
    );
    run.expectStages({ "searching": 95, "writing the report": 5 });
    const { finished, failed } = await searchEach(run, inputFiles, meansOf(run, call));
    const run_ids = finished.map(({ manifest }) => manifest.run_id);
    const reused = finished.filter(({ isReused }) => isReused);
    const searches = {
      run_ids,
      reused_run_ids: reused.map(({ manifest }) => manifest.run_id),
      failed,
    };
    if (dry_run) {
      const summary = "Dry run: nothing was searched. Each of run_ids holds a plan.";
      const nothing = { not_searched: [], source_count: 0, sources: [], report_html: null };
      return { summary, ...searches, ...nothing };
    }
    const sources = await readSources({ ...call, warnings: run.manifest.warnings });
    const found = sources.foundBy(run_ids);
    const beams = sources.survey.beams.filter(({ runId }) => run_ids.includes(runId));
    run.manifest.warnings.push(...warnOfSplitParts(beams.flatMap((one) => one.observation ?? [])));
    const { writeSearchReport } = await import("../../lib/report/search_report.ts");
    run.beginStage("writing the report");
    const folders = await findFolders(call.store, { run_ids }, run.manifest.warnings);
    const gaps = failed.map(({ input_file, error }) => `${input_file} was not searched. ${error}`);
    const strongCount = found.filter(({ verdict }) => verdict === "strong").length;
    const listed = found.slice(0, Math.min(LISTED_SOURCES, strongCount + LISTED_DOUBTFUL));
    return {
      summary: `${finished.length} of ${inputFiles.length} files were searched. ${
        summariseSources(found)
      }`,
      ...searches,
      not_searched: commonGaps(finished.map(({ input_file, manifest }) => (
        { input_files: [input_file], coverage: coverageSchema.parse(manifest.result!.coverage) }
      ))),
      source_count: found.length,
      sources: listed.map((source) => sourceRecord(source, sefd_jy)),
      report_html: await writeSearchReport(run, folders, gaps),
    };
  },
  runPart: (input_file, _args, run, call) => searchOnNode(run, input_file, meansOf(run, call)),
});
