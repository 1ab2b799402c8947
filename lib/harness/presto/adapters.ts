import type { Adapter } from "./adapter_kit.ts";
import { tryHttp } from "./http_adapter.ts";
import { tryIsolation } from "./isolation_adapter.ts";
import { countFalseAlarms, measureRecovery } from "./recovery_adapter.ts";
import { openReport } from "./report_adapter.ts";
import { compareEngines, findNothing, measureSignal, recoverSignal } from "./signal_adapters.ts";

/** What `verify adapter NAME` runs, as cases.toml names them. */
export const ADAPTERS: Record<string, Adapter> = {
  signal: recoverSignal,
  noise: findNothing,
  engines: compareEngines,
  isolation: tryIsolation,
  http: tryHttp,
  report: openReport,
  measure: measureSignal,
  recovery: measureRecovery,
  false_alarms: countFalseAlarms,
};
