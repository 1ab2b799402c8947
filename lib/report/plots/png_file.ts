import { BinaryReader } from "../../formats/binary_reader.ts";
import { badFile } from "../../formats/text.ts";
import { type Plot, type PlotOptions, toPlot } from "./figure.ts";
import { fromPng, type Picture, shrink } from "./picture.ts";

const MAX_FILE_BYTES = 64 * 2 ** 20;
const MAX_PIXELS = 40e6;
const MAX_SHOWN_WIDTH = 1600;
const SIZE_OFFSET = 16;

/** An image that was drawn earlier or elsewhere, decoded and brought to a size that a model takes. */
export async function showPng(path: string, { isSynthetic }: PlotOptions = {}): Promise<Plot> {
  const reader = await BinaryReader.open(path, "a PNG image", MAX_FILE_BYTES);
  reader.isLittleEndian = false;
  reader.skip(SIZE_OFFSET);
  const [width, height] = reader.int32s(2);
  reader.require(width > 0 && height > 0 && width * height <= MAX_PIXELS, "its size is impossible");
  reader.offset = 0;
  let picture: Picture;
  try {
    picture = fromPng(new Uint8Array(reader.take(reader.remainingBytes)));
  } catch {
    throw badFile(path, "is cut or is not a PNG image");
  }
  const summary = `${
    isSynthetic ? "Synthetic data. " : ""
  }A saved image of ${width} by ${height} pixels.`;
  return toPlot(shrink(picture, MAX_SHOWN_WIDTH), summary);
}
