import { CHECKOUT_DIR } from "../config/installation.ts";
import type { Listener } from "../config/listener.ts";
import type { Settings } from "../config/settings.ts";
import { join } from "path";
import type { Programs } from "../sandbox/programs.ts";

const CODE_FOLDERS = ["lib", "tools", "resources", "prompts", "deno.json"];

/** All that the server may do. Deno denies the rest, whatever a defect or a dependency tries. */
export function serverGrants(
  settings: Settings,
  programs: Programs,
  listener?: Listener,
): Deno.PermissionOptionsObject {
  const written = [settings.runsDir, settings.outputsDir, settings.logsDir];
  const code = CODE_FOLDERS.map((name) => join(CHECKOUT_DIR, name));
  const started = Object.values(programs);
  return {
    read: [...code, settings.dataDir, ...settings.linkedDataDirs, ...written],
    write: written,
    // An empty list would grant every program.
    run: started.length > 0 ? started : false,
    sys: ["uid", "gid", "systemMemoryInfo", "statfs", "cpus"],
    env: false,
    net: listener ? [`${listener.host}:${listener.port}`] : false,
    ffi: false,
    import: false,
  };
}
