import { CodedError } from "../../errors.ts";
import type { InputFile } from "../../runs/path_guard.ts";
import type { Services } from "../../runs/services.ts";
import {
  DRAWABLE_NAME,
  drawableCandidates,
  drawListed,
  drawProduct,
  eventProducts,
} from "../drawing.ts";
import type { Listed } from "../../candidates/listed.ts";
import { type Findings, gatherFindings, outcomeWarnings } from "../findings/findings.ts";
import { isSearch } from "../findings/search.ts";
import {
  findFolders,
  orSkipped,
  type Product,
  productsOf,
  type RunFolder,
  withoutCopies,
} from "../../runs/run_folders.ts";
import { IMAGE_NAME, readImage } from "../plots/image_file.ts";
import type { Picture } from "../plots/picture.ts";
import { matchesGlob } from "./glob.ts";

interface PdfSelection {
  run_ids?: string[];
  artifact_paths?: InputFile[];
  include_patterns?: string[];
  sort_by: "run_id_name" | "mtime" | "name";
}

/** What one page shows. */
interface Exhibit {
  /** `<run_id>/<name>` */
  relativePath: string;
  candidate: Listed | null;
  draw(): Promise<Picture>;
}

export interface PdfContents {
  /** Of the searches among the runs; null if there is none. */
  findings: Findings | null;
  exhibits: Exhibit[];
  /** Files with the content of another. */
  copies: string[];
  folders: RunFolder[];
  warnings: string[];
}

function isWanted({ name, folder }: Product, patterns: string[] = []): boolean {
  if (patterns.length > 0) {
    return patterns.some((pattern) => matchesGlob(pattern.toLowerCase(), name.toLowerCase()));
  }
  const hasImages = folder.files.some((file) => IMAGE_NAME.test(file.name));
  return IMAGE_NAME.test(name) || (DRAWABLE_NAME.test(name) && !hasImages);
}

function labelOf({ folder, name }: Product): string {
  return `${folder.id}/${name}`;
}

async function sorted(products: Product[], order: PdfSelection["sort_by"]): Promise<Product[]> {
  const keyOf = async (product: Product): Promise<string> => {
    if (order === "mtime") return (await Deno.stat(product.path)).mtime?.toISOString() ?? "";
    return order === "name" ? product.name : labelOf(product);
  };
  const keyed = await Promise.all(products.map(async (p) => [await keyOf(p), p] as const));
  return keyed.sort(([a], [b]) => Number(a > b) - Number(a < b)).map(([, product]) => product);
}

function productExhibit(product: Product): Exhibit {
  const { name, path, folder } = product;
  const options = { title: name, isSynthetic: folder.manifest?.synthetic };
  return {
    relativePath: labelOf(product),
    candidate: null,
    draw: async () =>
      DRAWABLE_NAME.test(name) || name.endsWith(".singlepulse")
        ? (await drawProduct(product, folder, options)).picture
        : (await readImage(path)).picture,
  };
}

function candidateExhibits({ settings }: Services, findings: Findings): Exhibit[] {
  return drawableCandidates(findings).map((candidate) => ({
    relativePath: `${candidate.source_run_id}/${
      candidate.evidence?.name ?? candidate.source_candidate_id
    }`,
    candidate,
    draw: async () => (await drawListed(settings, findings, candidate)).picture,
  }));
}

/** A search's candidates, best first, and then the runs' images. Nothing is drawn yet. */
export async function chooseContents(
  services: Services,
  selection: PdfSelection,
): Promise<PdfContents> {
  const { run_ids = [], artifact_paths = [], include_patterns, sort_by } = selection;
  const warnings: string[] = [];
  const folders = run_ids.length > 0
    ? await findFolders(services.store, { run_ids }, warnings)
    : [];
  const searches = include_patterns?.length ? [] : folders.filter(isSearch);
  const findings = searches.length > 0 ? await gatherFindings(services, searches, warnings) : null;
  warnings.push(...folders.filter((folder) => !searches.includes(folder)).flatMap(outcomeWarnings));
  const evidence = new Set(findings?.candidates.map((candidate) => candidate.evidence?.path));
  const found = productsOf(folders)
    .filter((product) => isWanted(product, include_patterns) && !evidence.has(product.path));
  for (const file of artifact_paths) {
    const manifest = file.runId ? await services.store.readIfWhole(file.runId, warnings) : null;
    const folder = { id: file.runId ?? "data", manifest, files: [] };
    if (!found.some(({ path }) => path === file.path)) found.push({ ...file, folder });
  }
  const all = await sorted(found, sort_by);
  const products = await withoutCopies(all);
  const exhibits = [
    ...findings ? candidateExhibits(services, findings) : [],
    ...products.map(productExhibit),
    ...include_patterns?.length ? [] : eventProducts(folders).map(productExhibit),
  ];
  if (exhibits.length === 0 && !findings?.searches.length) {
    throw noImages(
      `these runs hold no image${include_patterns?.length ? " of those patterns" : ""}`,
    );
  }
  const copies = all.filter((product) => !products.includes(product)).map(labelOf);
  return {
    findings,
    exhibits,
    copies,
    folders: [...folders, ...all.map((p) => p.folder)],
    warnings,
  };
}

/** Refuses contents of which not one picture can be drawn. A search has its summary to show. */
export async function requireUsable({ findings, exhibits }: PdfContents): Promise<void> {
  if (findings?.searches.length) return;
  const faults: string[] = [];
  for (const exhibit of exhibits) {
    if (await orSkipped(exhibit.relativePath, faults, exhibit.draw)) return;
  }
  throw noImages(`no image can be read (${faults[0]})`);
}

export function noImages(problem: string): CodedError {
  const remedy = "Name a search, or runs that hold a PNG, JPEG, .pfd, .spd, .mask or pulse events.";
  return new CodedError("NO_IMAGES", problem, remedy);
}
