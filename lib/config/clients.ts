import { existsSync, readdirSync } from "node:fs";
import { join } from "path";
import {
  type Environment,
  LOADER_VARIABLES,
  LOCAL_PRESTO_VARIABLES,
  pick,
  spellingOf,
  usesLocalPresto,
} from "./child_environment.ts";

export interface Launch {
  command: string;
  args: string[];
  env?: Environment;
}

interface McpClient {
  /** The file that takes the configuration. */
  file(os: string, environment: Environment): string;
  configuration(launch: Launch): Record<string, unknown>;
  /** The file's own syntax, where that is not JSON. */
  render?(launch: Launch): string;
}

const SERVER_NAME = "presto";

function underMcpServers(launch: Launch): Record<string, unknown> {
  return { mcpServers: { [SERVER_NAME]: launch } };
}

function inUserHome(os: string, ...parts: string[]): string {
  return os === "windows" ? ["%USERPROFILE%", ...parts].join("\\") : ["~", ...parts].join("/");
}

function inApplicationData(os: string, ...parts: string[]): string {
  if (os === "windows") return ["%APPDATA%", ...parts].join("\\");
  return inUserHome(os, os === "darwin" ? "Library/Application Support" : ".config", ...parts);
}

/** Windows gives an app that was installed as an MSIX package an %APPDATA% of its own. */
function claudeDesktopFile(os: string, environment: Environment): string {
  const parts = ["Claude", "claude_desktop_config.json"];
  const packages = join(environment[spellingOf("LOCALAPPDATA", environment)] ?? "", "Packages");
  const own = os === "windows" && existsSync(packages) &&
    readdirSync(packages).find((name) => name.startsWith("Claude_"));
  return own
    ? join(packages, own, "LocalCache", "Roaming", ...parts)
    : inApplicationData(os, ...parts);
}

/** JSON's strings and lists of strings are TOML's too. */
function renderToml({ env, ...launch }: Launch): string {
  const table = (name: string, entries: object): string =>
    [
      `[mcp_servers.${name}]`,
      ...Object.entries(entries).map(([key, value]) => `${key} = ${JSON.stringify(value)}`),
    ].join("\n");
  return table(SERVER_NAME, launch) + (env ? `\n\n${table(`${SERVER_NAME}.env`, env)}` : "");
}

export const CLIENTS: Record<string, McpClient> = {
  "claude-desktop": { file: claudeDesktopFile, configuration: underMcpServers },
  "claude-code": { file: () => ".mcp.json in your project", configuration: underMcpServers },
  cursor: { file: (os) => inUserHome(os, ".cursor", "mcp.json"), configuration: underMcpServers },
  vscode: {
    file: (os) => inApplicationData(os, "Code", "User", "mcp.json"),
    configuration: (launch) => ({ servers: { [SERVER_NAME]: { type: "stdio", ...launch } } }),
  },
  codex: {
    file: (os) => inUserHome(os, ".codex", "config.toml"),
    configuration: (launch) => ({ mcp_servers: { [SERVER_NAME]: launch } }),
    render: renderToml,
  },
};

/** Clients drop the shell's variables. These say where the runtime is, and hold no secret. */
export function variablesToCarry(runtime: string, environment: Environment): Environment {
  const names = ["SLURM_CONF"];
  if (runtime === "docker") names.push("DOCKER_HOST", "DOCKER_CONTEXT");
  else names.push("PATH", "XDG_RUNTIME_DIR");
  if (usesLocalPresto(runtime)) names.push(...LOCAL_PRESTO_VARIABLES, ...LOADER_VARIABLES);
  return pick(environment, (name) => names.includes(name.toUpperCase()));
}
