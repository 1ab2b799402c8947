import { CodedError, quote } from "../errors.ts";
import { isSameInput } from "../runs/inputs.ts";
import type { Manifest } from "../runs/manifest.ts";
import type { PathGuard } from "../runs/path_guard.ts";

/** The files that a search's names mean today must be those that it read. */
export async function requireSameInputs(
  { run_id, input_files }: Manifest,
  guard: PathGuard,
  remedy: string,
): Promise<void> {
  for (const input of input_files) {
    // A side file that lies beside a link's target has no name of its own in the data folder.
    const { path } = await guard.resolve(input.given).catch(() => input);
    if (await isSameInput({ ...input, path }).catch(() => false)) continue;
    const problem = `${quote(input.given)} has changed, or left the data folder, since ${run_id}`;
    throw new CodedError("INPUT_CHANGED", problem, remedy);
  }
}

/** The arguments of a search that can go on; throws why it cannot. */
export async function argumentsToResume(
  manifest: Manifest,
  guard: PathGuard,
): Promise<Record<string, unknown>> {
  const { run_id, tool, status, arguments: args } = manifest;
  if (tool !== "search" || !args || args.dry_run) {
    const remedy = "Give the run id of a search that was stopped.";
    throw new CodedError(
      "CANNOT_RESUME",
      `${run_id} is ${tool === "search" ? "a dry run" : `a run of ${tool}`}`,
      remedy,
    );
  }
  if (status === "SUCCESS") {
    const remedy = "Read its result with presto_wait_for_run or presto_list_candidates.";
    throw new CodedError("CANNOT_RESUME", `the search ${run_id} has already finished`, remedy);
  }
  await requireSameInputs(manifest, guard, "Search anew, without resume_run_id.");
  return args;
}
