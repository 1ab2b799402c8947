import type { Settings } from "../config/settings.ts";
import type { Log } from "../log/events.ts";
import type { Sandbox } from "../sandbox/sandbox.ts";
import type { RunStore } from "./store.ts";

/** What one server process holds once, and all its clients share. */
export interface Services {
  settings: Settings;
  store: RunStore;
  sandbox: Sandbox;
  log: Log;
}
