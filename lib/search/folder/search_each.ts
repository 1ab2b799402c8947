import pLimit from "p-limit";
import { CodedError, listSome, toCodedError } from "../../errors.ts";
import type { Jobs } from "../../runs/jobs.ts";
import type { Manifest } from "../../runs/manifest.ts";
import { runOnNodes } from "../../runs/node_jobs.ts";
import { PathGuard } from "../../runs/path_guard.ts";
import type { Run } from "../../runs/run.ts";
import { findEarlier, mustResume } from "./earlier.ts";

// Far below the server's queue, and enough to keep every slot busy.
const SEARCHES_AT_ONCE = 32;
const MAX_PASSED_WARNINGS = 10;

type Args = Record<string, unknown>;

export interface Means {
  jobs: Jobs;
  /** The arguments of every search, but for its file. */
  options: Args;
  mayReuse: boolean;
  /** Calls the search tool, and gives its run's id at once. */
  start(args: Args): Promise<string>;
  /** Given where the searches go to a cluster: how long that of a file should take. */
  nodeSeconds?(input_file: string): Promise<number | undefined>;
}

interface Beam {
  input_file: string;
  sizeBytes: number;
  earlier: Manifest | null;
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

/** A search that another call began is not ours to start or end. */
const isOurs = ({ earlier }: Beam): boolean => !earlier || mustResume(earlier);

/** A file that cannot be opened is left for its own search to refuse. */
async function listBeams(run: Run, inputFiles: string[], means: Means): Promise<Beam[]> {
  const { store, settings } = run.services;
  const stored = means.mayReuse ? await store.list(Infinity, run.manifest.warnings) : [];
  const searches = stored.filter(({ tool }) => tool === "search");
  return await pLimit(SEARCHES_AT_ONCE).map(inputFiles, async (input_file) => {
    run.signal.throwIfAborted();
    try {
      const { path, sizeBytes } = await new PathGuard(settings).resolve(input_file);
      const earlier = await findEarlier(searches, { ...means.options, input_file }, path);
      return { input_file, sizeBytes, earlier };
    } catch {
      return { input_file, sizeBytes: 0, earlier: null };
    }
  });
}

async function searchOne(
  run: Run,
  beam: Beam,
  { jobs, options, start }: Means,
  onPercent: (percent: number) => void,
): Promise<Finished> {
  const { input_file, earlier } = beam;
  run.signal.throwIfAborted();
  const runId = isOurs(beam)
    ? await start(earlier ? { resume_run_id: earlier.run_id } : { ...options, input_file })
    : earlier!.run_id;
  const manifest = await jobs.wait(runId, {
    seconds: Infinity,
    signal: run.signal,
    onProgress: ({ percent }) => onPercent(percent),
  });
  // A stopping server ends its own.
  if (isOurs(beam) && run.signal.reason?.code === "CANCELLED") await jobs.cancel(runId);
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

/** One task of a folder's job array. It looks for an earlier search itself: that may be its own. */
export async function searchOnNode(run: Run, input_file: string, means: Means): Promise<Args> {
  const [beam] = await listBeams(run, [input_file], means);
  const onPercent = (percent: number): void => run.reportProgress("searching", percent, 100);
  return { run_id: (await searchOne(run, beam, means, onPercent)).manifest.run_id };
}

/** Runs the array, and gives what takes the place of `start` for each beam. */
async function searchOnNodes(
  run: Run,
  beams: Beam[],
  means: Means,
  onPercent: (input_file: string, percent: number) => void,
): Promise<(input_file: string) => Promise<string>> {
  const largest = beams.reduce((a, b) => b.sizeBytes > a.sizeBytes ? b : a);
  const outcomes = await runOnNodes(run, beams.map(({ input_file }) => input_file), {
    seconds: await means.nodeSeconds!(largest.input_file),
    onProgress: (input_file, { percent }) => onPercent(input_file, percent),
  });
  return (input_file) => {
    const outcome = outcomes.get(input_file)!;
    return outcome instanceof CodedError
      ? Promise.reject(outcome)
      : Promise.resolve(String(outcome.result!.run_id));
  };
}

/** Larger files take longer, and those that are done take no time. */
function progressOf(run: Run, beams: Beam[]): (input_file: string, percent: number) => void {
  const left = beams.filter(({ earlier }) => earlier?.status !== "SUCCESS");
  const states = new Map(
    left.map(({ input_file, sizeBytes }) => [input_file, { sizeBytes, done: 0 }]),
  );
  const allBytes = left.reduce((sum, { sizeBytes }) => sum + sizeBytes, 0);
  let [doneCount, doneBytes] = [beams.length - left.length, 0];
  return (input_file, percent) => {
    const state = states.get(input_file);
    if (!state) return;
    const gain = percent / 100 - state.done;
    state.done += gain;
    [doneCount, doneBytes] = [doneCount + gain, doneBytes + gain * state.sizeBytes];
    run.reportProgress(
      "searching",
      Number(doneCount.toFixed(2)),
      beams.length,
      doneBytes / allBytes || 0,
    );
  };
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
  run.beginStage("searching");
  const beams = await listBeams(run, inputFiles, means), onPercent = progressOf(run, beams);
  const runIdOf = means.nodeSeconds && beams.some(isOurs) &&
    await searchOnNodes(run, beams.filter(isOurs), means, onPercent);
  const outcomes = await pLimit(SEARCHES_AT_ONCE).map(beams, async (beam) => {
    const { input_file } = beam;
    const own = runIdOf ? { ...means, start: () => runIdOf(input_file) } : means;
    try {
      const one = await searchOne(run, beam, own, (percent) => onPercent(input_file, percent));
      run.manifest.parent_runs.push(one.manifest.run_id);
      run.manifest.synthetic ||= one.manifest.synthetic;
      return one;
    } catch (thrown) {
      return { input_file, fault: toCodedError(thrown) };
    } finally {
      onPercent(input_file, 100);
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
