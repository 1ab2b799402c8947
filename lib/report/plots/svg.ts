export const INK = "#1b1f24";
export const MUTED = "#59636e";
export const PALE_BLUE = "#a9cfe8";
/** From Okabe and Ito's palette, which colour-blind readers can tell apart. */
export const BLUE = "#0072b2";
export const RED = "#d55e00";
export const ORANGE = "#e69f00";

const MEAN_LETTER_WIDTH_EM = 0.58;

export type Attributes = Record<string, string | number | undefined>;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** Attribute values are ours, never a user's. */
export function element(name: string, attributes: Attributes | Box, content = ""): string {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${typeof value === "number" ? +value.toFixed(2) : value}"`);
  return `<${name}${pairs.join("")}>${content}</${name}>`;
}

export interface TextStyle {
  size?: number;
  colour?: string;
  anchor?: "start" | "middle" | "end";
  isUpright?: boolean;
  /** Longer text loses its middle, since names differ at both ends. */
  maxWidth?: number;
}

export function lettersThatFit(width: number, size: number): number {
  return Math.floor(width / size / MEAN_LETTER_WIDTH_EM);
}

export function text(x: number, y: number, content: string, style: TextStyle = {}): string {
  const { size = 15, colour = INK, anchor, isUpright, maxWidth = 1200 } = style;
  const letters = [...content.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, " ")];
  const room = lettersThatFit(maxWidth, size);
  if (letters.length > room) letters.splice(room >> 1, letters.length - room + 1, "…");
  return element("text", {
    transform: `translate(${Math.round(x)} ${Math.round(y)})${isUpright ? " rotate(-90)" : ""}`,
    "font-size": size,
    fill: colour,
    "text-anchor": anchor,
  }, letters.join("").replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`));
}
