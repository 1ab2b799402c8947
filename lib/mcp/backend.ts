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
