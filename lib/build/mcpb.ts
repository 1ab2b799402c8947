import { zipSync } from "fflate";
import { VERSION } from "../version.ts";

export const DESCRIPTION = "Search radio-telescope data with PRESTO, sandboxed and recorded.";

const PLATFORMS: Record<string, string> = { linux: "linux", darwin: "darwin", windows: "win32" };
const MADE_ON_UNIX = 3;

function entryPoint(os: string): string {
  return os === "windows" ? "server/presto-mcp.exe" : "server/presto-mcp";
}

/** Claude Desktop unpacks every file without its execute bit, at each update too. */
function launch(os: string): { command: string; args: string[] } {
  const program = `\${__dirname}/${entryPoint(os)}`;
  const args = ["--directory", "${user_config.home}"];
  if (os === "windows") return { command: program, args };
  return { command: "/bin/sh", args: ["-c", 'chmod u+x "$0"; exec "$0" "$@"', program, ...args] };
}

/** The manifest of an MCP Bundle, which a desktop client installs when the file is opened. */
function mcpbManifest(os: string): Record<string, unknown> {
  return {
    manifest_version: "0.3",
    name: "presto-mcp",
    version: VERSION,
    description: DESCRIPTION,
    author: { name: "The presto-mcp authors" },
    license: "MIT",
    server: {
      type: "binary",
      entry_point: entryPoint(os),
      mcp_config: launch(os),
    },
    tools_generated: true,
    prompts_generated: true,
    compatibility: { platforms: [PLATFORMS[os]] },
    user_config: {
      home: {
        type: "directory",
        title: "Home folder",
        description: "Holds your observations in data/, the results, and settings in .env.",
        required: true,
      },
    },
  };
}

/** Writes the bundle beside the executable, and gives its path. */
export async function writeMcpb(executable: string, os: string): Promise<string> {
  const manifest = new TextEncoder().encode(JSON.stringify(mcpbManifest(os), null, 2));
  const runnable = { os: MADE_ON_UNIX, attrs: 0o100755 * 2 ** 16 };
  const file = `${executable.replace(/\.exe$/, "")}.mcpb`;
  await Deno.writeFile(
    file,
    zipSync({
      "manifest.json": manifest,
      [entryPoint(os)]: [await Deno.readFile(executable), runnable],
    }),
  );
  return file;
}
