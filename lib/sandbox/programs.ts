import { delimiter, join, resolve } from "path";
import type { Settings } from "../config/settings.ts";

// Desktop clients start us with a short PATH that lacks these.
const USUAL_FOLDERS = [
  "/usr/local/bin",
  "/usr/bin",
  "/opt/homebrew/bin",
  "/snap/bin",
  "/Applications/Docker.app/Contents/Resources/bin",
  "C:\\Program Files\\Docker\\Docker\\resources\\bin",
];

const SLURM_COMMANDS = ["sbatch", "squeue", "scancel", "scontrol"];

/** Program name to absolute path: all that the server may start. Absent programs have no entry. */
export type Programs = Record<string, string>;

export function searchPath(environment: Record<string, string>): string[] {
  return (environment.PATH ?? environment.Path ?? "").split(delimiter).filter(Boolean);
}

export async function findProgram(name: string, folders: string[]): Promise<string | null> {
  const file = Deno.build.os === "windows" ? `${name}.exe` : name;
  for (const path of /[/\\]/.test(name) ? [name] : folders.map((folder) => join(folder, file))) {
    const info = await Deno.stat(path).catch(() => null);
    if (info?.isFile && ((info.mode ?? 0o111) & 0o111) !== 0) return path;
  }
  return null;
}

export function pythonCandidates(settings: Settings): string[] {
  return settings.pythonBin ? [settings.pythonBin] : ["python3", "python"];
}

/** Runs before permissions are narrowed, since it reads folders that the server may not. */
export async function locatePrograms(settings: Settings): Promise<Programs> {
  const names = settings.runtime === "host" ? pythonCandidates(settings) : [settings.runtime];
  if (settings.scheduler === "slurm") names.push(...SLURM_COMMANDS);
  // A PATH that names no usual folder is deliberate, and is taken at its word.
  const path = searchPath(settings.childEnv);
  const isOrdinary = path.length === 0 || path.some((folder) => USUAL_FOLDERS.includes(folder));
  const folders = isOrdinary || Deno.build.os === "windows" ? [...path, ...USUAL_FOLDERS] : path;
  const programs: Programs = {};
  for (const name of names) {
    const found = await findProgram(name, folders);
    if (found) programs[name] = resolve(found);
  }
  return programs;
}
