import { findHome, returnToCallersFolder } from "../config/installation.ts";
import { quote, toCodedError } from "../errors.ts";
import { problemBanner, writeStderr } from "../log/stderr.ts";
import { nearestName } from "../nearest_name.ts";
import { VERSION } from "../version.ts";
import { COMMANDS } from "./commands.ts";
import { asksForHelp, INTERRUPTED_STATUS, print, usageError } from "./terminal.ts";

const DIRECTORY_FLAG =
  "--directory DIR names the home, which holds .env, data/, runs/, outputs/ and logs/.";

function generalHelp(): string {
  return [
    "presto-mcp: search radio-telescope data with PRESTO, from an MCP client or from here",
    "Usage: presto-mcp [--directory DIR] [COMMAND]",
    Object.values(COMMANDS).map(({ usage, summary }) => `  ${usage}\n      ${summary}`).join("\n"),
    `${DIRECTORY_FLAG}\nCOMMAND --help says more, and --version gives the version.`,
  ].join("\n\n");
}

export async function commandHelp(name: string, args: string[]): Promise<string> {
  const { usage, summary, load } = COMMANDS[name];
  const details = (await load()).helpDetails?.(args);
  return [`Usage: presto-mcp ${usage}`, summary, details, DIRECTORY_FLAG].filter(Boolean).join(
    "\n\n",
  );
}

const EXIT_STATUSES: Record<string, number> = {
  BAD_USAGE: 2,
  BAD_SETTING: 2,
  INTERRUPTED: INTERRUPTED_STATUS,
};

/** `--directory` may stand anywhere. */
function takeDirectory(args: string[]): { directory?: string; rest: string[] } {
  const at = args.findIndex((arg) => /^--directory(=|$)/.test(arg));
  if (at < 0) return { rest: args };
  const isJoined = args[at].includes("=");
  const directory = isJoined ? args[at].slice("--directory=".length) : args[at + 1];
  if (!directory) throw usageError("--directory needs a folder");
  return { directory, rest: args.toSpliced(at, isJoined ? 1 : 2) };
}

/** `help search` is `search --help`, and `version` is `--version`. */
function withWordsAsFlags(args: string[]): string[] {
  return ["help", "version"].includes(args[0]) ? [...args.slice(1), `--${args[0]}`] : args;
}

function requireCommand(name: string): void {
  if (Object.hasOwn(COMMANDS, name)) return;
  const meant = /[./\\]/.test(name) ? `search ${name}` : nearestName(name, Object.keys(COMMANDS));
  throw usageError(`there is no command ${quote(name)}; the nearest is ${quote(meant)}`);
}

async function runCommand(args: string[]): Promise<number> {
  const { directory, rest } = takeDirectory(args);
  const words = withWordsAsFlags(rest);
  const isNamed = words.length > 0 && !words[0].startsWith("-");
  const [name, ...own] = isNamed ? words : ["serve", ...words];
  requireCommand(name);
  const { load, hasOwnHelp } = COMMANDS[name];
  if (own[0] === "--version") print(`presto-mcp ${VERSION}`);
  else if (asksForHelp(own) && !hasOwnHelp) {
    print(isNamed ? await commandHelp(name, own) : generalHelp());
  } else {
    returnToCallersFolder();
    const invocation = {
      args: asksForHelp(own) ? ["--help"] : own,
      homeDir: await findHome(directory),
    };
    return await (await load()).run(invocation);
  }
  return 0;
}

/** Gives the exit status. */
export async function runCommandLine(args: string[]): Promise<number> {
  try {
    return await runCommand(args);
  } catch (thrown) {
    const error = toCodedError(thrown);
    const isSetting = error.code === "BAD_SETTING";
    writeStderr(isSetting ? problemBanner("cannot start", error) : `${error.message}\n`);
    return EXIT_STATUSES[error.code] ?? 1;
  }
}
