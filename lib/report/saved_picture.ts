import { dirname, join } from "path";
import { writeAtomically } from "../files.ts";
import { newRunId } from "../runs/run_id.ts";
import { fileStem } from "./bundle/folder.ts";
import type { Plot } from "./plots/figure.ts";
import { toSvg } from "./plots/svg.ts";

async function encode(plot: Plot, format: string, title: string): Promise<string | Uint8Array> {
  if (format === "png") return plot.png;
  if (format === "svg") return toSvg(plot.drawing);
  return await (await import("./pdf/drawing.ts")).toPdf(plot.drawing, title);
}

/** Gives its path, under outputs/pictures/. An earlier picture is never replaced. */
export async function writePicture(
  outputsDir: string,
  name: string,
  plot: Plot,
  format: "pdf" | "svg" | "png",
): Promise<string> {
  const path = join(outputsDir, "pictures", `${fileStem(name)}__${newRunId()}.${format}`);
  await Deno.mkdir(dirname(path), { recursive: true });
  await writeAtomically(path, await encode(plot, format, name));
  return path;
}
