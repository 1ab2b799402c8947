import { ifFound } from "../files.ts";
import { toCodedError } from "../errors.ts";
import { problemBanner, writeStderr } from "../log/stderr.ts";
import { dataDirMissing } from "../runs/path_guard.ts";
import type { Backend } from "./backend.ts";

/** Runs beside the server, which answers meanwhile and goes on whatever is found. */
export async function checkAtStart(backend: Backend, stopping: AbortSignal): Promise<void> {
  const { settings, sandbox, jobs, log } = backend;
  if (settings.skipHealthcheck) return;
  if (!await ifFound(Deno.stat(settings.dataDir))) {
    writeStderr(problemBanner("no data to work on", dataDirMissing(settings.dataDir)));
  }
  try {
    await sandbox.ready();
    await jobs.removeOrphans();
  } catch (thrown) {
    if (stopping.aborted) return;
    const { code, problem } = toCodedError(thrown);
    log({ level: "WARNING", event_type: "warning", message: problem, error_type: code });
    writeStderr(problemBanner("PRESTO is not ready; tools that need none still work", thrown));
  }
}
