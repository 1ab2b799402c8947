import { parseJson } from "../files.ts";

export interface Finished {
  code: number;
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

/** Runs a short command of a runtime or scheduler, with only the given environment. */
export async function runShort(
  argv: string[],
  env: Record<string, string>,
  { timeoutSeconds = 30, signal }: { timeoutSeconds?: number; signal?: AbortSignal } = {},
): Promise<Finished> {
  const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
  const output = await new Deno.Command(argv[0], {
    args: argv.slice(1),
    env,
    clearEnv: true,
    stdin: "null",
    signal: signal ? AbortSignal.any([timeout, signal]) : timeout,
  }).output();
  const decoder = new TextDecoder();
  return {
    code: output.code,
    stdout: decoder.decode(output.stdout).trim(),
    stderr: decoder.decode(output.stderr).trim(),
    timedOut: timeout.aborted,
  };
}

/** The object that a command printed; an empty one if it printed anything else. */
export function jsonOf({ stdout }: Finished): Record<string, unknown> {
  return Object(parseJson(stdout));
}

/** The end of a program's output on one line: the cause of a failure is at the tail. */
export function excerpt(output: string, maxLength = 1200): string {
  const line = output.slice(-8 * maxLength).replace(/\s+/g, " ").trim().replace(/\.$/, "");
  return line.length > maxLength ? `…${line.slice(-maxLength)}` : line;
}
