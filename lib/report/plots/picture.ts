import { Buffer } from "node:buffer";
import { crc32, deflateSync } from "node:zlib";
import { convertIndexedToRgb, decode } from "fast-png";

const PNG_SIGNATURE = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0x0d, 0x0a, 0x1a, 0x0a);

/** Red, green and blue of each pixel, row by row from the top. */
export interface Picture {
  width: number;
  height: number;
  data: Uint8Array;
}

export function blankPicture(width: number, height: number): Picture {
  return { width, height, data: new Uint8Array(3 * width * height).fill(255) };
}

function word(value: number): Uint8Array {
  return Uint8Array.of(value >>> 24, value >>> 16, value >>> 8, value);
}

function chunk(type: string, ...content: Uint8Array[]): Uint8Array[] {
  const body = Buffer.concat([Buffer.from(type), ...content]);
  return [word(body.length - 4), body, word(crc32(body))];
}

/** With the runtime's own zlib: fast-png's encoder would take a third of a plot's time. */
export function toPng({ width, height, data }: Picture): Uint8Array {
  const rowBytes = 3 * width;
  // Each row begins with a zero: it is not filtered.
  const rows = new Uint8Array((rowBytes + 1) * height);
  for (let y = 0; y < height; y++) {
    rows.set(data.subarray(y * rowBytes, (y + 1) * rowBytes), y * (rowBytes + 1) + 1);
  }
  const eightBitRgb = Uint8Array.of(8, 2, 0, 0, 0);
  return new Uint8Array(Buffer.concat([
    PNG_SIGNATURE,
    ...chunk("IHDR", word(width), word(height), eightBitRgb),
    ...chunk("IDAT", deflateSync(rows, { level: 4 })),
    ...chunk("IEND"),
  ]));
}

/** Each new pixel is the mean of the old ones that it covers. */
export function shrink(picture: Picture, maxWidth: number): Picture {
  const scale = picture.width / maxWidth;
  if (scale <= 1) return picture;
  const small = blankPicture(maxWidth, Math.max(1, Math.floor(picture.height / scale)));
  const { data, width, height } = picture;
  for (let y = 0, out = 0; y < small.height; y++) {
    const [top, bottom] = [Math.floor(y * scale), Math.min(height, Math.ceil((y + 1) * scale))];
    for (let x = 0; x < maxWidth; x++) {
      const left = Math.floor(x * scale);
      const right = Math.min(width, Math.ceil((x + 1) * scale));
      let red = 0, green = 0, blue = 0;
      for (let row = top; row < bottom; row++) {
        for (let at = 3 * (row * width + left); at < 3 * (row * width + right); at += 3) {
          red += data[at];
          green += data[at + 1];
          blue += data[at + 2];
        }
      }
      const count = (bottom - top) * (right - left);
      small.data[out++] = red / count;
      small.data[out++] = green / count;
      small.data[out++] = blue / count;
    }
  }
  return small;
}

/** Any PNG, on white. It throws what the decoder throws. */
export function fromPng(png: Uint8Array): Picture {
  const image = decode(png);
  const { width, height, palette, depth } = image;
  const values = palette ? convertIndexedToRgb(image) : image.data;
  const channels = palette ? palette[0].length : image.channels;
  const bits = palette ? 8 : depth;
  const rowValues = Math.ceil(width * channels * Math.min(bits, 8) / 8);
  function level(row: number, index: number): number {
    if (bits >= 8) return values[row * rowValues + index] / (2 ** bits - 1);
    const packed = values[row * rowValues + (index * bits >> 3)];
    return (packed >> 8 - bits - index * bits % 8 & 2 ** bits - 1) / (2 ** bits - 1);
  }
  const picture = blankPicture(width, height);
  for (let row = 0, out = 0; row < height; row++) {
    for (let first = 0; first < width * channels; first += channels) {
      const alpha = channels % 2 ? 1 : level(row, first + channels - 1);
      for (let colour = 0; colour < 3; colour++) {
        const value = level(row, first + (channels > 2 ? colour : 0));
        picture.data[out++] = Math.round(255 * (value * alpha + 1 - alpha));
      }
    }
  }
  return picture;
}
