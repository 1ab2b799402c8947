import fontkit, { type Font } from "@pdf-lib/fontkit";
import bidiFactory from "bidi-js";
import dejaVu from "dejavu-fonts-ttf/ttf/DejaVuSans.ttf" with { type: "bytes" };
import type { Color, PDFDocument, PDFFont, PDFPage } from "pdf-lib";

const ARABIC_LETTER = "\u0628";

/** Its shaper in fontkit needs a library that fontkit does not bring. */
const UNSHAPEABLE = /[\u2d30-\u2d7f]/;

interface FontInternals {
  _layoutEngine: { engine: { shaper: { prototype: object } } };
}

/** fontkit's shapers inherit by assigning `__proto__`, which Deno ignores, so Arabic would throw. */
function mendShapers(font: Font): void {
  try {
    font.layout(ARABIC_LETTER);
  } catch {
    const { shaper } = (font as unknown as FontInternals)._layoutEngine.engine;
    Object.setPrototypeOf(shaper, Object.getPrototypeOf(shaper.prototype).constructor);
  }
}

// Its types take the default export for the whole module.
const bidi = (bidiFactory as unknown as typeof bidiFactory.default)();
/** fontkit draws these scripts from the right by itself, even their digits. */
const REVERSED_BY_FONT = /((?:\p{M}*[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Nko}])+)/u;
/** Scripts whose letters need no joining or reordering, so a plain font shows them rightly. */
const SIMPLE_SCRIPT = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Common}]/u;

/** What fontkit's types leave out. */
interface ScalablePath {
  scale(x: number, y: number): { toSVG(): string };
}

interface Pen {
  x: number;
  y: number;
  size: number;
  color: Color;
}

/** Text in any script: DejaVu where it has the letter, else Unifont's outline, else the code. */
export class Lettering {
  /** What could not be shown as it should be, to tell the caller. */
  readonly shortfalls = new Set<string>();
  readonly #covered: Set<number>;
  #spare: Font | null = null;

  private constructor(private readonly font: PDFFont) {
    this.#covered = new Set(font.getCharacterSet());
  }

  static async embedIn(pdf: PDFDocument): Promise<Lettering> {
    mendShapers(fontkit.create(dejaVu));
    pdf.registerFontkit(fontkit);
    const features = { liga: false };
    return new Lettering(await pdf.embedFont(dejaVu, { subset: true, features }));
  }

  #has(letter: string): boolean {
    return this.#covered.has(letter.codePointAt(0)!) && !UNSHAPEABLE.test(letter[0]);
  }

  /** The text as it can be drawn. Every text passes here first. */
  async prepare(text: string): Promise<string> {
    const letters = [...text.normalize().replace(/\p{Cc}+/gu, " ").replace(/\p{Cf}/gu, "")];
    if (letters.every((letter) => this.#has(letter))) return letters.join("");
    const spare = this.#spare ??= fontkit.create((await import("./spare_font.ts")).spareFont);
    return letters.map((letter) => {
      if (this.#has(letter)) return letter;
      const code = letter.codePointAt(0)!;
      if (!spare.hasGlyphForCodePoint(code)) {
        this.shortfalls.add("Characters that no font here has are shown as [U+...].");
        return `[U+${code.toString(16).toUpperCase()}]`;
      }
      if (!SIMPLE_SCRIPT.test(letter)) {
        this.shortfalls.add("Some letters are shown singly, without the joining of their script.");
      }
      return letter;
    }).join("");
  }

  /** Stretches of one font, and of one direction in it. */
  #runs(line: string): string[] {
    return line.split(REVERSED_BY_FONT).filter(Boolean)
      .flatMap((run) => [...run].every((letter) => this.#has(letter)) ? run : [...run]);
  }

  #runWidth(run: string, size: number): number {
    if (this.#has(run)) return this.font.widthOfTextAtSize(run, size);
    const { advanceWidth } = this.#spare!.glyphForCodePoint(run.codePointAt(0)!);
    return advanceWidth * size / this.#spare!.unitsPerEm;
  }

  width(line: string, size: number): number {
    return this.#runs(line).reduce((sum, run) => sum + this.#runWidth(run, size), 0);
  }

  /** Breaks between words, and within a word that is longer than a line. */
  wrap(text: string, size: number, maxWidth: number): string[] {
    const pieces = text.split(/(?<= )/).flatMap((word) =>
      this.width(word, size) > maxWidth ? [...word] : word
    );
    const lines = [""];
    let used = 0;
    for (const piece of pieces) {
      const width = this.width(piece, size);
      if (used + width > maxWidth) {
        lines.push("");
        used = 0;
      }
      lines[lines.length - 1] += piece;
      used += width;
    }
    return lines.map((line) => line.trimEnd());
  }

  /** `whole` is the text that the line is part of, which sets its direction. */
  draw(page: PDFPage, line: string, pen: Pen, whole = line): void {
    const { y, size, color } = pen;
    let { x } = pen;
    const direction = bidi.getEmbeddingLevels(whole).paragraphs[0]?.level ? "rtl" : "ltr";
    const fromLeft = bidi.getReorderedString(line, bidi.getEmbeddingLevels(line, direction));
    for (const seen of this.#runs(fromLeft)) {
      const run = REVERSED_BY_FONT.test(seen) ? [...seen].reverse().join("") : seen;
      if (this.#has(run)) page.drawText(run, { x, y, size, color, font: this.font });
      else {
        // As outlines, because pdf-lib cannot embed a part of this font.
        const { path } = this.#spare!.glyphForCodePoint(run.codePointAt(0)!);
        const upright = (path as unknown as ScalablePath).scale(1, -1);
        page.drawSvgPath(upright.toSVG(), { x, y, color, scale: size / this.#spare!.unitsPerEm });
      }
      x += this.#runWidth(run, size);
    }
  }
}
