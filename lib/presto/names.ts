import { plainName } from "../formats/gzip.ts";
import type { Workspace } from "../runs/workspace.ts";

// prepfold cuts plot names silently past about 70 characters, and adds 25 of its own.
const MAX_STEM_LENGTH = 44;

export function stemOf(name: string): string {
  return plainName(name).replace(/\.[^.]*$/, "");
}

/** Names reach a shell inside PRESTO, and a leading dash would be read as a flag. */
export function safeStem(stem: string): string {
  const plain = stem.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[^\w+.-]+|^[.-]/g, "_");
  if (plain.length <= MAX_STEM_LENGTH) return plain || "data";
  // The end holds the DM.
  return `${plain.slice(0, MAX_STEM_LENGTH - 21)}_${plain.slice(-20)}`;
}

/** rednoise of 5.0.1 writes one byte past a name, which aborts it where that fills a heap block. */
export function stemForRednoise(stem: string): string {
  return stem.length % 16 === 0 ? `${stem}_` : stem;
}

/** Safe stems for several files, numbered where they would be equal. */
export function distinctStems(names: string[]): string[] {
  const stems = names.map((name) => safeStem(stemOf(name)));
  const areDistinct = new Set(stems.map((stem) => stem.toLowerCase())).size === stems.length;
  return areDistinct ? stems : stems.map((stem, index) => `${index + 1}_${stem}`);
}

/** Keeps every product that begins with `stem`, under the prefix that the caller asked for. */
export async function keepAllAs(files: Workspace, stem: string, prefix: string): Promise<string[]> {
  const kept: string[] = [];
  for (const name of await files.listProducts()) {
    if (!name.startsWith(stem)) continue;
    kept.push(await files.keep(name, { as: prefix + name.slice(stem.length), mayBeEmpty: true }));
  }
  return kept;
}

/** `{ zmax: 20 }` as `-zmax 20`. What is undefined is left out. */
export function toFlags(options: Record<string, string | number | undefined>): string[] {
  return Object.entries(options).flatMap(([name, value]) =>
    value === undefined ? [] : [`-${name}`, String(value)]
  );
}
