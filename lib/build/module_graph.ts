import { fileURLToPath } from "node:url";
import { dirname, resolve } from "path";
import { z } from "zod";
import { deno } from "./command.ts";

/** How a Worker's entry is named. Bundlers do not follow it, so we do. */
export const WORKER_URL = /new URL\(\s*"(\.[^"]*\.ts)",\s*import\.meta\.url,?\s*\)/g;

const packageSchema = z.object({
  name: z.string(),
  version: z.string(),
  dependencies: z.array(z.string()),
  localPath: z.string().optional(),
});
const infoSchema = z.object({
  modules: z.array(z.object({ specifier: z.string(), npmPackage: z.string().optional() })),
  npmPackages: z.record(z.string(), packageSchema),
});

export type NpmPackage = z.infer<typeof packageSchema>;

interface ModuleGraph {
  /** The main module, then every Worker that can be reached from it. */
  entries: string[];
  packages: NpmPackage[];
}

function workersStartedBy(specifier: string): string[] {
  if (!/^file:.*\.ts$/.test(specifier)) return [];
  const file = fileURLToPath(specifier);
  const matches = [...Deno.readTextFileSync(file).matchAll(WORKER_URL)];
  return matches.map(([, path]) => resolve(dirname(file), path));
}

export async function readModuleGraph(mainFile: string): Promise<ModuleGraph> {
  const entries = new Set([mainFile]);
  const packages = new Map<string, NpmPackage>();
  // Both loops also visit what is added to their sets on the way.
  for (const entry of entries) {
    const info = infoSchema.parse(JSON.parse(await deno(["info", "--json", entry])));
    for (const worker of info.modules.flatMap(({ specifier }) => workersStartedBy(specifier))) {
      entries.add(worker);
    }
    const ids = new Set(info.modules.flatMap(({ npmPackage }) => npmPackage ?? []));
    for (const id of ids) {
      packages.set(id, info.npmPackages[id]);
      for (const dependency of info.npmPackages[id].dependencies) ids.add(dependency);
    }
  }
  return { entries: [...entries], packages: [...packages.values()] };
}
