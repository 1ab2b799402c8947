import pLimit from "p-limit";
import { resolve } from "path";
import { search } from "../../tools/search/search.ts";
import type { Settings } from "../config/settings.ts";
import { CodedError, toCodedError } from "../errors.ts";
import type { CallOptions, Connection } from "../mcp/client.ts";
import { isUnfinished, type Manifest } from "../runs/manifest.ts";
import { RunStore } from "../runs/store.ts";
import { openHome, withServer } from "./connect.ts";
import { type Args, environmentOfRun, type Placement, placeSearches } from "./placement.ts";
import { ProgressBar } from "./progress_bar.ts";
import { findEarlier } from "./search_earlier.ts";
import { parseSearchFlags } from "./search_flags.ts";
import { findObservations } from "./search_inputs.ts";
import { type Outcome, printOutcomes, searchResultSchema } from "./search_output.ts";
import { type Invocation, print, printJson, printWarnings, usageError } from "./terminal.ts";

export { describeSearchFlags as helpDetails } from "./search_flags.ts";

// Far below the server's queue, and enough to keep every slot busy.
const MAX_CALLS_AT_ONCE = 32;
const LONGEST_WAIT_S = 86_400;
const WITHOUT_PRESTO = "Or add --engine builtin, which needs no PRESTO.";

interface Request {
  args: Args;
  earlier: Manifest | null;
}

function callFor({ args, earlier }: Request): [tool: string, args: Args] {
  if (!earlier) return ["search", args];
  return earlier.status === "SUCCESS" || isUnfinished(earlier)
    ? ["wait_for_run", { run_id: earlier.run_id, timeout_s: LONGEST_WAIT_S }]
    : ["search", { resume_run_id: earlier.run_id }];
}

async function searchOne(
  server: Connection,
  request: Request,
  options: CallOptions,
): Promise<Outcome> {
  const input_file = String(request.args.input_file ?? request.args.resume_run_id);
  const skipped = request.earlier?.status === "SUCCESS";
  try {
    const { run_id, warnings, result } = await server.run(...callFor(request), options);
    return { input_file, run_id, skipped, warnings, result: searchResultSchema.parse(result) };
  } catch (error) {
    const { code, problem, steps } = toCodedError(error);
    const forTerminal = steps.map((step) => step === search.withoutPresto ? WITHOUT_PRESTO : step);
    return { input_file, error: new CodedError(code, problem, forTerminal).message };
  }
}

async function searchAll(server: Connection, requests: Request[]): Promise<Outcome[]> {
  using bar = new ProgressBar();
  const percents = requests.map(() => 0);
  return await pLimit(MAX_CALLS_AT_ONCE).map(requests, async (request, at) => {
    const prefix = requests.length > 1 ? `${request.args.input_file}: ` : "";
    const outcome = await searchOne(server, request, {
      onProgress({ progress = 0, message = "" }) {
        percents[at] = progress;
        bar.show(percents.reduce((a, b) => a + b) / percents.length, prefix + message);
      },
    });
    percents[at] = 100;
    return outcome;
  });
}

async function reportFor(server: Connection, outcomes: Outcome[]): Promise<string | null> {
  const done = outcomes.filter((outcome) => "result" in outcome).filter(({ result }) =>
    result.coverage
  );
  if (done.length < 2) return done[0]?.result.report_html ?? null;
  const run_ids = done.map(({ run_id }) => run_id);
  const { output_dir, report_html } = await server.call("generate_report_html", { run_ids });
  return resolve(String(output_dir), String(report_html));
}

async function placeResumed(args: Args, settings: Settings): Promise<Placement> {
  if (!args.resume_run_id) throw usageError("search needs a file or a folder");
  const stopped = await new RunStore(settings.runsDir).read(String(args.resume_run_id));
  return { env: await environmentOfRun(stopped, settings), searches: [{ args }] };
}

async function withEarlierRuns(
  { searches }: Placement,
  mayReuse: boolean,
  { runsDir }: Settings,
): Promise<Request[]> {
  const warnings: string[] = [];
  const runs = mayReuse ? await new RunStore(runsDir).list(Infinity, warnings) : [];
  printWarnings(warnings);
  const earlier = runs.filter(({ tool }) => tool === "search");
  return await pLimit(MAX_CALLS_AT_ONCE).map(searches, async ({ args, realPath }) => (
    { args, earlier: await findEarlier(earlier, args, realPath) }
  ));
}

export async function run({ args: argv, homeDir }: Invocation): Promise<number> {
  const { names, args, json, again } = parseSearchFlags(argv);
  const settings = await openHome(homeDir);
  const { paths, failures } = await findObservations(names, settings);
  const placement = names.length > 0
    ? await placeSearches(paths, args, settings)
    : await placeResumed(args, settings);
  const mayReuse = !again && !args.dry_run && !args.resume_run_id;
  const requests = await withEarlierRuns(placement, mayReuse, settings);
  const howToGoOn = `Run it again${again ? " without --again" : ""} to go on where it stopped.`;
  return await withServer(settings, { env: placement.env, howToGoOn }, async (server, stop) => {
    const outcomes = [...await searchAll(server, requests), ...failures];
    stop.throwIfAborted();
    if (!json) printOutcomes(outcomes);
    const report_html = await reportFor(server, outcomes);
    const isOne = names.length < 2 && outcomes.length < 2;
    if (json) printJson({ ...isOne ? outcomes[0] : { searches: outcomes }, report_html });
    else if (report_html) print(`Report: ${report_html}`);
    return outcomes.some((outcome) => "error" in outcome) ? 1 : 0;
  });
}
