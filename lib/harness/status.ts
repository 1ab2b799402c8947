import { z } from "zod";
import { CodedError } from "../errors.ts";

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
