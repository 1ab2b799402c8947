import { deflateSync } from "node:zlib";
import { degrees, drawImage, PageSizes, PDFDocument, type PDFPage, rgb } from "pdf-lib";
import { VERSION } from "../../version.ts";
import type { Picture } from "../plots/picture.ts";
import type { Box } from "../plots/svg.ts";
import { Lettering } from "./lettering.ts";

const MARGIN = 40;
const LINE_SPACING = 1.4;
const INK = rgb(0.1, 0.12, 0.15);
const STYLES = {
  title: { size: 20, color: INK, gap: 0 },
  lead: { size: 12, color: INK, gap: 6 },
  heading: { size: 12, color: rgb(0.04, 0.36, 0.68), gap: 10 },
  body: { size: 9, color: INK, gap: 1 },
  quiet: { size: 8, color: rgb(0.35, 0.38, 0.44), gap: 4 },
  notice: { size: 10, color: rgb(0.7, 0.15, 0.1), gap: 6 },
};
export type Style = keyof typeof STYLES;

export async function createDocument(title: string): Promise<PDFDocument> {
  const pdf = await PDFDocument.create();
  pdf.setTitle(title, { showInWindowTitleBar: true });
  pdf.setCreator(`presto-mcp ${VERSION}`);
  return pdf;
}

/** pdf-lib's own PNG path is many times slower. */
export function placePicture(page: PDFPage, { width, height, data }: Picture, place: Box): void {
  const { context } = page.doc;
  const image = context.register(context.stream(deflateSync(data, { level: 4 }), {
    Type: "XObject",
    Subtype: "Image",
    Width: width,
    Height: height,
    BitsPerComponent: 8,
    ColorSpace: "DeviceRGB",
    Filter: "FlateDecode",
  }));
  const upright = { rotate: degrees(0), xSkew: degrees(0), ySkew: degrees(0) };
  page.pushOperators(...drawImage(page.node.newXObject("Image", image), { ...place, ...upright }));
}

/** A4 pages, filled from the top. */
export class Pages {
  #page!: PDFPage;
  #y = 0;

  private constructor(private readonly pdf: PDFDocument, readonly lettering: Lettering) {}

  static async create(title: string): Promise<Pages> {
    const pdf = await createDocument(title);
    return new Pages(pdf, await Lettering.embedIn(pdf));
  }

  get count(): number {
    return this.pdf.getPageCount();
  }

  get #width(): number {
    return this.#page.getWidth() - 2 * MARGIN;
  }

  turn(): void {
    this.#page = this.pdf.addPage(PageSizes.A4);
    this.#y = this.#page.getHeight() - MARGIN;
  }

  /** One line of cells, each wrapped within its share of the width. It goes on over the page. */
  async row(style: Style, cells: string[], shares: number[]): Promise<void> {
    const { size, color, gap } = STYLES[style];
    const texts = await Promise.all(cells.map((cell) => this.lettering.prepare(cell)));
    const columns = texts.map((text, at) =>
      this.lettering.wrap(text, size, shares[at] * this.#width - 4)
    );
    this.#y -= gap;
    for (let line = 0; columns.some((column) => line < column.length); line++) {
      if (this.#y - size * LINE_SPACING < MARGIN) this.turn();
      this.#y -= size * LINE_SPACING;
      let x = MARGIN;
      for (const [at, column] of columns.entries()) {
        this.lettering.draw(
          this.#page,
          column[line] ?? "",
          { x, y: this.#y, size, color },
          texts[at],
        );
        x += shares[at] * this.#width;
      }
    }
  }

  write(style: Style, text: string): Promise<void> {
    return this.row(style, [text], [1]);
  }

  /** As large as the rest of the page allows. */
  picture(picture: Picture): void {
    this.#y -= 8;
    const scale = Math.min(this.#width / picture.width, (this.#y - MARGIN) / picture.height);
    const [width, height] = [picture.width * scale, picture.height * scale];
    this.#y -= height;
    placePicture(this.#page, picture, { x: MARGIN, y: this.#y, width, height });
  }

  /** `footer` must be plain ASCII. */
  save(footer: string): Promise<Uint8Array> {
    for (const [at, page] of this.pdf.getPages().entries()) {
      const text = `Page ${at + 1} of ${this.count}. ${footer}`;
      this.lettering.draw(page, text, { ...STYLES.quiet, x: MARGIN, y: MARGIN / 2 });
    }
    return this.pdf.save();
  }
}
