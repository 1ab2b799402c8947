import { homedir } from "node:os";
import { fileURLToPath } from "node:url";
import { dirname, join, resolve } from "path";
import { ifFound } from "../files.ts";

/** Has a meaning only when running from source. */
export const CHECKOUT_DIR: string = fileURLToPath(new URL("../..", import.meta.url));
/** A bundle keeps all its modules in one folder. */
const BUNDLE_DIR = dirname(fileURLToPath(import.meta.url));
const IS_SOURCE = import.meta.url.endsWith(".ts");

/** The packed file puts its own path in this variable. */
export const PACKED_FILE_VARIABLE = "PACKED_PRESTO_MCP";

/**
 * Deno's flags for every form of the program; the server narrows them (lib/cli/grants.ts). The
 * harness runs any command, and its browser driver reads /proc, which no lesser flag allows.
 */
const DENO_FLAGS: readonly string[] = [
  "--no-prompt",
  "--allow-all",
  // Otherwise Deno reads and resolves all code that is loaded on use, at every start.
  "--unstable-lazy-dynamic-imports",
];

/** A bundle takes nothing from the network or from a deno.json that happens to lie near it. */
export const BUNDLE_FLAGS: readonly string[] = [
  ...DENO_FLAGS,
  "--no-config",
  "--no-remote",
  "--unstable-worker-options",
];

/** What the server must be able to read in order to load its own code. */
export function codePaths(): string[] {
  if (!IS_SOURCE) return [BUNDLE_DIR];
  return ["lib", "tools", "resources", "prompts", "deno.json"].map((name) =>
    join(CHECKOUT_DIR, name)
  );
}

/** The argument list that starts this same program again, now. */
export function selfCommand(): string[] {
  const deno = Deno.execPath();
  if (Deno.build.standalone) return [deno];
  if (!IS_SOURCE) return [deno, "run", ...BUNDLE_FLAGS, join(BUNDLE_DIR, "main.js")];
  const config = join(CHECKOUT_DIR, "deno.json");
  return [deno, "run", "--config", config, ...DENO_FLAGS, join(CHECKOUT_DIR, "main.ts")];
}

/** The one file that the user copied in, compiled or packed; null for other installs. */
async function executableFile(): Promise<string | null> {
  if (Deno.build.standalone) return Deno.execPath();
  const packed = Deno.env.get(PACKED_FILE_VARIABLE);
  // Another copy may have inherited the variable; only an unpacked one has Deno beside its code.
  const isUnpacked = !IS_SOURCE && await ifFound(Deno.stat(join(BUNDLE_DIR, "deno")));
  return packed && isUnpacked ? await Deno.realPath(packed) : null;
}

/** The same for a client's configuration, which must outlast an emptied cache. */
export async function lastingCommand(): Promise<string[]> {
  const file = await executableFile();
  return file === null ? selfCommand() : [file];
}

/** Neither a client's configuration nor a .env passes through a shell. */
export function expandTilde(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, () => homedir());
}

/** `deno task` moves into the checkout, but a typed path means the folder that it was typed in. */
export function returnToCallersFolder(): void {
  const folder = IS_SOURCE && Deno.env.get("INIT_CWD");
  try {
    if (folder && Deno.cwd() === resolve(CHECKOUT_DIR)) Deno.chdir(folder);
  } catch {
    // One of the two folders is gone or closed to us, so no relative path can be meant.
  }
}

/** Never the working folder, which desktop clients set to `/`. */
export async function findHome(directoryFlag: string | undefined): Promise<string> {
  if (directoryFlag !== undefined) return resolve(expandTilde(directoryFlag));
  if (IS_SOURCE) return resolve(CHECKOUT_DIR);
  const file = await executableFile();
  const hasEnvBeside = file !== null && await ifFound(Deno.stat(join(dirname(file), ".env")));
  return hasEnvBeside ? dirname(file) : join(homedir(), "presto-mcp");
}
