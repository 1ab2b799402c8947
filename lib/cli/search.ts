import { z } from "zod";
import { search } from "../../tools/search/search.ts";
import { searchFolderResult } from "../../tools/search/search_folder.ts";
import { summarise } from "../../tools/search/search_result.ts";
import { candidateSchema } from "../candidates/candidate.ts";
import type { Settings } from "../config/settings.ts";
import { CodedError, toCodedError } from "../errors.ts";
import type { Connection } from "../mcp/client.ts";
import type { Manifest } from "../runs/manifest.ts";
import { RunStore } from "../runs/store.ts";
import type { SourceRecord } from "../sources/record.ts";
import { openHome, withServer } from "./connect.ts";
import { type Args, environmentOfRun, type Placement, placeSearches } from "./placement.ts";
import { withProgressBar } from "./progress_bar.ts";
import { findEarlier, mustResume } from "../search/folder/earlier.ts";
import { parseSearchFlags } from "./search_flags.ts";
import { findObservations } from "./search_inputs.ts";
import { type Outcome, printOutcomes, printSources, searchResultSchema } from "./search_output.ts";
import { type Invocation, print, printJson, printWarnings, usageError } from "./terminal.ts";

export { describeSearchFlags as helpDetails } from "./search_flags.ts";

const LONGEST_WAIT_S = 86_400;
const WITHOUT_PRESTO = "Or add --engine builtin, which needs no PRESTO.";

interface Results {
  outcomes: Outcome[];
  sources?: SourceRecord[];
  report_html: string | null;
}

function failures({ searches }: Placement, error: unknown): Results {
  const { code, problem, steps } = toCodedError(error);
  const forTerminal = steps.map((step) => step === search.withoutPresto ? WITHOUT_PRESTO : step);
  const { message } = new CodedError(code, problem, forTerminal);
  const outcomes = searches.map(({ args }) => ({ input_file: nameOf(args), error: message }));
  return { outcomes, report_html: null };
}

function nameOf(args: Args): string {
  return String(args.input_file ?? args.resume_run_id);
}

/** With the verdicts of now, which beams that were searched later may have changed. */
async function readOutcome(
  server: Connection,
  args: Args,
  run_id: string,
  skipped: boolean,
): Promise<Outcome> {
  const { warnings, result: stored } = await server.run("wait_for_run", {
    run_id,
    timeout_s: LONGEST_WAIT_S,
  });
  const result = searchResultSchema.parse(stored);
  if (result.coverage) {
    const listed = await server.call("list_candidates", { run_id, limit: 1000 });
    const candidates = z.array(candidateSchema).parse(listed.candidates);
    result.candidates = candidates.slice(0, result.candidates.length);
    result.strong_count = candidates.filter(({ verdict }) => verdict === "strong").length;
    result.summary = summarise(candidates);
  }
  return { input_file: nameOf(args), run_id, skipped, warnings, result };
}

/** One file needs no run of its own for the folder. */
async function searchOne(
  server: Connection,
  [{ args, realPath }]: Placement["searches"],
  stored: Manifest[],
): Promise<Results> {
  const earlier = await findEarlier(stored.filter(({ tool }) => tool === "search"), args, realPath);
  const { run_id } = earlier && !mustResume(earlier)
    ? earlier
    : await withProgressBar((progress) =>
      server.run("search", earlier ? { resume_run_id: earlier.run_id } : args, progress)
    );
  const outcome = await readOutcome(server, args, run_id, earlier?.status === "SUCCESS");
  return {
    outcomes: [outcome],
    report_html: "result" in outcome ? outcome.result.report_html : null,
  };
}

async function searchMany(
  server: Connection,
  searches: Placement["searches"],
  again: boolean,
): Promise<Results> {
  const { input_file: _, ...options } = searches[0].args;
  const request = {
    ...options,
    folder: ".",
    only_files: searches.map(({ args }) => args.input_file),
    again,
  };
  const { result } = await withProgressBar((progress) =>
    server.run("search_folder", request, progress)
  );
  const { run_ids, reused_run_ids, failed, sources, report_html } = z.object(searchFolderResult)
    .parse(result);
  const outcomes = await Array.fromAsync(searches, ({ args }) => {
    const failure = failed.find(({ input_file }) => input_file === args.input_file);
    if (failure) return failure;
    const runId = run_ids.shift()!;
    return readOutcome(server, args, runId, reused_run_ids.includes(runId));
  });
  return { outcomes, sources, report_html };
}

async function placeResumed(args: Args, settings: Settings): Promise<Placement> {
  if (!args.resume_run_id) throw usageError("search needs a file or a folder");
  const stopped = await new RunStore(settings.runsDir).read(String(args.resume_run_id));
  return { env: await environmentOfRun(stopped, settings), searches: [{ args }] };
}

export async function run({ args: argv, homeDir }: Invocation): Promise<number> {
  const { names, args, json, again } = parseSearchFlags(argv);
  const settings = await openHome(homeDir);
  const { paths, failures: unreadable } = await findObservations(names, settings);
  const placement = names.length > 0
    ? await placeSearches(paths, args, settings)
    : await placeResumed(args, settings);
  const { env, searches } = placement;
  const warnings: string[] = [];
  const mayReuse = searches.length === 1 && !again && !args.dry_run && !args.resume_run_id;
  const stored = mayReuse ? await new RunStore(settings.runsDir).list(Infinity, warnings) : [];
  printWarnings(warnings);
  const howToGoOn = `Run it again${again ? " without --again" : ""} to go on where it stopped.`;
  return await withServer(settings, { env, howToGoOn }, async (server, stop) => {
    const work = searches.length > 1
      ? searchMany(server, searches, again)
      : searchOne(server, searches, stored);
    const { outcomes, sources, report_html } = await work.catch((error) =>
      failures(placement, error)
    );
    stop.throwIfAborted();
    outcomes.push(...unreadable);
    const isOne = names.length < 2 && outcomes.length < 2;
    if (json) printJson({ ...isOne ? outcomes[0] : { searches: outcomes, sources }, report_html });
    else {
      printOutcomes(outcomes);
      if (sources?.length) printSources(sources);
      if (report_html) print(`Report: ${report_html}`);
    }
    return outcomes.some((outcome) => "error" in outcome) ? 1 : 0;
  });
}
