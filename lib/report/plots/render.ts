import { initWasm, Resvg } from "@resvg/resvg-wasm";
import wasm from "@resvg/resvg-wasm/index_bg.wasm" with { type: "bytes" };
import font from "dejavu-fonts-ttf/ttf/DejaVuSans.ttf" with { type: "bytes" };
import type { Picture } from "./picture.ts";

let started: Promise<void> | undefined;

/** Draws an SVG of the picture's size over it. */
export async function drawOver(picture: Picture, svg: string): Promise<void> {
  await (started ??= initWasm(wasm));
  const renderer = new Resvg(svg, {
    font: { fontBuffers: [font], defaultFontFamily: "DejaVu Sans" },
  });
  const image = renderer.render();
  const { pixels } = image;
  // WebAssembly's memory is not collected.
  image.free();
  renderer.free();
  const { data } = picture;
  for (let from = 0, to = 0; to < data.length; from += 4, to += 3) {
    if (pixels[from + 3] === 0) continue;
    // The colours come multiplied by their opacity.
    const through = 1 - pixels[from + 3] / 255;
    data[to] = pixels[from] + through * data[to];
    data[to + 1] = pixels[from + 1] + through * data[to + 1];
    data[to + 2] = pixels[from + 2] + through * data[to + 2];
  }
}
