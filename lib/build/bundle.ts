import { cp } from "node:fs/promises";
import { basename, join } from "path";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { ifFound, listPlainFiles, readJson, writeJson } from "../files.ts";
import { deno } from "./command.ts";
import { type NpmPackage, readModuleGraph, WORKER_URL } from "./module_graph.ts";

/** Packages that read their own files at run time are copied whole, to packages/NAME. */
const COPIED_PACKAGE_ENTRIES: Record<string, string> = { "playwright-core": "index.mjs" };

function bundledName(sourceFile: string): string {
  return `${basename(sourceFile, ".ts")}.js`;
}

/** Points Worker entries and copied packages at their places in the bundle. */
function relink(code: string): string {
  let linked = code.replace(
    WORKER_URL,
    (_, path) => `new URL("./${bundledName(path)}", import.meta.url)`,
  );
  for (const [name, entry] of Object.entries(COPIED_PACKAGE_ENTRIES)) {
    linked = linked.replaceAll(`import("${name}")`, `import("./packages/${name}/${entry}")`);
  }
  return linked;
}

async function copyPackage({ name, localPath = "" }: NpmPackage, folder: string): Promise<void> {
  const copy = join(folder, "packages", name);
  await cp(localPath, copy, { recursive: true, filter: (path) => !path.endsWith(".d.ts") });
  // Outside node_modules, Deno takes .js for an ES module unless told.
  const manifest = join(copy, "package.json");
  await writeJson(manifest, { type: "commonjs", ...Object(await readJson(manifest)) });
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
  const externals = Object.keys(COPIED_PACKAGE_ENTRIES).map((name) => `--external=${name}`);
  // One at a time, so that no entry loads a shared chunk for the sake of another.
  for (const entry of entries) {
    await deno(["bundle", "--quiet", "--code-splitting", ...externals, "--outdir", folder, entry]);
  }
  for (const name of await listPlainFiles(folder)) {
    const file = join(folder, name);
    await Deno.writeTextFile(file, relink(await Deno.readTextFile(file)));
  }
  for (const npmPackage of packages) {
    if (npmPackage.name in COPIED_PACKAGE_ENTRIES) await copyPackage(npmPackage, folder);
  }
  await writeLicences(packages, folder);
}
