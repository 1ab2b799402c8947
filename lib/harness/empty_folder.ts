import { ifFound } from "../files.ts";
import { blocked } from "./status.ts";

/** A folder that is absent counts as empty. */
export async function requireEmptyFolder(folder: string): Promise<void> {
  if (!(await ifFound(Array.fromAsync(Deno.readDir(folder))))?.length) return;
  throw blocked(`${folder} is not empty`, "Name a new or empty folder: nothing is overwritten.");
}
