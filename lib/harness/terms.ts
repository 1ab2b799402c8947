// What all parts of the harness speak in: verdicts, refusals, ids and times.
import { z } from "zod";
import { CodedError, quote } from "../errors.ts";
import { listEntries } from "../files.ts";
import { sha256 } from "../hashing.ts";

/** From best to worst. */
export const VERDICTS = ["passed", "unverified", "blocked", "failed", "interrupted"] as const;
export type Verdict = typeof VERDICTS[number];

export const CHECK_STATUSES = [
  "passed",
  "unverified",
  "blocked",
  "failed",
  "not_applicable",
] as const;

export const checkSchema = z.object({
  name: z.string().min(1),
  status: z.enum(CHECK_STATUSES),
  detail: z.unknown().optional(),
});
export type Check = z.infer<typeof checkSchema>;

const EXIT_CODES = { passed: 0, unverified: 2, blocked: 2, failed: 1, interrupted: 130 };

/** Nothing to judge by is no proof. */
export function worst(statuses: string[]): Verdict {
  const judged = statuses.filter((status) => status !== "not_applicable");
  const isUnknown = (status: string): boolean => !VERDICTS.some((known) => known === status);
  const ranked = judged.map((status) => isUnknown(status) ? "unverified" : status);
  return VERDICTS.findLast((verdict) => ranked.includes(verdict)) ?? "unverified";
}

export function exitCodeOf(verdict: Verdict): number {
  return EXIT_CODES[verdict];
}

/** Something could not be tried, which says nothing about whether it works. */
export function blocked(problem: string, remedy: string): CodedError {
  return new CodedError("BLOCKED", problem, remedy);
}

/** A folder that is absent counts as empty. */
export async function requireEmptyFolder(folder: string): Promise<void> {
  if (!(await listEntries(folder)).length) return;
  throw blocked(`${folder} is not empty`, "Name a new or empty folder: nothing is overwritten.");
}

/** `YYYYMMDD-HHMMSS-<10 hex>` in local time. */
export function newId(): string {
  const now = new Date();
  const local = new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
  const stamp = local.slice(0, 19).replace(/[-:]/g, "").replace("T", "-");
  return `${stamp}-${crypto.getRandomValues(new Uint8Array(5)).toHex()}`;
}

export const NAME_PATTERN = /^[A-Za-z0-9][A-Za-z0-9_.-]*$/;

/** Ids become file names. */
export function requireId(id: string): string {
  if (NAME_PATTERN.test(id)) return id;
  throw blocked(`${quote(id)} is not an id`, "Copy one from the list.");
}

export function digestOf(value: unknown): string {
  return sha256(JSON.stringify(value));
}

export function timestamp(): string {
  return new Date().toISOString();
}
