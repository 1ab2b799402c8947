import { parse, stringify } from "smol-toml";
import { join } from "path";
import {
  childEnvironment,
  LOADER_VARIABLES,
  LOCAL_PRESTO_VARIABLES,
} from "../../config/child_environment.ts";
import { readEnvFile } from "../../config/env_file.ts";
import type { Settings } from "../../config/settings.ts";
import { VARIABLES } from "../../config/variables.ts";
import { statPlainFile } from "../../files.ts";
import { pulledImageFile } from "../../sandbox/apptainer.ts";
import { CONFIG_FILE, mergeTables, type Table } from "../config/load.ts";
import casesText from "./cases.toml" with { type: "text" };

const TOKEN_VARIABLE = "VERIFY_HTTP_TOKEN";
// Generous, since a cluster's queue counts. The server's own limits end a program that hangs.
const CASE_TIMEOUT_S = 6 * 3600;
const SERVICE_TIMEOUT_S = 120;
const NOT_PASSED_ON = [
  VARIABLES.dataDir,
  VARIABLES.linkedDataDirs,
  VARIABLES.runsDir,
  VARIABLES.outputsDir,
  VARIABLES.logsDir,
  VARIABLES.httpToken,
].map(({ name }) => name);

interface Embedding {
  settings: Settings;
  engine: string;
  /** The home of the servers under test, which leaves the user's own runs alone. */
  home: string;
  /** The cases to include, each with what to change in it. */
  cases: Record<string, Table>;
}

/** Apptainer keeps what it pulled in the user's runs folder, which those servers do not share. */
export async function imageUnderTest(settings: Settings): Promise<string> {
  const pulled = pulledImageFile(settings);
  return settings.runtime === "apptainer" && await statPlainFile(pulled) ? pulled : settings.image;
}

/** The user's own settings, but for folders and the token. Nothing is ever pulled. */
async function settingsUnderTest(settings: Settings): Promise<Record<string, string>> {
  const given = { ...await readEnvFile(join(settings.homeDir, ".env")), ...Deno.env.toObject() };
  // These may hold credentials, so children inherit them and the stored workspace omits them.
  for (const [name, value] of Object.entries(childEnvironment("docker", given))) {
    Deno.env.set(name, value);
  }
  const names = [
    ...Object.values(VARIABLES).map(({ name }) => name),
    ...LOCAL_PRESTO_VARIABLES,
    ...LOADER_VARIABLES,
  ]
    .filter((name) => given[name] && !NOT_PASSED_ON.includes(name));
  return {
    ...Object.fromEntries(names.map((name) => [name, given[name]])),
    PRESTO_RUNTIME: settings.runtime,
    PRESTO_IMAGE: await imageUnderTest(settings),
    PRESTO_TOOL_PROFILE: "all",
    PRESTO_PULL_IMAGE_ON_START: "false",
    PRESTO_SKIP_HEALTHCHECK: "true",
  };
}

function httpTables(home: string, env: Record<string, string>): Table {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const address = `127.0.0.1:${listener.addr.port}`;
  const url = `http://${address}/mcp`;
  Deno.env.set(TOKEN_VARIABLE, crypto.getRandomValues(new Uint8Array(24)).toHex());
  const http = {
    command: ["{self}", "--directory", home, "serve", "--http", address],
    env,
    env_refs: { [VARIABLES.httpToken.name]: TOKEN_VARIABLE },
    timeout: SERVICE_TIMEOUT_S,
    ready: { url: `http://${address}/health` },
  };
  const token = {
    command: ["{self}", "verify", "adapter", "token"],
    account: "verify",
    target: url,
    credentials: { token: TOKEN_VARIABLE },
    timeout: SERVICE_TIMEOUT_S,
    persist: false,
  };
  return { services: { http }, auth: { token }, cases: { http: { inputs: { url } } } };
}

/** Writes an ordinary workspace, so that the evidence shows exactly what was run. */
export async function writeEmbeddedWorkspace(root: string, embedding: Embedding): Promise<void> {
  const { settings, engine, home } = embedding;
  const env = await settingsUnderTest(settings);
  const known: Record<string, Table> = Object(parse(casesText).cases);
  const common = { env, timeout: CASE_TIMEOUT_S, inputs: { home, engine } };
  const cases = Object.entries(embedding.cases).map(([name, changes]) => [
    name,
    [known[name], changes].reduce(mergeTables, common),
  ]);
  const config = {
    schema_version: 1,
    output: "runs",
    browser: { port: 0, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] },
    cases: Object.fromEntries(cases),
  };
  const whole = "http" in embedding.cases ? mergeTables(config, httpTables(home, env)) : config;
  await Deno.writeTextFile(join(root, CONFIG_FILE), stringify(whole));
}
