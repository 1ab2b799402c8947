import { basename, extname, join } from "path";
import { z } from "zod";
import type { Settings } from "../config/settings.ts";
import { quote } from "../errors.ts";
import { ifFound, isFolder, isInside } from "../files.ts";
import { dataDirMissing } from "./path_guard.ts";

const MAX_SCANNED_ENTRIES = 200_000;
const LIKELY_TYPES: Record<string, string> = {
  ".fil": "filterbank",
  ".fits": "fits",
  ".fit": "fits",
  ".sf": "psrfits",
  ".psrfits": "psrfits",
  ".txt": "text",
  ".csv": "text",
};

export const dataListingShape = {
  data_dir_label: z.string(),
  count: z.int(),
  files: z.array(z.object({
    relative_path: z.string(),
    size_bytes: z.int(),
    modified_at: z.string(),
    extension: z.string(),
    likely_type: z.string(),
  })),
};
export type DataListing = z.infer<z.ZodObject<typeof dataListingShape>>;

export interface DataFilter {
  limit: number;
  extensions?: string[];
  includeHidden?: boolean;
}

interface RefusedLink {
  path: string;
  isBroken: boolean;
}

function describeRefusedLinks(refused: RefusedLink[]): string[] {
  return [...Map.groupBy(refused, (link) => link.isBroken)].map(([isBroken, links]) =>
    `${links.length} symlink(s), such as ${quote(links[0].path)}, are not listed: ` +
    (isBroken
      ? "they lead nowhere."
      : "they leave the data folder. PRESTO_LINKED_DATA_DIRS allows further folders.")
  );
}

/** Relative paths of all files, through the symlinks that tools would accept. */
export async function scanDataFolder(
  settings: Settings,
  includeHidden: boolean,
  warnings: string[],
  start = { prefix: "", real: settings.dataDir },
): Promise<string[]> {
  const roots = [settings.dataDir, ...settings.linkedDataDirs];
  const ours = [settings.runsDir, settings.outputsDir, settings.logsDir];
  const folders = [{ ...start, above: [] as string[] }];
  const paths: string[] = [];
  const refused: RefusedLink[] = [];
  for (const { prefix, real, above } of folders) {
    const entries = await Array.fromAsync(Deno.readDir(real)).catch(() => {
      warnings.push(`The folder "${prefix}" cannot be read.`);
      return [];
    });
    for (const entry of entries.filter(({ name }) => includeHidden || !name.startsWith("."))) {
      const own = join(real, entry.name);
      const target = entry.isSymlink ? await Deno.realPath(own).catch(() => null) : own;
      if (!target || !roots.some((root) => isInside(root, target))) {
        refused.push({ path: prefix + entry.name, isBroken: !target });
        continue;
      }
      const { isFile, isDirectory } = entry.isSymlink ? await Deno.stat(target) : entry;
      if (isFile) paths.push(prefix + entry.name);
      else if (isDirectory && ![...ours, ...above, real].includes(target)) {
        folders.push({ prefix: `${prefix}${entry.name}/`, real: target, above: [...above, real] });
      }
    }
    if (paths.length + folders.length > MAX_SCANNED_ENTRIES) {
      warnings.push(`Only the first ${MAX_SCANNED_ENTRIES} entries were looked at.`);
      break;
    }
  }
  warnings.push(...describeRefusedLinks(refused));
  return paths.sort();
}

export async function listDataFiles(
  settings: Settings,
  { limit, extensions = [], includeHidden = false }: DataFilter,
  warnings: string[],
): Promise<DataListing> {
  if (!await isFolder(settings.dataDir)) {
    throw dataDirMissing(settings.dataDir);
  }
  const wanted = extensions.map((text) => `.${text.trim().toLowerCase().replace(/^\*?\./, "")}`);
  const paths = (await scanDataFolder(settings, includeHidden, warnings))
    .filter((path) =>
      wanted.length === 0 || wanted.some((end) => path.toLowerCase().endsWith(end))
    );
  if (paths.length > limit) {
    warnings.push(`${limit} of ${paths.length} files are listed: raise limit.`);
  }
  const files: DataListing["files"] = [];
  for (const relative_path of paths.slice(0, limit)) {
    const info = await ifFound(Deno.stat(join(settings.dataDir, relative_path)));
    if (!info) continue;
    const extension = extname(relative_path).toLowerCase();
    files.push({
      relative_path,
      size_bytes: info.size,
      modified_at: (info.mtime ?? new Date(0)).toISOString(),
      extension,
      likely_type: LIKELY_TYPES[extension] ?? "unknown",
    });
  }
  return { data_dir_label: basename(settings.dataDir), count: files.length, files };
}
