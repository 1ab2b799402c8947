import { CHECKOUT_DIR } from "../config/installation.ts";

/** Gives the program's output; throws with its complaint if it fails. */
async function outputOf(
  [program, ...args]: string[],
  options: Deno.CommandOptions = {},
): Promise<Uint8Array<ArrayBuffer>> {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, ...options })
    .output();
  if (success) return stdout;
  throw new Error(`${program} ${args[0]} failed:\n${new TextDecoder().decode(stderr)}`);
}

/** Runs a subcommand of the Deno at hand, in the checkout unless told otherwise. */
export async function deno(args: string[], cwd: string = CHECKOUT_DIR): Promise<string> {
  return new TextDecoder().decode(await outputOf([Deno.execPath(), ...args], { cwd }));
}

/** A .tar.gz of the named entries of a folder. */
export async function archive(folder: string, names: string[]): Promise<Uint8Array> {
  // Without the variable, macOS adds a ._ twin for each file.
  const options = { cwd: folder, env: { COPYFILE_DISABLE: "1" } };
  const tar = new Blob([await outputOf(["tar", "-cf", "-", ...names], options)]);
  return await new Response(tar.stream().pipeThrough(new CompressionStream("gzip"))).bytes();
}
