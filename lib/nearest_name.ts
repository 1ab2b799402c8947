import { closest } from "fastest-levenshtein";

/** The known name that a mistyped one most likely stands for. */
export function nearestName(name: string, known: string[]): string {
  return closest(name.slice(0, 100), known);
}
