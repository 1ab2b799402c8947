// Follows docs/tutorial.md as a reader would, for its test and for the manual's pictures.
import { join } from "path";
import { CHECKOUT_DIR, selfCommand } from "../config/installation.ts";

/** The words that the page puts in place of ids, and where a reader finds each. */
const PLACEHOLDERS = {
  RUN_ID: /beam1\.fil \(run ([\w-]+)/,
  SOURCE_ID: /^(\S+) +periodic +strong/m,
  ORBIT_RUN_ID: /"run_id": "(.*)"[^]*"num_solutions"/,
  TIMING_RUN_ID: /"run_id": "(.*)"[^]*"connected"/,
};

export function fencedBlocks(markdown: string, language: string): string[] {
  const blocks = markdown.matchAll(/^```(\w*)\n([^]*?)^```/gm);
  return [...blocks].filter(([, name]) => name === language).map(([, , text]) => text);
}

/** The words of each command. It knows quotes, comments and continued lines, and nothing else. */
export function splitCommands(script: string): string[][] {
  const commands: string[][] = [[]];
  const tokens = script.replaceAll("\\\n", "").matchAll(/#.*|\n|(?:'[^']*'|"[^"]*"|[^\s'"])+/g);
  for (const [token] of tokens) {
    if (token === "\n") commands.push([]);
    else if (token[0] !== "#") commands.at(-1)!.push(token.replace(/'([^']*)'|"([^"]*)"/g, "$1$2"));
  }
  return commands.filter((words) => words.length > 0);
}

export class Tutorial {
  readonly ids: Record<string, string> = {};
  readonly #page = Deno.readTextFileSync(join(CHECKOUT_DIR, "docs", "tutorial.md"));

  constructor(readonly homeDir: string, private readonly env: Record<string, string>) {}

  /** With the ids that are known so far. */
  section(number: number): string {
    const text = this.#page.split(/^## /m).find((part) => part.startsWith(`${number}. `))!;
    return text.replace(/\b[A-Z_]+_ID\b/g, (name) => this.ids[name] ?? name);
  }

  /** Runs a numbered section's commands, less those that install things, and gives their outputs. */
  async follow(number: number): Promise<string[]> {
    const commands = (): string[][] =>
      fencedBlocks(this.section(number), "sh").flatMap(splitCommands);
    const outputs = [];
    for (const at of commands().keys()) {
      const [program, ...args] = commands()[at];
      if (program === "export") this.set(Object.fromEntries([args[0].split("=")]));
      if (program !== "presto-mcp") continue;
      const output = await this.run(...args);
      for (const [name, pattern] of Object.entries(PLACEHOLDERS)) {
        const id = pattern.exec(output)?.[1];
        if (id) this.ids[name] ??= id;
      }
      outputs.push(output);
    }
    return outputs;
  }

  set(variables: Record<string, string>): void {
    Object.assign(this.env, variables);
  }

  async run(...args: string[]): Promise<string> {
    const [program, ...start] = selfCommand();
    const { success, stdout, stderr } = await new Deno.Command(program, {
      args: [...start, "--directory", this.homeDir, ...args],
      cwd: this.homeDir,
      env: this.env,
      clearEnv: true,
    }).output();
    const [output, complaint] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes));
    if (!success) throw new Error(`presto-mcp ${args.join(" ")} failed:\n${complaint}${output}`);
    return output;
  }
}
