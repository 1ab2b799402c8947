import { selfCommand } from "../../lib/config/installation.ts";
import { cleanEnv, WITHOUT_PRESTO } from "./server.ts";

/** `presto-mcp ARGS` in a home, on a machine without PRESTO. */
export function commandIn(homeDir, args, { env, ...options } = {}) {
  const [program, ...start] = selfCommand();
  return new Deno.Command(program, {
    args: [...start, "--directory", homeDir, ...args],
    env: cleanEnv({ ...WITHOUT_PRESTO, ...env }),
    clearEnv: true,
    stdout: "piped",
    stderr: "piped",
    ...options,
  });
}

export async function outcomeOf(command) {
  const { code, ...output } = await command.output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) =>
    new TextDecoder().decode(bytes)
  );
  return { code, stdout, stderr, json: () => JSON.parse(stdout) };
}

export function runCommand(home, ...args) {
  return outcomeOf(commandIn(home.dir, args));
}
