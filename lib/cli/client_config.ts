import { join } from "path";
import { CLIENTS, type Launch, variablesToCarry } from "../config/clients.ts";
import { readEnvFile } from "../config/env_file.ts";
import { lastingCommand } from "../config/installation.ts";
import { loadSettings } from "../config/settings.ts";
import { FOR_NEW_USERS, VARIABLE_NAMES } from "../config/variables.ts";
import { writeStderr } from "../log/stderr.ts";
import { type Invocation, parseFlags, print, printJson, usageError } from "./terminal.ts";

async function describeLaunch(homeDir: string): Promise<Launch> {
  const [command, ...args] = await lastingCommand();
  const { runtime } = await loadSettings(homeDir);
  const env = variablesToCarry(runtime, Deno.env.toObject());
  // A client's variable would win over the home's own choice.
  const shell = Object.entries(Deno.env.toObject()).filter(([name]) => !(name in FOR_NEW_USERS));
  const written = await readEnvFile(join(homeDir, ".env"), Object.fromEntries(shell));
  for (const [name, value] of Object.entries(FOR_NEW_USERS)) if (!written[name]) env[name] = value;
  // Deno itself, unlike an executable of ours, would ask the network for a newer version.
  if (args.length > 0) env.DENO_NO_UPDATE_CHECK = "1";
  const launch = { command, args: [...args, "--directory", homeDir] };
  return Object.keys(env).length > 0 ? { ...launch, env } : launch;
}

function warnOfShellSettings(homeDir: string): void {
  const names = VARIABLE_NAMES.filter((name) => Deno.env.has(name)).join(", ");
  if (!names) return;
  writeStderr(
    `The client will not see this shell's ${names}: set them in the .env of ${homeDir}.\n`,
  );
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const { values, positionals } = parseFlags(args, { json: { type: "boolean" } });
  const name = positionals.join("-").toLowerCase().replace(/^vs-code$/, "vscode");
  if (!Object.hasOwn(CLIENTS, name)) {
    throw usageError(`client-config takes one of ${Object.keys(CLIENTS).join(", ")}`);
  }
  const client = CLIENTS[name];
  const launch = await describeLaunch(homeDir);
  const file = client.file(Deno.build.os, Deno.env.toObject());
  writeStderr(`Merge this into ${file}, then restart the client.\n`);
  warnOfShellSettings(homeDir);
  if (client.render && !values.json) print(client.render(launch));
  else printJson(client.configuration(launch));
  return 0;
}
