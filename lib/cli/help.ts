import { COMMANDS } from "./commands.ts";

const DIRECTORY_FLAG =
  "--directory DIR names the home, which holds .env, data/, runs/, outputs/ and logs/.";

export function generalHelp(): string {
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
