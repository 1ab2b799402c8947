import { z } from "zod";
import { CodedError } from "../errors.ts";

export const capabilitiesSchema = z.object({
  python: z.string(),
  checkedAt: z.string(),
  version: z.string().nullable(),
  programs: z.array(z.string()),
  modules: z.array(z.string()),
  flags: z.record(z.string(), z.array(z.string())),
});

/** What the PRESTO at hand can do, as python/probe.py found it. */
export type Capabilities = z.infer<typeof capabilitiesSchema>;

/** What a tool asks of the PRESTO at hand. */
export interface Needs {
  programs?: string[];
  modules?: string[];
  /** Program to flags; python/probe.py lists the programs whose flags are known. */
  flags?: Record<string, string[]>;
}

export interface NeedCheck {
  kind: "binary" | "python_module" | "flag";
  subject: string;
  isMet: boolean;
}

export function checkNeeds(found: Capabilities, needs: Needs): NeedCheck[] {
  const checks = (kind: NeedCheck["kind"], wanted: string[] = [], had: string[] = [], of = "") =>
    wanted.map((name) => ({ kind, subject: `${of} ${name}`.trim(), isMet: had.includes(name) }));
  return [
    ...checks("binary", needs.programs, found.programs),
    ...checks("python_module", needs.modules, found.modules),
    ...Object.entries(needs.flags ?? {}).flatMap(([program, flags]) =>
      checks("flag", flags, found.flags[program], program)
    ),
  ];
}

export const MISSING_NEED_REMEDY =
  "Set PRESTO_IMAGE to an image with a whole PRESTO 5.3.1 or newer (with bwrap or host, put one on PATH).";

export function requireNeeds(found: Capabilities, needs: Needs): void {
  const missing = checkNeeds(found, needs).filter((check) => !check.isMet);
  if (missing.length === 0) return;
  const problem = `the PRESTO at hand lacks ${missing.map((check) => check.subject).join(", ")}`;
  throw new CodedError("PRESTO_PROGRAM_MISSING", problem, MISSING_NEED_REMEDY);
}
