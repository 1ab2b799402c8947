import { resolve } from "path";
import { childEnvironment } from "../../config/child_environment.ts";
import { selfCommand } from "../../config/installation.ts";
import { quote } from "../../errors.ts";
import { isFolder } from "../../files.ts";
import { findProgram, searchPath } from "../../sandbox/programs.ts";
import type { Exec } from "../config/schema.ts";
import { blocked } from "../terms.ts";
import { projectDir, type Workspace } from "../workspace.ts";

// From source, `{self}` finds its packages by DENO_DIR and by the name of their registry.
const ALSO_INHERITED =
  /^(USER|LOGNAME|LANG|LC_\w+|TZ|TMPDIR|TE?MP|NO_COLOR|DENO_DIR|NPM_CONFIG_REGISTRY|XDG_\w+_HOME|ECHO_KIT_DATA_HOME)$/;

export interface Launch {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** What every child gets. Anything else must be named in `env` or `env_refs`. */
export function inheritedEnvironment(): Record<string, string> {
  const whole = Deno.env.toObject();
  const harmless = Object.entries(whole).filter(([name]) => ALSO_INHERITED.test(name));
  return { ...childEnvironment("docker", whole), ...Object.fromEntries(harmless) };
}

export async function firstOnPath(...names: string[]): Promise<string | null> {
  for (const name of names) {
    const found = await findProgram(name, searchPath(Deno.env.toObject()));
    if (found) return found;
  }
  return null;
}

function requireVariable(name: string): string {
  const value = Deno.env.get(name);
  if (value !== undefined) return value;
  throw blocked(`the variable ${name} is not set`, "Set it in the environment of this command.");
}

export function readReferences(references: Record<string, string>): Record<string, string> {
  const pairs = Object.entries(references).map(([key, name]) => [key, requireVariable(name)]);
  return Object.fromEntries(pairs);
}

function expand(argument: string): string[] {
  if (argument === "{self}") return selfCommand();
  if (argument === "{python}") return [Deno.build.os === "windows" ? "python" : "python3"];
  return [argument.replace(/\$\{(\w+)\}/g, (_match, name) => requireVariable(name))];
}

/** Blocks unless the variables, the folder and the program are all there. */
export async function resolveExec(
  workspace: Workspace,
  exec: Exec,
  project: string | undefined = exec.project,
): Promise<Launch> {
  const cwd = projectDir(workspace, project);
  if (!await isFolder(cwd)) {
    throw blocked(`the project folder ${cwd} is missing`, "Correct its path under [projects].");
  }
  const env = { ...inheritedEnvironment(), ...exec.env, ...readReferences(exec.env_refs) };
  const [name = "", ...args] = (exec.command ?? []).flatMap(expand);
  const wanted = /[/\\]/.test(name) ? resolve(cwd, name) : name.replace(/\.exe$/i, "");
  const program = await findProgram(wanted, searchPath(env));
  if (program) return { argv: [program, ...args], cwd, env };
  const remedy = "Install it, make it executable, or correct `command`.";
  throw blocked(`the program ${quote(name)} was not found`, remedy);
}
