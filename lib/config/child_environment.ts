export type Environment = Record<string, string>;

const FOR_EVERY_RUNTIME = /^(HOME|PATH|XDG_RUNTIME_DIR|(DOCKER|CONTAINERS?|APPTAINER|SLURM)_\w+)$/i;
// Programs on Windows find neither their libraries nor their configuration without these.
const FOR_WINDOWS =
  /^(SYSTEMROOT|USERPROFILE|APPDATA|LOCALAPPDATA|PROGRAMDATA|PROGRAMFILES|PATHEXT|TEMP)$/i;

export const LOCAL_PRESTO_VARIABLES = ["PRESTO", "PYTHONPATH", "PGPLOT_DIR", "TEMPO", "TEMPO2"];

export function usesLocalPresto(runtime: string): boolean {
  return runtime === "bwrap" || runtime === "host";
}

/** The few variables that child processes get; tokens and keys in the environment stay here. */
export function childEnvironment(
  runtime: string,
  environment: Environment,
): Environment {
  const isPassed = (name: string): boolean =>
    FOR_EVERY_RUNTIME.test(name) || FOR_WINDOWS.test(name) ||
    (usesLocalPresto(runtime) && LOCAL_PRESTO_VARIABLES.includes(name));
  return Object.fromEntries(Object.entries(environment).filter(([name]) => isPassed(name)));
}
