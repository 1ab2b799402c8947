import { basename } from "path";
import type { Settings } from "../../config/settings.ts";
import {
  DRAWABLE_NAME,
  drawableCandidates,
  drawListed,
  drawProduct,
  eventProducts,
} from "../drawing.ts";
import { orSkipped, type Product, productsOf, withoutCopies } from "../../runs/run_folders.ts";
import { IMAGE_NAME, readImage } from "../plots/image_file.ts";
import type { Plot } from "../plots/index.ts";
import { shrink, toPng } from "../plots/picture.ts";
import type { Report } from "../report.ts";
import { plural } from "../plots/numbers.ts";
import { describeCandidate } from "../wording.ts";
import { fileStem } from "./folder.ts";

const THUMBNAIL_PIXELS = 480;
const POSTSCRIPT_NAME = /\.e?ps$/i;

type Drawn = Pick<Plot, "png" | "thumbnail">;

async function publishVisual(
  { bundle, policy, pictures }: Report,
  stem: string,
  drawn: Drawn,
  about: { source_file: string; candidate_id: string | null; description: string },
): Promise<string> {
  const path = bundle.freshPngPath("visuals", stem);
  await bundle.publish("visual_png", path, drawn.png, about);
  const thumbnail = policy.export_thumbnails
    ? await bundle.publish("thumbnail", `thumbnails/${basename(path)}`, drawn.thumbnail(), about)
    : null;
  pictures.push({ path, thumbnail, caption: about.description, candidateId: about.candidate_id });
  return path;
}

async function publishCandidates(report: Report, settings: Settings, limit: number): Promise<void> {
  const { findings, bundle } = report;
  const drawable = drawableCandidates(findings);
  const chosen = drawable.slice(0, limit);
  for (const [at, candidate] of chosen.entries()) {
    report.onProgress("drawing candidates", at, chosen.length);
    const { candidate_id, verdict, evidence } = candidate;
    const source_file = evidence?.relativePath ?? candidate.source_file;
    const draw = (): Promise<Plot> => drawListed(settings, findings, candidate);
    const plot = await orSkipped(source_file, bundle.warnings, draw);
    if (!plot) continue;
    const description = `${candidate_id}, ${verdict}: ${describeCandidate(candidate)}`;
    const about = { source_file, candidate_id, description };
    candidate.paths.visual_artifact_path = await publishVisual(report, candidate_id, plot, about);
  }
  if (drawable.length === chosen.length) return;
  bundle.notes.push(
    `The best ${chosen.length} of ${drawable.length} folds and bursts are drawn. ` +
      "For more, call presto_generate_report_html with max_pictures.",
  );
}

async function copyImage({ path }: Product): Promise<Drawn> {
  const { picture, isPng } = await readImage(path);
  const narrowing = Math.min(1, picture.width / picture.height);
  return {
    png: isPng ? await Deno.readFile(path) : toPng(picture),
    thumbnail: () => toPng(shrink(picture, Math.max(1, Math.floor(THUMBNAIL_PIXELS * narrowing)))),
  };
}

/** Whether a picture that we draw, or a PNG beside it, shows what this PostScript does. */
function isShownOtherwise({ name, folder }: Product): boolean {
  const stem = name.replace(POSTSCRIPT_NAME, "");
  if (stem.endsWith("_singlepulse") && eventProducts([folder]).length > 0) return true;
  const twins = [`${stem}.png`, `${stem}.mask`, ...DRAWABLE_NAME.test(stem) ? [stem] : []];
  return folder.files.some((file) => twins.includes(file.name));
}

async function publishProducts(report: Report, limit: number): Promise<void> {
  const { findings, bundle } = report;
  const evidence = new Set(findings.candidates.map((candidate) => candidate.evidence?.path));
  const all = productsOf(findings.folders);
  const products = (await withoutCopies([
    ...all.filter(({ name }) => IMAGE_NAME.test(name)),
    ...all.filter(({ name }) => DRAWABLE_NAME.test(name)),
  ])).filter(({ path }) => !evidence.has(path)).concat(eventProducts(findings.folders));
  const chosen = products.slice(0, limit);
  for (const [at, product] of chosen.entries()) {
    report.onProgress("drawing products", at, chosen.length);
    const { name, relativePath, folder } = product;
    const mask = findings.rfi.masks.find(({ file }) => file === relativePath);
    const options = {
      title: name,
      isSynthetic: findings.syntheticRuns.has(folder.id),
      percentMasked: mask?.pct_masked,
    };
    const draw = (): Promise<Drawn> =>
      IMAGE_NAME.test(name) ? copyImage(product) : drawProduct(product, folder, options);
    const drawn = await orSkipped(relativePath, bundle.warnings, draw);
    const about = {
      source_file: relativePath,
      candidate_id: null,
      description: `${name} of ${folder.id}`,
    };
    if (drawn) await publishVisual(report, fileStem(name), drawn, about);
  }
  if (products.length > chosen.length) {
    bundle.notes.push(`${products.length - chosen.length} further plots were left out.`);
  }
  const unshown = all.filter((file) => POSTSCRIPT_NAME.test(file.name) && !isShownOtherwise(file));
  if (unshown.length === 0) return;
  bundle.notes.push(
    `${plural(unshown.length, "PostScript plot")}, such as ${unshown[0].relativePath}, ` +
      "could not be shown. presto_view converts one in the sandbox; then name that run too.",
  );
}

/** `limit` holds for the candidates, and again for the runs' other plots. */
export async function publishVisuals(
  report: Report,
  settings: Settings,
  limit: number,
): Promise<void> {
  await publishCandidates(report, settings, limit);
  await publishProducts(report, limit);
}
