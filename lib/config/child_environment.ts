export type Environment = Record<string, string>;

const FOR_EVERY_RUNTIME = /^(HOME|PATH|XDG_RUNTIME_DIR)$/i;
// Programs on Windows find neither their libraries nor their configuration without these.
const FOR_WINDOWS =
  /^(SYSTEMROOT|USERPROFILE|APPDATA|LOCALAPPDATA|PROGRAMDATA|PROGRAMFILES|PATHEXT|TEMP)$/i;
// Podman keeps its connections and images under the XDG folders.
const FOR_ENGINES = /^((DOCKER|CONTAINERS?|APPTAINER)_\w+|XDG_(CONFIG|DATA)_HOME)$/i;
// Sites set these for all users, and each would open the sandbox or make it writable.
const APPTAINER_OPENINGS =
  /^APPTAINER_(BIND|BINDPATH|MOUNT|FUSESPEC|HOME|WORKDIR|SCRATCH(DIR)?|OVERLAY(IMAGE)?|WRITABLE(_TMPFS)?|COMPAT|ENV_FILE)$/;
// The others describe a job that the server itself runs in, and its own jobs would inherit them.
const FOR_SLURM = /^SLURM_(CONF|CONF_SERVER|CLUSTERS|JWT)$/;

export const LOCAL_PRESTO_VARIABLES = ["PRESTO", "PYTHONPATH", "PGPLOT_DIR", "TEMPO", "TEMPO2"];
/** Where a local PRESTO's libraries are, on Linux and on macOS. */
export const LOADER_VARIABLES = [
  "LD_LIBRARY_PATH",
  "DYLD_LIBRARY_PATH",
  "DYLD_FALLBACK_LIBRARY_PATH",
];

export function usesLocalPresto(runtime: string): boolean {
  return runtime === "bwrap" || runtime === "host";
}

export function pick(environment: Environment, isWanted: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => isWanted(name)));
}

/** Windows ignores the case of a name, and each client spells it in its own way. */
export function spellingOf(name: string, environment: Environment): string {
  if (name in environment) return name;
  return Object.keys(environment).find((key) => key.toUpperCase() === name) ?? name;
}

/** The few variables that child processes get; tokens and keys in the environment stay here. */
export function childEnvironment(
  runtime: string,
  environment: Environment,
  mayUseSlurm = true,
): Environment {
  return pick(environment, (name) => {
    if (FOR_EVERY_RUNTIME.test(name) || FOR_WINDOWS.test(name)) return true;
    if (FOR_SLURM.test(name)) return mayUseSlurm;
    // With no container in between, PRESTO would see an engine's credentials.
    if (usesLocalPresto(runtime)) return LOCAL_PRESTO_VARIABLES.includes(name);
    return FOR_ENGINES.test(name) && !APPTAINER_OPENINGS.test(name);
  });
}

export function loaderEnvironment(runtime: string, environment: Environment): Environment {
  return pick(environment, (name) => usesLocalPresto(runtime) && LOADER_VARIABLES.includes(name));
}
