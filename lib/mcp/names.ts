import type { Settings } from "../config/settings.ts";

export type NameStyle = Settings["toolNames"];

export function listedName(name: string, style: NameStyle): string {
  return `presto${style === "dotted" ? "." : "_"}${name}`;
}

/** Both spellings are always callable. */
export function parseName(called: string): { name: string; isDotted: boolean } | null {
  const match = /^presto([._])(.+)$/.exec(called);
  return match && { name: match[2], isDotted: match[1] === "." };
}

/** Our texts say presto_readfile; this gives them the spelling that the client sees listed. */
export function respell(text: string, toolNames: ReadonlySet<string>, style: NameStyle): string {
  if (style === "portable") return text;
  return text.replace(
    /(?<![\w/"])presto_(\w+)/g,
    (whole, name: string) => toolNames.has(name) ? listedName(name, style) : whole,
  );
}
