import { gzipSync } from "node:zlib";
import { Buffer } from "node:buffer";
import { asksForHelp, print } from "../cli/terminal.ts";
import { CHECKOUT_DIR, returnToCallersFolder } from "../config/installation.ts";
import { CodedError, messageOf } from "../errors.ts";
import { checksumList } from "../hashing.ts";
import { writeStderr } from "../log/stderr.ts";
import { basename, dirname, join } from "path";
import { listFilesUnder, removeTree } from "../files.ts";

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

export const DIST_DIR: string = join(CHECKOUT_DIR, "dist");

export async function temporaryFolder(): Promise<{ path: string } & AsyncDisposable> {
  const path = await Deno.makeTempDir({ prefix: "presto-mcp-build-" });
  return { path, [Symbol.asyncDispose]: () => removeTree(path) };
}

/** Writes FILE.sha256 beside a file. */
export async function writeChecksum(file: string): Promise<void> {
  await Deno.writeTextFile(`${file}.sha256`, await checksumList(dirname(file), [basename(file)]));
}

/** Gives the program's output; throws with its complaint if it fails. */
async function outputOf(program: string, options: Deno.CommandOptions): Promise<Buffer> {
  const { success, stdout, stderr } = await new Deno.Command(program, options).output();
  if (success) return Buffer.from(stdout);
  throw new Error(`${program} ${options.args?.[0]} failed:\n${Buffer.from(stderr)}`);
}

/** Runs a subcommand of the Deno at hand, in the checkout unless told otherwise. */
export async function deno(args: string[], cwd: string = CHECKOUT_DIR): Promise<string> {
  return String(await outputOf(Deno.execPath(), { args, cwd }));
}

/** A .tar.gz of a folder's files. */
export async function archive(cwd: string): Promise<Uint8Array> {
  const args = ["-cf", "-", ...await listFilesUnder(cwd)];
  // Without the variable, macOS adds a ._ twin for each file.
  return gzipSync(await outputOf("tar", { args, cwd, env: { COPYFILE_DISABLE: "1" } }));
}
