import { delimiter, dirname, join, resolve } from "path";
import { type Environment, spellingOf, usesLocalPresto } from "../config/child_environment.ts";
import type { Settings } from "../config/settings.ts";

const SLURM_COMMANDS = ["sbatch", "squeue", "scancel", "scontrol"];

/** Program name to absolute path: all that the server may start. Absent programs have no entry. */
export type Programs = Record<string, string>;

/** Where installers put the engines. Desktop clients start us with a PATH that lacks these. */
function usualFolders(environment: Environment, os: string): string[] {
  const under = (name: string, ...folders: string[]): string[] => {
    const root = environment[spellingOf(name, environment)];
    return root ? folders.map((folder) => join(root, folder)) : [];
  };
  if (os === "windows") {
    return [
      ...under("PROGRAMFILES", "Docker/Docker/resources/bin", "RedHat/Podman"),
      ...under("LOCALAPPDATA", "Programs/DockerDesktop/resources/bin", "Programs/Podman"),
    ];
  }
  return [
    ...["/usr/local/bin", "/usr/bin", "/opt/homebrew/bin", "/snap/bin", "/opt/podman/bin"],
    ...under("HOME", ".docker/bin", ".orbstack/bin", ".rd/bin"),
    "/Applications/Docker.app/Contents/Resources/bin",
  ];
}

export function searchPath(environment: Environment): string[] {
  // Windows allows quotes around a folder.
  return (environment[spellingOf("PATH", environment)] ?? "").split(delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, "$1")).filter(Boolean);
}

export async function findProgram(
  name: string,
  folders: string[],
  os: string = Deno.build.os,
): Promise<string | null> {
  const file = os === "windows" ? name.replace(/(\.exe)?$/i, ".exe") : name;
  for (const path of /[/\\]/.test(name) ? [name] : folders.map((folder) => join(folder, file))) {
    const info = await Deno.stat(path).catch(() => null);
    // Windows has no execute bit: Deno gives 0o100666 there.
    if (info?.isFile && (os === "windows" || info.mode! & 0o111)) return path;
  }
  return null;
}

export function pythonCandidates(settings: Settings): string[] {
  return settings.pythonBin ? [settings.pythonBin] : ["python3", "python"];
}

/** Runs before permissions are narrowed, since it reads folders that the server may not. */
export async function locatePrograms(
  settings: Settings,
  os: string = Deno.build.os,
): Promise<Programs> {
  const { runtime, scheduler, childEnv, loaderEnv } = settings;
  const names = runtime === "host" ? pythonCandidates(settings) : [runtime];
  // It is `env` that gives Python the loader's variables, which the server itself may not.
  if (runtime === "host" && Object.keys(loaderEnv).length > 0) names.push("/usr/bin/env");
  if (scheduler === "slurm") names.push(...SLURM_COMMANDS);
  // A PATH that names no usual folder is deliberate, and is taken at its word.
  const [path, usual] = [searchPath(childEnv), usualFolders(childEnv, os)];
  const isOrdinary = path.length === 0 || path.some((folder) => usual.includes(folder));
  const folders = isOrdinary || os === "windows" ? [...path, ...usual] : path;
  const programs: Programs = {};
  for (const name of names) {
    const found = await findProgram(name, folders, os);
    if (found) programs[name] = resolve(found);
  }
  return programs;
}

/** An engine looks on PATH for the helpers that lie beside it, such as the one for credentials. */
export function withEngineOnPath({ runtime, childEnv }: Settings, programs: Programs): Environment {
  if (usesLocalPresto(runtime) || !programs[runtime]) return childEnv;
  const folders = new Set([...searchPath(childEnv), dirname(programs[runtime])]);
  return { ...childEnv, [spellingOf("PATH", childEnv)]: [...folders].join(delimiter) };
}
