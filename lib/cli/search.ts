import pLimit from "p-limit";
import { delimiter, dirname, join } from "path";
import { search } from "../../tools/search/search.ts";
import { loadSettings, prepareFolders, type Settings } from "../config/settings.ts";
import { toCodedError } from "../errors.ts";
import { ifFound } from "../files.ts";
import { writeStderr } from "../log/stderr.ts";
import { parseArguments } from "../mcp/arguments.ts";
import type { Connection } from "../mcp/client.ts";
import { isUnfinished, type Manifest } from "../runs/manifest.ts";
import { RunStore } from "../runs/store.ts";
import type { Invocation } from "./commands.ts";
import { connectForCommand } from "./connect.ts";
import { ProgressBar } from "./progress_bar.ts";
import { parseSearchFlags } from "./search_flags.ts";
import {
  findEarlier,
  findObservations,
  isProduct,
  locate,
  rootFor,
  toolPath,
} from "./search_inputs.ts";
import { formatSearch, type SearchResult, searchResultSchema } from "./search_output.ts";
import { print, printJson, usageError } from "./terminal.ts";

const PATH_PARAMETERS = ["more_input_files", "mask_file", "zaplist_file", "par_files"];
// Far below the server's queue, and enough to keep every slot busy.
const MAX_CALLS_AT_ONCE = 32;

type Args = Record<string, unknown>;
type Outcome =
  & { input_file: string }
  & ({ run_id: string; skipped: boolean; warnings: string[]; result: SearchResult } | {
    error: string;
  });

async function searchOne(
  server: Connection,
  args: Args,
  earlier: Manifest | null,
  onProgress: (percent: number, message: string) => void,
): Promise<Outcome> {
  const input_file = String(args.input_file ?? args.resume_run_id);
  try {
    const skipped = earlier?.status === "SUCCESS";
    const [tool, request] = !earlier
      ? ["search", args]
      : skipped || isUnfinished(earlier)
      ? ["wait_for_run", { run_id: earlier.run_id, timeout_s: 86_400 }]
      : ["search", { resume_run_id: earlier.run_id }];
    const { run_id, warnings, result } = await server.run(tool, request, {
      onProgress: ({ progress = 0, message = "" }) => onProgress(progress, message),
    });
    return { input_file, run_id, skipped, warnings, result: searchResultSchema.parse(result) };
  } catch (error) {
    return { input_file, error: toCodedError(error).message };
  }
}

function printOutcome(outcome: Outcome): void {
  if ("error" in outcome) return writeStderr(`${outcome.input_file}: ${outcome.error}\n`);
  const { input_file, run_id, skipped, warnings, result } = outcome;
  print(`${input_file} (run ${run_id}${skipped ? ", searched before; --again repeats it" : ""})`);
  print([...warnings.map((warning) => `Warning: ${warning}`), formatSearch(result), ""].join("\n"));
}

async function reportFor(server: Connection, outcomes: Outcome[]): Promise<string | null> {
  const done = outcomes.flatMap((outcome) =>
    "result" in outcome && outcome.result.coverage ? [outcome] : []
  );
  if (done.length < 2) return done[0]?.result.report_html ?? null;
  const report = await server.call("generate_report_html", {
    run_ids: done.map(({ run_id }) => run_id),
  });
  return join(String(report.output_dir), String(report.report_html));
}

/** Files named at a terminal may lie anywhere: this one server's data folder is set to hold them. */
async function placeFiles(
  names: string[],
  args: Args,
  settings: Settings,
): Promise<{ requests: Args[]; paths: string[]; env: Record<string, string> }> {
  const paths = names.length > 0 ? await findObservations(names, settings.dataDir) : [];
  const sidePaths = new Map<string, string>();
  for (
    const name of PATH_PARAMETERS.flatMap((parameter) => args[parameter] as string | string[] ?? [])
  ) {
    sidePaths.set(name, isProduct(name) ? name : await locate(name, settings.dataDir));
  }
  const all = [...paths, ...sidePaths.values()];
  const root = rootFor(all, settings.dataDir);
  const placed = { ...args };
  for (const parameter of PATH_PARAMETERS.filter((name) => name in args)) {
    const place = (name: string): string => toolPath(sidePaths.get(name)!, root);
    placed[parameter] = Array.isArray(args[parameter])
      ? args[parameter].map(place)
      : place(String(args[parameter]));
  }
  const reals = await Promise.all(
    all.map(async (path) =>
      isProduct(path) ? join(settings.runsDir, path) : await ifFound(Deno.realPath(path)) ?? path
    ),
  );
  const linked = root === settings.dataDir ? [] : reals.map((path) => dirname(path));
  const env = {
    PRESTO_DATA_DIR: root,
    PRESTO_LINKED_DATA_DIRS: [...new Set([...settings.linkedDataDirs, ...linked])].join(delimiter),
  };
  const requests = paths.length > 0
    ? paths.map((path) => ({ ...placed, input_file: toolPath(path, root) }))
    : [placed];
  return { requests, paths: reals, env };
}

export async function run({ args: argv, homeDir }: Invocation): Promise<number> {
  const { names, args, json, again } = parseSearchFlags(argv);
  if (names.length === 0 && !args.resume_run_id) {
    throw usageError("search needs a file or a folder");
  }
  const settings = await prepareFolders(await loadSettings(homeDir));
  const { requests, paths, env } = await placeFiles(
    names,
    parseArguments(search.input, args, []),
    settings,
  );
  const mayReuse = !again && !args.dry_run && !args.resume_run_id;
  const searches = mayReuse
    ? (await new RunStore(settings.runsDir).list(Infinity)).filter(({ tool }) => tool === "search")
    : [];
  await using server = await connectForCommand(homeDir, env);
  let outcomes: Outcome[];
  {
    using bar = new ProgressBar();
    const percents = requests.map(() => 0);
    outcomes = await pLimit(MAX_CALLS_AT_ONCE).map(requests, async (request, at) => {
      const { workflow_run_id: _, ...options } = request;
      const outcome = await searchOne(
        server,
        request,
        await findEarlier(searches, paths[at], options),
        (percent, message) => {
          percents[at] = percent;
          bar.show(
            percents.reduce((a, b) => a + b) / percents.length,
            requests.length > 1 ? `${request.input_file}: ${message}` : message,
          );
        },
      );
      percents[at] = 100;
      return outcome;
    });
  }
  if (!json) outcomes.forEach(printOutcome);
  const report_html = await reportFor(server, outcomes);
  if (json) {
    printJson(
      names.length > 1 || outcomes.length > 1
        ? { searches: outcomes, report_html }
        : { ...outcomes[0], report_html },
    );
  } else if (report_html) print(`Report: ${report_html}`);
  return outcomes.some((outcome) => "error" in outcome) ? 1 : 0;
}
