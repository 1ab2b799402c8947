import { globSync } from "node:fs";
import { cp } from "node:fs/promises";
import { basename, dirname, join, resolve } from "path";
import { CHECKOUT_DIR } from "../config/installation.ts";
import { ifFound, listPlainFiles, readJson } from "../files.ts";
import { z } from "zod";
import { deno } from "./task.ts";

/** How a Worker's entry is named. Bundlers do not follow it, so we do. */
const WORKER_URL = /new URL\(\s*"(\.[^"]*\.ts)",\s*import\.meta\.url,?\s*\)/g;

const packageSchema = z.object({
  name: z.string(),
  version: z.string(),
  dependencies: z.array(z.string()),
  localPath: z.string().optional(),
});
const infoSchema = z.object({
  modules: z.array(z.object({ npmPackage: z.string().optional() })),
  npmPackages: z.record(z.string(), packageSchema),
});

type NpmPackage = z.infer<typeof packageSchema>;

/** The main module, then every Worker. */
function findEntries(): string[] {
  const workers = globSync("lib/**/*.ts", { cwd: CHECKOUT_DIR }).sort().flatMap((name) => {
    const file = join(CHECKOUT_DIR, name);
    const matches = Deno.readTextFileSync(file).matchAll(WORKER_URL);
    return Array.from(matches, ([, path]) => resolve(dirname(file), path));
  });
  return [join(CHECKOUT_DIR, "main.ts"), ...new Set(workers)];
}

async function findPackages(entries: string[]): Promise<NpmPackage[]> {
  const packages = new Map<string, NpmPackage>();
  for (const entry of entries) {
    const info = infoSchema.parse(JSON.parse(await deno(["info", "--json", entry])));
    const ids = new Set(info.modules.flatMap(({ npmPackage }) => npmPackage ?? []));
    // The loop also visits what is added on the way.
    for (const id of ids) {
      packages.set(id, info.npmPackages[id]);
      for (const dependency of info.npmPackages[id].dependencies) ids.add(dependency);
    }
  }
  return [...packages.values()];
}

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
  const entries = findEntries();
  const packages = await findPackages(entries);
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
  for (const { name, localPath = "" } of packages) {
    if (!COPIED_PACKAGES.includes(name)) continue;
    const filter = (path: string): boolean => !path.endsWith(".d.ts");
    await cp(localPath, join(folder, "packages", name), { recursive: true, filter });
  }
  await writeLicences(packages, folder);
}
