import { type Picture, toPng } from "./picture.ts";

export const INK = "#1b1f24";
export const MUTED = "#59636e";
export const PALE_BLUE = "#a9cfe8";
/** From Okabe and Ito's palette, which colour-blind readers can tell apart. */
export const BLUE = "#0072b2";
export const GREEN = "#009e73";
export const RED = "#d55e00";
export const ORANGE = "#e69f00";

export type Attributes = Record<string, string | number | undefined>;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** One element of a picture, by SVG's names. Attribute values are ours, never a user's. */
export interface Shape {
  name: "path" | "circle" | "rect" | "text" | "image";
  attributes: Attributes;
  words?: string;
  picture?: Picture;
}

/** A whole picture, from the back to the front. */
export interface Drawing {
  width: number;
  height: number;
  shapes: Shape[];
}

function element(name: string, attributes: Attributes, content = ""): string {
  const pairs = Object.entries(attributes).filter(([, value]) => value !== undefined)
    .map(([key, value]) => ` ${key}="${typeof value === "number" ? +value.toFixed(2) : value}"`);
  return `<${name}${pairs.join("")}>${content}</${name}>`;
}

export function toSvg({ width, height, shapes }: Drawing): string {
  const elements = shapes.map(({ name, attributes, words = "", picture }) => {
    const href = picture && `data:image/png;base64,${toPng(picture).toBase64()}`;
    const text = words.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);
    return element(name, { ...attributes, "xlink:href": href }, text);
  });
  return element("svg", {
    xmlns: "http://www.w3.org/2000/svg",
    "xmlns:xlink": "http://www.w3.org/1999/xlink",
    ...{ width, height, viewBox: `0 0 ${width} ${height}` },
    "font-family": "DejaVu Sans, Verdana, sans-serif",
    style: "background:#fff;image-rendering:pixelated",
  }, elements.join(""));
}

export interface TextStyle {
  size?: number;
  colour?: string;
  anchor?: "start" | "middle" | "end";
  isUpright?: boolean;
  /** Longer text loses its middle, since names differ at both ends. */
  maxWidth?: number;
}

/** About as DejaVu Sans sets it. */
function widthEm(letter: string): number {
  if (/[ fijlrt.,:;()-]/.test(letter)) return 0.36;
  return /[a-ln-vx-z\d_]/.test(letter) ? 0.63 : /[mwMW%]/.test(letter) ? 0.98 : 0.75;
}

function fitted(letters: string[], roomEm: number): string {
  const wholeEm = letters.reduce((sum, letter) => sum + widthEm(letter), 0);
  if (wholeEm <= roomEm) return letters.join("");
  const half = (from: string[]): string[] => {
    let usedEm = 0;
    return from.filter((letter) => (usedEm += widthEm(letter)) <= (roomEm - 1) / 2);
  };
  return [...half(letters), "…", ...half(letters.toReversed()).reverse()].join("");
}

export function text(x: number, y: number, content = "", style: TextStyle = {}): Shape {
  const { size = 15, colour = INK, anchor, isUpright, maxWidth = 1200 } = style;
  const letters = [...content.toWellFormed().replace(/[\p{Cc}\ufffe\uffff]/gu, " ")];
  [x, y] = [Math.round(x), Math.round(y)];
  const transform = isUpright ? `rotate(-90 ${x} ${y})` : undefined;
  const attributes = { x, y, transform, "font-size": size, fill: colour, "text-anchor": anchor };
  return { name: "text", attributes, words: fitted(letters, maxWidth / size) };
}
