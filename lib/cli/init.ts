import { join } from "path";
import { renderEnvExample } from "../config/env_file.ts";
import { loadSettings, prepareFolders } from "../config/settings.ts";
import { FOR_NEW_USERS } from "../config/variables.ts";
import { quote } from "../errors.ts";
import { type Invocation, parseFlags, print, printJson, usageError } from "./terminal.ts";

/** False if there is one already, which is left as it is. */
async function createEnvFile(path: string): Promise<boolean> {
  try {
    // Private, since it may come to hold the HTTP token.
    await Deno.writeTextFile(path, renderEnvExample(FOR_NEW_USERS), {
      createNew: true,
      mode: 0o600,
    });
    return true;
  } catch (error) {
    if (error instanceof Deno.errors.AlreadyExists) return false;
    throw error;
  }
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const { values, positionals } = parseFlags(args, { json: { type: "boolean" } });
  if (positionals.length > 0) {
    throw usageError(`name the home with --directory ${quote(positionals[0])}`);
  }
  const { dataDir } = await prepareFolders(await loadSettings(homeDir));
  await Deno.mkdir(homeDir, { recursive: true });
  const envFile = join(homeDir, ".env");
  const created = await createEnvFile(envFile);
  if (values.json) printJson({ home: homeDir, env_file: envFile, data_dir: dataDir, created });
  else {
    print([
      `${created ? "Wrote" : "Kept the existing"} ${envFile}`,
      "",
      `1. Put observations in ${dataDir}, or set PRESTO_DATA_DIR in that file.`,
      `2. Check the set-up:  presto-mcp --directory "${homeDir}" doctor`,
      `3. Connect a client:  presto-mcp --directory "${homeDir}" client-config CLIENT`,
    ].join("\n"));
  }
  return 0;
}
