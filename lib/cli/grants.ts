import { codePaths } from "../config/installation.ts";
import type { Listener } from "../config/listener.ts";
import type { Settings } from "../config/settings.ts";
import type { Programs } from "../sandbox/programs.ts";

/** All that the server may do. Deno denies the rest, whatever a defect or a dependency tries. */
export function serverGrants(
  settings: Settings,
  programs: Programs,
  listener?: Listener,
): Deno.PermissionOptionsObject {
  const written = [settings.runsDir, settings.outputsDir, settings.logsDir];
  const given = [settings.dataDir, ...settings.linkedDataDirs, settings.catalogueFile];
  const started = Object.values(programs);
  return {
    read: [...codePaths(), ...given.filter(Boolean), ...written],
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
