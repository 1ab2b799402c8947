import type { Candidate } from "../../candidates/candidate.ts";
import { isSyntheticName } from "../../formats/synthetic.ts";
import { COLOUR_LEVELS, colourTable } from "./colour_maps.ts";
import { type Fact, type Range, spread } from "./numbers.ts";
import { type Axis, Panel } from "./panel.ts";
import { blankPicture, type Picture, shrink, toPng } from "./picture.ts";
import { paint, type Raster } from "./raster.ts";
import { drawOver } from "./render.ts";
import {
  type Box,
  type Drawing,
  MUTED,
  RED,
  type Shape,
  text,
  type TextStyle,
  toSvg,
} from "./svg.ts";

const WIDTH = 1200;
const MARGIN = 24;
const FACT_LINE_PIXELS = 23;
/** As base64 it then stays under 1 MB. */
const MAX_PNG_BYTES = 740_000;

export interface PlotOptions {
  title?: string;
  isSynthetic?: boolean;
  /** By matplotlib's name. */
  colourMap?: string;
  /** A line under the title. */
  subtitle?: string;
  /** For a mask, where it is known better than from its file, which counts padding. */
  percentMasked?: number;
  /** The user's own name for the data. A fold or a cut-out may know only that of a working copy. */
  dataName?: string | null;
  /** What a search measured, so that the picture and the list agree. */
  measured?: Pick<
    Candidate,
    | "snr_or_sigma"
    | "dm_error"
    | "period_error_sec"
    | "acceleration_m_s2"
    | "acceleration_error_m_s2"
  >;
}

export interface Plot {
  png: Uint8Array;
  /** What it shows, with its key numbers. */
  summary: string;
  picture: Picture;
  drawing: Drawing;
  thumbnail(maxWidth?: number): Uint8Array;
}

/** Simulated data carry their name wherever they are copied. */
export function markIfSynthetic<O extends PlotOptions>(options: O, sourceName: string): O {
  return { ...options, isSynthetic: options.isSynthetic || isSyntheticName(sourceName) };
}

export const bareName = (path: string): string => path.replace(/.*[/\\]/, "");

/** What the sandbox or the cleaner calls its input means nothing to a reader. */
export function dataFact(recorded: string, { dataName }: PlotOptions): Fact | false {
  const name = bareName(dataName ?? recorded);
  const isStandIn = /^((raw-(\d+|copy)|series-in|clean(ed)?)\.\w+)?$/.test(name) && !dataName;
  return !isStandIn && ["Data", name];
}

export function box(x: number, y: number, width: number, height: number): Box {
  return { x, y, width, height };
}

export function toPlot(picture: Picture, summary: string, shapes?: Shape[]): Plot {
  let png = toPng(picture);
  for (let width = picture.width; png.length > MAX_PNG_BYTES;) {
    png = toPng(shrink(picture, width = Math.floor(0.8 * width)));
  }
  const { width, height } = picture;
  shapes ??= [{ name: "image", attributes: { x: 0, y: 0, width, height }, picture }];
  const drawing = { width, height, shapes };
  return {
    png,
    summary,
    picture,
    drawing,
    thumbnail: (maxWidth = 480) => toPng(shrink(picture, maxWidth)),
  };
}

/** A page of panels under a title. Content begins at y = 80. */
export class Figure {
  readonly #picture: Picture;
  readonly #panels: Panel[] = [];
  readonly #rasters: Shape[] = [];
  readonly #words: Shape[] = [];
  readonly #colours: Uint8ClampedArray;

  constructor(height: number, defaultTitle: string, private readonly options: PlotOptions) {
    this.#picture = blankPicture(WIDTH, height);
    this.#colours = colourTable(options.colourMap);
    const { title = defaultTitle, subtitle = "", isSynthetic } = options;
    const maxWidth = WIDTH - 2 * MARGIN;
    this.write(MARGIN, 34, title, { size: 21, maxWidth: maxWidth - (isSynthetic ? 200 : 0) });
    this.write(MARGIN, 57, subtitle, { size: 14, colour: MUTED, maxWidth });
    if (!isSynthetic) return;
    const badge = { ...box(WIDTH - MARGIN - 176, 12, 176, 28), fill: RED };
    this.#words.push({ name: "rect", attributes: badge });
    this.write(WIDTH - MARGIN - 88, 32, "SYNTHETIC DATA", {
      size: 16,
      colour: "#fff",
      anchor: "middle",
    });
  }

  write(x: number, y: number, content: string, style?: TextStyle): void {
    this.#words.push(text(x, y, content, style));
  }

  panel(place: Box, x: Axis, y: Axis): Panel {
    this.#panels.push(new Panel(place, x, y));
    return this.#panels.at(-1)!;
  }

  /** A panel filled by a raster. With `scaleLabel`, a colour bar stands to its right. */
  image(place: Box, x: Axis, y: Axis, raster: Raster, scaleLabel?: string): Panel {
    const range = this.#paint(place, raster);
    if (scaleLabel) {
      const bar = box(place.x + place.width + 92, place.y, 14, place.height);
      const rows = spread(range, COLOUR_LEVELS).map((value) => [value]);
      this.#paint(bar, { rows, range });
      this.panel(bar, { range: [0, 1], hasTicks: false }, { range, label: scaleLabel });
    }
    return this.panel(place, x, y);
  }

  #paint(place: Box, raster: Raster): Range {
    const { picture, range } = paint(place, raster, this.#colours);
    for (let y = 0; y < place.height; y++) {
      const line = picture.data.subarray(3 * y * place.width, 3 * (y + 1) * place.width);
      this.#picture.data.set(line, 3 * ((place.y + y) * WIDTH + place.x));
    }
    this.#rasters.push({ name: "image", attributes: { ...place }, picture });
    return range;
  }

  /** Labels and values in columns that fill the box downwards. */
  facts(place: Box, facts: Fact[], labelWidth = 120): void {
    const perColumn = Math.floor(place.height / FACT_LINE_PIXELS);
    const columnWidth = place.width / Math.ceil(facts.length / perColumn);
    for (const [at, [label, value]] of facts.entries()) {
      const x = place.x + columnWidth * Math.floor(at / perColumn);
      const y = place.y + 12 + FACT_LINE_PIXELS * (at % perColumn);
      this.write(x, y, label, { size: 14, colour: MUTED });
      this.write(x + labelWidth, y, value, { maxWidth: columnWidth - labelWidth });
    }
  }

  async finish(summary: string): Promise<Plot> {
    const shapes = [...this.#panels.flatMap((panel) => panel.shapes()), ...this.#words]
      .filter(({ words }) => words !== "");
    // The rasters are in the picture already: the renderer would take far longer over them.
    await drawOver(this.#picture, toSvg({ ...this.#picture, shapes }));
    const told = this.options.isSynthetic ? `Synthetic data. ${summary}` : summary;
    return toPlot(this.#picture, told, [...this.#rasters, ...shapes]);
  }
}
