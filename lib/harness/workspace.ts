import { join, resolve } from "path";
import { ifFound } from "../files.ts";
import { CONFIG_FILE, loadConfig, STATE_FOLDER } from "./config/load.ts";
import type { Config } from "./config/schema.ts";
import { Secrets } from "./secrets.ts";
import { blocked } from "./terms.ts";

export interface WorkspaceOptions {
  root: string;
  environment?: string;
  /** The label that others see on our locks. */
  actor?: string;
  /** Fires on Ctrl-C or SIGTERM. */
  signal: AbortSignal;
}

/** One invocation's view of a workspace. */
export interface Workspace extends Required<WorkspaceOptions> {
  config: Config;
  stateDir: string;
  outputDir: string;
  secrets: Secrets;
}

export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  const root = await ifFound(Deno.realPath(options.root)) ?? resolve(options.root);
  const { config, environment } = await loadConfig(root, options.environment);
  return {
    root,
    config,
    environment,
    actor: options.actor ?? Deno.env.get("USER") ?? Deno.env.get("USERNAME") ?? "unknown",
    signal: options.signal,
    stateDir: join(root, STATE_FOLDER),
    outputDir: resolve(root, config.output),
    secrets: Secrets.namedIn(config),
  };
}

export function projectDir({ root, config }: Workspace, project: string | undefined): string {
  return project === undefined ? root : resolve(root, config.projects[project].path);
}

export async function initWorkspace(root: string): Promise<void> {
  const configPath = join(root, CONFIG_FILE);
  if (await ifFound(Deno.lstat(configPath))) {
    throw blocked(`${configPath} exists already`, "Edit it, or choose another folder.");
  }
  await Deno.mkdir(join(root, "echo"), { recursive: true });
  await Deno.writeTextFile(configPath, 'schema_version = 1\ndefault_environment = "local"\n');
  const ignorePath = join(root, ".gitignore");
  const ignored = await ifFound(Deno.readTextFile(ignorePath)) ?? "";
  if (ignored.split(/\r?\n/).includes(`${STATE_FOLDER}/`)) return;
  const lineEnd = ignored === "" || ignored.endsWith("\n") ? "" : "\n";
  await Deno.writeTextFile(ignorePath, `${lineEnd}${STATE_FOLDER}/\n`, { append: true });
}
