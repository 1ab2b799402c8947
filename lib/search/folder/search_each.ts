import pLimit from "p-limit";
import { CodedError, listSome, toCodedError } from "../../errors.ts";
import type { Jobs } from "../../runs/jobs.ts";
import type { Manifest } from "../../runs/manifest.ts";
import { PathGuard } from "../../runs/path_guard.ts";
import type { Run } from "../../runs/run.ts";
import { findEarlier, mustResume } from "./earlier.ts";

// Far below the server's queue, and enough to keep every slot busy.
const SEARCHES_AT_ONCE = 32;
const MAX_PASSED_WARNINGS = 10;

type Args = Record<string, unknown>;

interface Means {
  jobs: Jobs;
  /** The arguments of every search, but for its file. */
  options: Args;
  mayReuse: boolean;
  /** Calls the search tool, and gives its run's id at once. */
  start(args: Args): Promise<string>;
}

interface Finished {
  input_file: string;
  manifest: Manifest;
  isReused: boolean;
}

export interface Failure {
  input_file: string;
  error: string;
}

async function searchOne(
  run: Run,
  input_file: string,
  searches: Manifest[],
  { jobs, options, start }: Means,
  onPercent: (percent: number) => void,
): Promise<Finished> {
  const args = { ...options, input_file };
  const { path } = await new PathGuard(run.services.settings).resolve(input_file);
  const earlier = await findEarlier(searches, args, path);
  run.signal.throwIfAborted();
  const runId = earlier && !mustResume(earlier)
    ? earlier.run_id
    : await start(earlier ? { resume_run_id: earlier.run_id } : args);
  const manifest = await jobs.wait(runId, {
    seconds: Infinity,
    signal: run.signal,
    onProgress: ({ percent }) => onPercent(percent),
  });
  // A search that another call began is not ours to end, and a stopping server ends its own.
  const isOurs = !earlier || mustResume(earlier);
  if (isOurs && run.signal.reason?.code === "CANCELLED") await jobs.cancel(runId);
  if (manifest.status === "SUCCESS") {
    return { input_file, manifest, isReused: earlier?.status === "SUCCESS" };
  }
  const code = manifest.error_code ?? manifest.status;
  throw new CodedError(
    code,
    `${manifest.error} (run ${runId})`,
    manifest.hint ?? "See the run's logs.",
  );
}

/** What many searches warned of is said once. */
function passOnWarnings(run: Run, finished: Finished[]): void {
  const all = finished.flatMap(({ input_file, manifest }) =>
    manifest.warnings.map((text) => ({ input_file, text }))
  );
  const byText = [...Map.groupBy(all, ({ text }) => text)];
  for (const [text, group] of byText.slice(0, MAX_PASSED_WARNINGS)) {
    run.warn(`${listSome(group.map(({ input_file }) => input_file))}: ${text}`);
  }
  if (byText.length > MAX_PASSED_WARNINGS) {
    run.warn("The report has the searches' further warnings.");
  }
}

/** Each file gets a search of its own. One that fails stops no other; if all do, that is thrown. */
export async function searchEach(
  run: Run,
  inputFiles: string[],
  means: Means,
): Promise<{ finished: Finished[]; failed: Failure[] }> {
  const stored = means.mayReuse
    ? await run.services.store.list(Infinity, run.manifest.warnings)
    : [];
  const searches = stored.filter(({ tool }) => tool === "search");
  let doneShare = 0;
  run.beginStage("searching", [0, 95]);
  const outcomes = await pLimit(SEARCHES_AT_ONCE).map(inputFiles, async (input_file) => {
    let ownShare = 0;
    const onPercent = (percent: number): void => {
      doneShare += percent / 100 - ownShare;
      ownShare = percent / 100;
      run.reportProgress("searching", Number(doneShare.toFixed(2)), inputFiles.length);
    };
    try {
      run.signal.throwIfAborted();
      const one = await searchOne(run, input_file, searches, means, onPercent);
      run.manifest.parent_runs.push(one.manifest.run_id);
      run.manifest.synthetic ||= one.manifest.synthetic;
      return one;
    } catch (thrown) {
      return { input_file, fault: toCodedError(thrown) };
    } finally {
      onPercent(100);
    }
  });
  run.signal.throwIfAborted();
  const finished = outcomes.filter((one) => "manifest" in one);
  const faults = outcomes.filter((one) => "fault" in one);
  if (finished.length === 0) {
    const causes = listSome(
      faults.map(({ input_file, fault }) => `${input_file} (${fault.problem})`),
    );
    throw new CodedError(
      faults[0].fault.code,
      `no file could be searched: ${causes}`,
      faults[0].fault.steps,
    );
  }
  if (faults.length > 0) {
    run.warn(`Not searched: ${listSome(faults.map((one) => one.input_file))}. See failed.`);
  }
  passOnWarnings(run, finished);
  return {
    finished,
    failed: faults.map(({ input_file, fault }) => ({ input_file, error: fault.message })),
  };
}
