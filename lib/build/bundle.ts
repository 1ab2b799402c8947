import { cp } from "node:fs/promises";
import { basename, join } from "path";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { ifFound, listPlainFiles, readJson } from "../files.ts";
import { deno } from "./command.ts";
import { type NpmPackage, readModuleGraph, WORKER_URL } from "./module_graph.ts";

/** CommonJS packages that read their own files at run time are copied whole, to packages/NAME. */
const COPIED_PACKAGES = ["playwright-core"];

function bundledName(sourceFile: string): string {
  return `${basename(sourceFile, ".ts")}.js`;
}

/** Points Worker entries and copied packages at their places in the bundle. */
function relink(code: string): string {
  let linked = code.replace(
    WORKER_URL,
    (_, path) => `new URL("./${bundledName(path)}", import.meta.url)`,
  );
  for (const name of COPIED_PACKAGES) {
    // With no configuration, `import` would take the package's files for ES modules.
    const required = `(node) => node.createRequire(import.meta.url)("./packages/${name}")`;
    linked = linked.replaceAll(`import("${name}")`, `import("node:module").then(${required})`);
  }
  return linked;
}

async function copyPackage({ name, localPath = "" }: NpmPackage, folder: string): Promise<void> {
  const copy = join(folder, "packages", name);
  await cp(localPath, copy, { recursive: true, filter: (path) => !path.endsWith(".d.ts") });
}

async function licenceOf({ name, version, localPath = "" }: NpmPackage): Promise<string> {
  const files = (await listPlainFiles(localPath)).filter((file) => /^(licen|notice)/i.test(file));
  const texts = files.map((file) => Deno.readTextFileSync(join(localPath, file)));
  const declared = Object(await readJson(join(localPath, "package.json"))).license ?? "";
  return [`===== ${name} ${version} ${declared}`, ...texts].join("\n\n");
}

async function writeLicences(packages: NpmPackage[], folder: string): Promise<void> {
  const own = await ifFound(Deno.readTextFile(join(CHECKOUT_DIR, "LICENSE")));
  const texts = [own, ...await Promise.all(packages.map(licenceOf))];
  await Deno.writeTextFile(join(folder, "LICENSES.txt"), texts.join("\n\n"));
}

/**
 * Fills a folder with all that the program needs but Deno: main.js, one entry for each Worker, and
 * the chunks that they load on use. Assets are imports, so they are in the chunks. Every kind of
 * install is this folder.
 */
export async function writeBundle(folder: string): Promise<void> {
  const { entries, packages } = await readModuleGraph(join(CHECKOUT_DIR, "main.ts"));
  if (new Set(entries.map(bundledName)).size < entries.length) {
    throw new Error(`Worker entries need distinct file names: ${entries.join(", ")}`);
  }
  const externals = COPIED_PACKAGES.map((name) => `--external=${name}`);
  // One at a time, so that no entry loads a shared chunk for the sake of another.
  for (const entry of entries) {
    await deno(["bundle", "--quiet", "--code-splitting", ...externals, "--outdir", folder, entry]);
  }
  for (const name of await listPlainFiles(folder)) {
    const file = join(folder, name);
    await Deno.writeTextFile(file, relink(await Deno.readTextFile(file)));
  }
  for (const npmPackage of packages) {
    if (COPIED_PACKAGES.includes(npmPackage.name)) await copyPackage(npmPackage, folder);
  }
  await writeLicences(packages, folder);
}
