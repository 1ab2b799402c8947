import { existsSync } from "node:fs";
import { join } from "path";
import { checksumList, filesUnder } from "../../lib/build/folders.ts";
import { pack } from "../../lib/build/pack.ts";
import { CHECKOUT_DIR } from "../../lib/config/installation.ts";
import { sharedFolder } from "../sandbox/image.ts";

export const NEEDS_PACK = { "Linux or macOS": Deno.build.os !== "windows" };

/** All that the program is built from, relative to the checkout. */
function sourceFiles() {
  const folders = ["lib", "tools", "resources", "prompts"]
    .filter((name) => existsSync(join(CHECKOUT_DIR, name)));
  const nested = folders.flatMap((name) =>
    filesUnder(join(CHECKOUT_DIR, name)).map((file) => `${name}/${file}`)
  );
  return ["main.ts", "deno.json", "deno.lock", "LICENSE", ...nested];
}

export async function copySources(folder) {
  for (const name of sourceFiles()) {
    await Deno.mkdir(join(folder, name, ".."), { recursive: true });
    await Deno.copyFile(join(CHECKOUT_DIR, name), join(folder, name));
  }
}

export function sourceState() {
  return [Deno.version.deno, checksumList(CHECKOUT_DIR, sourceFiles())];
}

/** The packed executable, built once for each state of the sources. Do not change it. */
export async function packedFile() {
  const folder = await sharedFolder(
    "packed",
    sourceState(),
    (draft) => pack(join(draft, "presto-mcp")),
  );
  return join(folder, "presto-mcp");
}
