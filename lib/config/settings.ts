import { join, resolve } from "path";
import { CodedError, messageOf, quote } from "../errors.ts";
import { ifFound } from "../files.ts";
import {
  childEnvironment,
  type Environment,
  loaderEnvironment,
  pick,
} from "./child_environment.ts";
import { readEnvFile } from "./env_file.ts";
import { expandTilde, lastingCommand } from "./installation.ts";
import { type Variable, VARIABLE_NAMES, VARIABLES } from "./variables.ts";

type Table = typeof VARIABLES;
type Values = { [Key in keyof Table]: Table[Key] extends Variable<infer T> ? T : never };

/** Plain data, so that it can be posted to the Worker that serves. Folders are absolute. */
export interface Settings extends Values {
  homeDir: string;
  childEnv: Environment;
  /** Apart from `childEnv`, since Deno lets a narrowed server give these to no child. */
  loaderEnv: Environment;
  /** What starts this program on a cluster's node. */
  command: string[];
  /** From which a node gets these same settings, but for the token. */
  variables: Environment;
  /** What was ignored, or replaced by a fallback. */
  warnings: string[];
}

function readVariable<T>(variable: Variable<T>, given: string, warnings: string[]): T | undefined {
  const { name, type, defaultText, lenientText } = variable;
  const text = given || defaultText;
  const value = type.parse(text);
  if (value !== undefined || text === "") return value;
  const problem = `${name} is ${quote(given)}; allowed: ${type.allowed}`;
  if (lenientText === undefined) {
    throw new CodedError("BAD_SETTING", problem, "Correct it in .env or in the environment.");
  }
  warnings.push(`${problem}. Using ${lenientText}.`);
  return type.parse(lenientText);
}

function resolveFolder(homeDir: string, folder: string): string {
  // A .env from Windows may say .\data; elsewhere that would name one odd folder.
  const portable = Deno.build.os === "windows" ? folder : folder.replaceAll("\\", "/");
  return resolve(homeDir, expandTilde(portable));
}

/** Any other name is one in a registry. */
function isImagePath({ runtime, image }: Values): boolean {
  return runtime === "apptainer" && !image.includes("://") &&
    /^[/.~]|(\/|\.sif|\.simg|\.img)$/i.test(image);
}

function requireSizesForSlurm(values: Values): void {
  const open = (["cpus", "memoryMb"] as const).find((key) => values[key] === 0);
  if (values.scheduler !== "slurm" || !open) return;
  const problem = `${VARIABLES[open].name} is 0, for all, but Slurm must be asked for a number`;
  throw new CodedError("BAD_SETTING", problem, "Set it to what one job may use.");
}

export function parseSettings(
  homeDir: string,
  environment: Environment,
  warnings: string[] = [],
  command: string[] = [],
): Settings {
  const entries = Object.entries<Variable<unknown>>(VARIABLES).map(([key, variable]) => [
    key,
    readVariable(variable, environment[variable.name]?.trim() ?? "", warnings),
  ]);
  const values = Object.fromEntries(entries) as Values;
  requireSizesForSlurm(values);
  const loaderEnv = loaderEnvironment(values.runtime, environment);
  const isShared = (name: string): boolean =>
    VARIABLE_NAMES.includes(name) && name !== VARIABLES.httpToken.name;
  return {
    ...values,
    image: isImagePath(values) ? resolveFolder(homeDir, values.image) : values.image,
    autoStartDocker: values.autoStartDocker ?? Deno.build.os !== "linux",
    dataDir: resolveFolder(homeDir, values.dataDir),
    linkedDataDirs: values.linkedDataDirs.map((folder) => resolveFolder(homeDir, folder)),
    catalogueFile: values.catalogueFile && resolveFolder(homeDir, values.catalogueFile),
    runsDir: resolveFolder(homeDir, values.runsDir),
    outputsDir: resolveFolder(homeDir, values.outputsDir),
    logsDir: resolveFolder(homeDir, values.logsDir),
    homeDir,
    childEnv: childEnvironment(values.runtime, environment, values.scheduler === "slurm"),
    loaderEnv,
    command,
    variables: values.scheduler === "slurm" ? { ...pick(environment, isShared), ...loaderEnv } : {},
    warnings,
  };
}

/** The real environment wins over the home's .env. */
export async function loadSettings(
  homeDir: string,
  environment: Environment = Deno.env.toObject(),
): Promise<Settings> {
  const warnings: string[] = [];
  const fromFile = await readEnvFile(join(homeDir, ".env"), environment, warnings);
  return parseSettings(homeDir, { ...fromFile, ...environment }, warnings, await lastingCommand());
}

async function realFolder(folder: string): Promise<string> {
  return await ifFound(Deno.realPath(folder)) ?? folder;
}

async function createFolder(variable: Variable<string>, folder: string): Promise<string> {
  try {
    await Deno.mkdir(folder, { recursive: true });
    return await Deno.realPath(folder);
  } catch (error) {
    const problem = `${variable.name} is ${quote(folder)}, which cannot be made a folder`;
    const remedy = "Name a folder that you may write.";
    throw new CodedError("BAD_SETTING", `${problem}: ${messageOf(error)}`, remedy);
  }
}

/** Creates the folders that the server writes. Paths become real, as Deno's grants need. */
export async function prepareFolders(settings: Settings): Promise<Settings> {
  // A data folder that the user named is never created: a typing error would look like no data.
  if (settings.dataDir === resolve(settings.homeDir, VARIABLES.dataDir.defaultText)) {
    await Deno.mkdir(settings.dataDir, { recursive: true }).catch(() => {});
  }
  return {
    ...settings,
    dataDir: await realFolder(settings.dataDir),
    linkedDataDirs: await Promise.all(settings.linkedDataDirs.map(realFolder)),
    catalogueFile: settings.catalogueFile && await realFolder(settings.catalogueFile),
    runsDir: await createFolder(VARIABLES.runsDir, settings.runsDir),
    outputsDir: await createFolder(VARIABLES.outputsDir, settings.outputsDir),
    // A log that cannot be written never stops the server.
    logsDir: await createFolder(VARIABLES.logsDir, settings.logsDir).catch(() => settings.logsDir),
  };
}
