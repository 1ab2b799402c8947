import { asksForHelp, print } from "../cli/terminal.ts";
import { returnToCallersFolder } from "../config/installation.ts";
import { CodedError, messageOf } from "../errors.ts";
import { writeStderr } from "../log/stderr.ts";

/** Runs a `deno task`: it answers --help, and a failure is a message and not a stack trace. */
export async function runTask(
  usage: string,
  work: (args: string[]) => Promise<void>,
): Promise<void> {
  if (asksForHelp(Deno.args)) return print(`Usage: deno task ${usage}`);
  returnToCallersFolder();
  try {
    await work(Deno.args);
  } catch (error) {
    writeStderr(`${messageOf(error)}\n`);
    Deno.exitCode = error instanceof CodedError && error.code === "BAD_USAGE" ? 2 : 1;
  }
}
