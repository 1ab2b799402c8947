import type { Font } from "@pdf-lib/fontkit";

const ARABIC_LETTER = "\u0628";

/** Its shaper in fontkit needs a library that fontkit does not bring. */
export const UNSHAPEABLE = /[\u2d30-\u2d7f]/;

interface FontInternals {
  _layoutEngine: { engine: { shaper: { prototype: object } } };
}

/** fontkit's shapers inherit by assigning `__proto__`, which Deno ignores, so Arabic would throw. */
export function mendShapers(font: Font): void {
  try {
    font.layout(ARABIC_LETTER);
  } catch {
    const { shaper } = (font as unknown as FontInternals)._layoutEngine.engine;
    Object.setPrototypeOf(shaper, Object.getPrototypeOf(shaper.prototype).constructor);
  }
}
