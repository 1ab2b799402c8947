import { join } from "path";
import { ifFound, readJson } from "../../files.ts";
import { AuthSession } from "../auth/session.ts";
import { lookUp } from "../config/load.ts";
import { exclusive, requireAbandoned, whileClaimed } from "../operations/claim.ts";
import { settleOperation } from "../operations/journal.ts";
import { blocked, newId, timestamp, worst } from "../terms.ts";
import type { Workspace } from "../workspace.ts";
import { type AdapterCall, removeContainersOf, runAdapter } from "./adapter.ts";
import { ACTIVE_FILE, closeRecord, requireRecord, runDir } from "./record.ts";
import { checkSeal } from "./seal.ts";

/** True if it confirms that every task has ended. Ctrl-C does not stop it. */
export async function runCleanupAdapter(
  workspace: Workspace,
  call: Omit<AdapterCall, "request" | "signal">,
): Promise<boolean> {
  const active = await readJson(join(runDir(workspace, call.runId), ACTIVE_FILE)) ?? null;
  const request = { run_id: call.runId, active };
  const { result, leftNoProcess } = await runAdapter(workspace, { ...call, request });
  const verdict = worst([result.status, ...result.checks.map(({ status }) => status)]);
  return verdict === "passed" && result.terminal_confirmed && leftNoProcess;
}

/** Settles a run that was left unsettled. Its verdict stays what it was. */
export async function cleanUpLater(
  workspace: Workspace,
  id: string,
): Promise<{ status: "passed" | "unverified"; cleanup: string; original_status: string }> {
  const record = await requireRecord(workspace, id);
  const dir = runDir(workspace, id);
  if (!record.operation_id || !await ifFound(Deno.lstat(join(dir, ACTIVE_FILE)))) {
    throw blocked(`run ${id} is settled`, "Nothing is left to do.");
  }
  const operation = await requireAbandoned(record.operation_id);
  if (operation.workspace !== workspace.root || operation.environment !== workspace.environment) {
    const remedy = `Use --workspace ${operation.workspace} --environment ${operation.environment}.`;
    throw blocked(`run ${id} belongs elsewhere`, remedy);
  }
  const { cleanup, creates_tasks, auth } = lookUp("case", workspace.config.cases, record.case);
  if (creates_tasks && !cleanup) {
    const remedy =
      `End its tasks yourself, then run \`harness operations resolve ${operation.id}\`.`;
    throw blocked(`${record.case} creates tasks and has no cleanup adapter`, remedy);
  }
  // An orphaned adapter may have written on, so this is no refusal; but the new seal must tell.
  const { changed, missing, added } = await checkSeal(dir);
  const altered = [...changed, ...missing, ...added];
  if (altered.length > 0) {
    const label = `changed since it was sealed: ${altered.join(", ")}`;
    record.events.push({ time: timestamp(), label, status: "unverified" });
    record.status = worst([record.status, "unverified"]);
  }
  const tasksEnded = !cleanup ||
    await whileClaimed(
      workspace,
      `runs cleanup ${id}`,
      [exclusive(`cleanup:${id}`)],
      async (claim) => {
        const session = auth === undefined ? null : new AuthSession(workspace, auth);
        await session?.perform("login", claim);
        return await runCleanupAdapter(workspace, {
          exec: cleanup,
          runId: id,
          folder: `cleanup-${newId().slice(-10)}`,
          authState: session?.state ?? null,
          onStart: claim.noteChild,
        });
      },
    );
  const isClean = await removeContainersOf(workspace, id) && tasksEnded;
  const status = isClean ? "passed" : "unverified";
  record.events.push({ time: timestamp(), label: "late cleanup", status });
  if (isClean) {
    record.cleanup = "confirmed after run";
    await Deno.remove(join(dir, ACTIVE_FILE));
    await settleOperation(operation, record.status);
  }
  await closeRecord(dir, record);
  return { status, cleanup: isClean ? "confirmed" : "unconfirmed", original_status: record.status };
}
