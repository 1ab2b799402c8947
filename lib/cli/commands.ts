import type { Invocation } from "./terminal.ts";

interface Command {
  run(invocation: Invocation): Promise<number>;
  /** What --help adds to the usage and the summary. */
  helpDetails?(args: string[]): string;
}

interface CommandEntry {
  usage: string;
  summary: string;
  /** Loaded on use, so that the server starts without the code of other commands. */
  load(): Promise<Command>;
  /** It answers --help itself. */
  hasOwnHelp?: true;
}

export const COMMANDS: Record<string, CommandEntry> = {
  serve: {
    usage: "serve [--http [HOST:]PORT] [--allow-host NAME]",
    summary: "Serve MCP on stdio, or over HTTP at /mcp. This runs when no command is given.",
    load: () => import("./serve.ts"),
  },
  demo: {
    usage: "demo [--engine presto|builtin] [--night] [--json]",
    summary:
      "Simulate an observation, search it, and compare what is found with what was put in. " +
      "With --night, only write the tutorial's data to demo/ in the data folder.",
    load: () => import("./demo.ts"),
  },
  search: {
    usage: "search FILE|FOLDER... [--engine builtin] [--dm-high N] [--dry-run] [--again] [--json]",
    summary:
      "Search observations and write one report. Each parameter of the search tool is a flag.",
    load: () => import("./search.ts"),
  },
  call: {
    usage: "call TOOL [JSON] [--image FILE] [--json]",
    summary:
      "Call one tool, wait for it to end, and print its result. `call --help` lists the tools.",
    load: () => import("./call.ts"),
  },
  runs: {
    usage: "runs list [--limit N] | show ID | replay ID | " +
      "prune [--older-than 30d] [--keep-under 100G] [--yes]",
    summary: "List, show or repeat runs, or free their intermediates. Each takes --json.",
    load: () => import("./runs.ts"),
  },
  init: {
    usage: "init [--json]",
    summary: "Make the home, with its folders and a .env that lists every setting.",
    load: () => import("./init.ts"),
  },
  "client-config": {
    usage: "client-config claude-desktop|claude-code|cursor|vscode|codex [--json]",
    summary: "Print the configuration with which that client starts this server.",
    load: () => import("./client_config.ts"),
  },
  doctor: {
    usage: "doctor [--json]",
    summary: "Check the set-up, and explain each problem and its fix.",
    load: () => import("./doctor.ts"),
  },
  verify: {
    usage: "verify [recovery | images A B | settings JSON JSON] [--engine builtin] [--repeat N] " +
      "[--output DIR] [--json]",
    summary: "Prove that this installation finds seeded signals, and keep the evidence.",
    load: () => import("./verify.ts"),
  },
  job: {
    usage: "job FILE",
    summary: "Do a part of a run on a cluster's node. The server's Slurm jobs run this.",
    load: () => import("./job.ts"),
  },
  harness: {
    usage: "harness [--workspace PATH] COMMAND",
    summary: "Run checks and experiments on any pipeline. `harness help` lists the commands.",
    load: () => import("./harness.ts"),
    hasOwnHelp: true,
  },
};
