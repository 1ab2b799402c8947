import { join } from "path";
import { findProgram, searchPath } from "../../lib/sandbox/programs.ts";
import { command, sharedFolder, works } from "../sandbox/image.ts";

const QUICKLY = ["--fetch-retries=0", "--fetch-timeout=20000"];

export const NEEDS_NPM = {
  "npm and its registry": await works(
    ["npm", "view", `deno@${Deno.version.deno}`, "version", ...QUICKLY],
  ),
};

/** The first Node on PATH of that version or later; null if there is none. */
export async function findNode(leastVersion) {
  for (const folder of searchPath(Deno.env.toObject())) {
    const node = await findProgram("node", [folder]);
    const version = node && await command([node, "--version"]).catch(() => null);
    if (version?.slice(1).localeCompare(leastVersion, "en", { numeric: true }) >= 0) return node;
  }
  return null;
}

/** Installs an exact version of a package once, and gives the path of one of its commands. */
export async function npmCommand(specifier, name) {
  const install = (folder) =>
    command(["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", folder, specifier]);
  return join(await sharedFolder("npm", specifier, install), "node_modules", ".bin", name);
}
