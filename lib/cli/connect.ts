import type { Environment } from "../config/child_environment.ts";
import { loadSettings, prepareFolders, type Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { listenForInterruption } from "../interruption.ts";
import { type Connection, connectToServer } from "../mcp/client.ts";
import { INTERRUPTED_STATUS, printWarnings } from "./terminal.ts";

/** The server's own warnings go to its log, which the user of a command does not see. */
export async function openHome(homeDir: string): Promise<Settings> {
  const settings = await prepareFolders(await loadSettings(homeDir));
  printWarnings(settings.warnings);
  return settings;
}

interface Session {
  /** Settings that hold for this server alone. */
  env?: Environment;
  /** What the user can do after Ctrl-C. */
  howToGoOn?: string;
}

/**
 * Starts a server for one command, with every tool, whatever profile the user's client gets.
 * A signal stops that server in order, and is thrown as INTERRUPTED.
 */
export async function withServer<T>(
  { homeDir }: Settings,
  { env: overrides, howToGoOn = "Run it again when you are ready." }: Session,
  work: (server: Connection, interruption: AbortSignal) => Promise<T>,
): Promise<T> {
  const env = {
    ...Deno.env.toObject(),
    PRESTO_TOOL_PROFILE: "all",
    PRESTO_TOOL_NAMES: "portable",
    ...overrides,
  };
  const interruption = listenForInterruption();
  try {
    await using server = await connectToServer({ homeDir, env });
    interruption.throwIfAborted();
    interruption.addEventListener("abort", () => server[Symbol.asyncDispose]());
    const result = await work(server, interruption);
    interruption.throwIfAborted();
    return result;
  } catch (error) {
    if (!interruption.aborted) throw error;
    throw new CodedError("INTERRUPTED", "the command was stopped", howToGoOn);
  } finally {
    // Nothing is left to close, so a signal may end the process again.
    interruption.addEventListener("abort", () => Deno.exit(INTERRUPTED_STATUS));
  }
}
