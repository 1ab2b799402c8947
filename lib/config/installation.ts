import { homedir } from "node:os";
import { fileURLToPath } from "node:url";
import { dirname, join, resolve } from "path";
import { ifFound } from "../files.ts";

export const CHECKOUT_DIR: string = fileURLToPath(new URL("../..", import.meta.url));

/** The argument list that starts this same program again. */
export function selfCommand(): string[] {
  if (Deno.build.standalone) return [Deno.execPath()];
  const config = join(CHECKOUT_DIR, "deno.json");
  const grants = ["read", "write", "env", "run", "sys", "net"].map((name) => `--allow-${name}`);
  const main = join(CHECKOUT_DIR, "main.ts");
  return [Deno.execPath(), "run", "--no-prompt", "--config", config, ...grants, main];
}

/** Never the working folder, which desktop clients set to `/`. */
export async function findHome(directoryFlag: string | undefined): Promise<string> {
  if (directoryFlag !== undefined) return resolve(directoryFlag);
  if (!Deno.build.standalone) return resolve(CHECKOUT_DIR);
  const beside = dirname(Deno.execPath());
  return await ifFound(Deno.stat(join(beside, ".env"))) ? beside : join(homedir(), "presto-mcp");
}
