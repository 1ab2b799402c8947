import { CodedError, quote } from "../errors.ts";
import { identityOf, ifFound, wasSettledAt } from "../files.ts";
import { sha256OfFile } from "../hashing.ts";
import type { Manifest } from "./manifest.ts";

type Input = Manifest["input_files"][number];

function hasSameTime(input: Input, info: Deno.FileInfo | null): boolean {
  return info?.size === input.size_bytes && (info.mtime?.getTime() ?? 0) === input.modified_ms;
}

/** Nothing has been done to the file since the run recorded it. */
export async function isUntouched(input: Input): Promise<boolean> {
  const info = await ifFound(Deno.stat(input.path));
  return info !== null && hasSameTime(input, info) &&
    (input.identity === null || input.identity === identityOf(info));
}

/** A file that was only touched or copied anew is the same input. */
export async function isSameInput(input: Input): Promise<boolean> {
  if (await isUntouched(input)) return true;
  const { path, size_bytes, sha256 } = input;
  if (sha256 === null || (await ifFound(Deno.stat(path)))?.size !== size_bytes) return false;
  return await sha256OfFile(path) === sha256;
}

/** Stricter while a run reads it: a file written again may have been read half written. */
async function hasStayed(input: Input, startMs: number): Promise<boolean> {
  const info = await ifFound(Deno.stat(input.path));
  if (!info || !hasSameTime(input, info)) return false;
  if (wasSettledAt(info, startMs) || input.sha256 === null) return await isSameInput(input);
  return await sha256OfFile(input.path) === input.sha256;
}

export async function requireUnchanged({ input_files, started_at }: Manifest): Promise<void> {
  for (const input of input_files) {
    if (await hasStayed(input, Date.parse(started_at))) continue;
    throw new CodedError(
      "INPUT_CHANGED",
      `${quote(input.given)} was changed or deleted during the run`,
      "Wait until the file is wholly recorded or copied, and call again.",
    );
  }
}
