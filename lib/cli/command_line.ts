import { findHome } from "../config/installation.ts";
import { quote, toCodedError } from "../errors.ts";
import { problemBanner, writeStderr } from "../log/stderr.ts";
import { VERSION } from "../version.ts";
import { COMMANDS } from "./commands.ts";
import { print, usageError } from "./terminal.ts";

const UNUSABLE_CODES = ["BAD_USAGE", "BAD_SETTING"];

function help(names: string[]): string {
  return [
    "presto-mcp: search radio-telescope data with PRESTO, from an MCP client or from here",
    "",
    "Usage: presto-mcp [--directory DIR] [COMMAND]",
    "",
    ...names.map((name) => `  ${COMMANDS[name].usage}\n      ${COMMANDS[name].summary}`),
    "",
    "  --directory DIR   the home that holds .env, data/, runs/, outputs/ and logs/",
    "  --help, --version",
  ].join("\n");
}

/** `--directory` may stand anywhere. */
function takeDirectory(args: string[]): { directory?: string; rest: string[] } {
  const at = args.findIndex((arg) => /^--directory(=|$)/.test(arg));
  if (at < 0) return { rest: args };
  const isJoined = args[at].includes("=");
  const directory = isJoined ? args[at].slice("--directory=".length) : args[at + 1];
  if (!directory) throw usageError("--directory needs a folder");
  return { directory, rest: args.toSpliced(at, isJoined ? 1 : 2) };
}

async function runCommand(args: string[]): Promise<number> {
  const { directory, rest } = takeDirectory(args);
  const isNamed = rest.length > 0 && !rest[0].startsWith("-");
  const [name, ...own] = isNamed ? rest : ["serve", ...rest];
  if (!Object.hasOwn(COMMANDS, name)) throw usageError(`there is no command ${quote(name)}`);
  if (["--version", "--help", "-h"].includes(own[0])) {
    const names = isNamed ? [name] : Object.keys(COMMANDS);
    print(own[0] === "--version" ? `presto-mcp ${VERSION}` : help(names));
    return 0;
  }
  const { run } = await COMMANDS[name].load();
  return await run({ args: own, homeDir: await findHome(directory) });
}

/** Gives the exit status: 2 for unusable settings or usage, 1 for any other failure. */
export async function runCommandLine(args: string[]): Promise<number> {
  try {
    return await runCommand(args);
  } catch (thrown) {
    const error = toCodedError(thrown);
    const isSetting = error.code === "BAD_SETTING";
    writeStderr(isSetting ? problemBanner("cannot start", error) : `${error.message}\n`);
    return UNUSABLE_CODES.includes(error.code) ? 2 : 1;
  }
}
