import { Buffer } from "node:buffer";
import { badFile } from "../../formats/text.ts";
import { type Plot, type PlotOptions, toPlot } from "./figure.ts";
import { blankPicture, fromPng, type Picture, shrink } from "./picture.ts";
import { drawOver } from "./render.ts";

const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_PIXELS = 40e6;
const MAX_SHOWN_WIDTH = 1600;

export const IMAGE_NAME = /\.(png|jpe?g)$/i;

function requireModestSize(path: string, width: number, height: number): void {
  if (width * height > 0 && width * height <= MAX_PIXELS) return;
  throw badFile(path, `claims ${width} by ${height} pixels`);
}

async function decodeJpeg(path: string, bytes: Buffer): Promise<Picture> {
  const { JpegEmbedder } = await import("pdf-lib");
  const { width, height } = await JpegEmbedder.for(new Uint8Array(bytes)).catch(() => {
    throw badFile(path, "is a damaged JPEG");
  });
  requireModestSize(path, width, height);
  const picture = blankPicture(width, height);
  const size = `width="${width}" height="${height}"`;
  const image = `<image ${size} href="data:image/jpeg;base64,${bytes.toString("base64")}"/>`;
  await drawOver(picture, `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${image}</svg>`);
  // The renderer leaves out, without a word, an image that it cannot decode.
  if (picture.data.every((level) => level === 255)) throw badFile(path, "is a damaged JPEG");
  return picture;
}

/** A PNG or a JPEG, told by its content, and decoded whole so that damage shows. */
export async function readImage(path: string): Promise<{ picture: Picture; isPng: boolean }> {
  if ((await Deno.stat(path)).size > MAX_FILE_BYTES) throw badFile(path, "is too large an image");
  const bytes = Buffer.from(await Deno.readFile(path));
  if (bytes[0] === 0xff && bytes[1] === 0xd8) {
    return { picture: await decodeJpeg(path, bytes), isPng: false };
  }
  if (bytes.length < 24 || bytes.toString("latin1", 0, 4) !== "\x89PNG") {
    throw badFile(path, "is no PNG or JPEG image");
  }
  requireModestSize(path, bytes.readUInt32BE(16), bytes.readUInt32BE(20));
  try {
    return { picture: fromPng(bytes), isPng: true };
  } catch {
    throw badFile(path, "is a damaged PNG");
  }
}

/** An image that was drawn earlier or elsewhere, brought to a size that a model takes. */
export async function showImage(path: string, { isSynthetic }: PlotOptions = {}): Promise<Plot> {
  const { picture } = await readImage(path);
  const told = `A saved image of ${picture.width} by ${picture.height} pixels.`;
  return toPlot(shrink(picture, MAX_SHOWN_WIDTH), isSynthetic ? `Synthetic data. ${told}` : told);
}
