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

/** The fields of a result in which we name tools. All others are data, and stay as they are. */
const ADVICE =
  /^(hint|warnings|errors?|notes|summary|message|remediation|next_suggested_tools|next_step)$/;

export function respellAdvice<T>(result: T, respellText: (text: string) => string): T {
  const respelt = (part: unknown): unknown => typeof part === "string" ? respellText(part) : part;
  return JSON.parse(JSON.stringify(result), (key, value) => {
    if (!ADVICE.test(key)) return value;
    return Array.isArray(value) ? value.map(respelt) : respelt(value);
  });
}
