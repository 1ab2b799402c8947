import type { Settings } from "../config/settings.ts";
import { openServerLog } from "../log/server_log.ts";
import { Jobs } from "../runs/jobs.ts";
import type { Services } from "../runs/services.ts";
import { RunStore } from "../runs/store.ts";
import type { Programs } from "../sandbox/programs.ts";
import { Sandbox } from "../sandbox/sandbox.ts";
import { VERSION } from "../version.ts";
import { respell } from "./names.ts";
import { type CatalogueEntry, catalogueOf } from "./tool_list.ts";
import { ifFound } from "../files.ts";
import { toCodedError } from "../errors.ts";
import { problemBanner, writeStderr } from "../log/stderr.ts";
import { dataDirMissing } from "../runs/path_guard.ts";

/** Everything behind the protocol. One per process: all clients share its queue. */
export interface Backend extends Services {
  jobs: Jobs;
  servedTools: CatalogueEntry[];
  /** Gives tool names in a text the spelling that is listed. */
  respell(text: string): string;
  /** Ends live runs in order and writes the last logs. */
  close(): Promise<void>;
}

export function openBackend(settings: Settings, programs: Programs): Backend {
  const { log, flush } = openServerLog(settings);
  const sandbox = new Sandbox(settings, programs);
  const services = { settings, log, sandbox, store: new RunStore(settings.runsDir) };
  const jobs = new Jobs(services);
  const toolNames = new Set(catalogueOf("all").map((tool) => tool.name));
  log({ event_type: "server_startup", message: `presto-mcp ${VERSION}, ${settings.runtime}` });
  for (const message of settings.warnings) {
    log({ level: "WARNING", event_type: "warning", message });
  }
  return {
    ...services,
    jobs,
    servedTools: catalogueOf(settings.toolProfile),
    respell: (text) => respell(text, toolNames, settings.toolNames),
    async close(): Promise<void> {
      await Promise.all([jobs.close(), sandbox.close()]);
      log({ event_type: "server_shutdown", message: "stopped" });
      await flush();
    },
  };
}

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
