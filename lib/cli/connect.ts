import { loadSettings } from "../config/settings.ts";
import { type Connection, connectToServer } from "../mcp/client.ts";

/** A server for one command, with every tool, whatever profile the user's client gets. */
export async function connectForCommand(
  homeDir: string,
  overrides: Record<string, string> = {},
): Promise<Connection> {
  const env = {
    ...Deno.env.toObject(),
    PRESTO_TOOL_PROFILE: "all",
    PRESTO_TOOL_NAMES: "portable",
    ...overrides,
  };
  // Read here first, so that a bad setting is reported as itself and not as a dead server.
  await loadSettings(homeDir, env);
  return await connectToServer({ homeDir, env });
}
