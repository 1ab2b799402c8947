import { rgb } from "d3-color";
import * as pdf from "pdf-lib";
import type { Drawing, Shape } from "../plots/svg.ts";
import { createDocument, placePicture } from "./document.ts";
import { Lettering } from "./lettering.ts";

/** Makes a picture of 1200 pixels as wide as a page of A4. */
const POINTS_PER_PIXEL = 0.48;
const ANCHOR_SHARES: Record<string, number> = { middle: 0.5, end: 1 };

function colourOf(name: unknown): pdf.Color | undefined {
  const { r, g, b } = rgb(String(name));
  return Number.isNaN(r) ? undefined : pdf.rgb(r / 255, g / 255, b / 255);
}

/** The page's y runs upwards from the picture's top, which is at 0. */
async function drawShape(page: pdf.PDFPage, lettering: Lettering, shape: Shape): Promise<void> {
  const { name, attributes: given, words = "", picture } = shape;
  const number = (key: string, fallback = 0): number => Number(given[key] ?? fallback);
  const [x, y, width, height] = [number("x"), -number("y"), number("width"), number("height")];
  const paint = {
    color: colourOf(given.fill),
    opacity: given["fill-opacity"] ? number("fill-opacity") : undefined,
    borderColor: colourOf(given.stroke),
    borderWidth: given.stroke ? number("stroke-width", 1) : undefined,
    borderDashArray: given["stroke-dasharray"]?.toString().split(" ").map(Number),
  };
  if (picture) placePicture(page, picture, { x, y: y - height, width, height });
  else if (name === "rect") page.drawRectangle({ x, y: y - height, width, height, ...paint });
  else if (name === "circle") {
    page.drawCircle({ x: number("cx"), y: -number("cy"), size: number("r"), ...paint });
  } else if (name === "path" && given.d) {
    page.drawSvgPath(String(given.d), { x: 0, y: 0, ...paint });
  } else if (name === "text") {
    const [line, size] = [await lettering.prepare(words), number("font-size")];
    const shift = (ANCHOR_SHARES[given["text-anchor"] ?? ""] ?? 0) * lettering.width(line, size);
    const turn = pdf.rotateDegrees(given.transform ? 90 : 0);
    page.pushOperators(pdf.pushGraphicsState(), pdf.translate(x, y), turn);
    lettering.draw(page, line, { x: -shift, y: 0, size, color: paint.color! });
    page.pushOperators(pdf.popGraphicsState());
  }
}

/** One page of the picture's own size, with lines and text as vectors. */
export async function toPdf(
  { width, height, shapes }: Drawing,
  title: string,
): Promise<Uint8Array> {
  const document = await createDocument(title);
  const lettering = await Lettering.embedIn(document);
  const page = document.addPage([width * POINTS_PER_PIXEL, height * POINTS_PER_PIXEL]);
  page.pushOperators(pdf.scale(POINTS_PER_PIXEL, POINTS_PER_PIXEL), pdf.translate(0, height));
  page.pushOperators(pdf.setLineJoin(pdf.LineJoinStyle.Bevel));
  for (const shape of shapes) await drawShape(page, lettering, shape);
  return await document.save();
}
