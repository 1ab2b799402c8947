import { z } from "zod";
import { CodedError } from "../errors.ts";

export const capabilitiesSchema = z.object({
  python: z.string(),
  checkedAt: z.string(),
  version: z.string().nullable(),
  programs: z.array(z.string()),
  modules: z.array(z.string()),
  flags: z.record(z.string(), z.array(z.string())),
  /** What was started, and not only looked for. */
  tried: z.array(z.string()),
  /** Programs and modules that are there and do not start, with the cause. */
  broken: z.record(z.string(), z.string()),
});

/** What the PRESTO at hand can do, as python/probe.py found it. */
export type Capabilities = z.infer<typeof capabilitiesSchema>;

/** What a tool asks of the PRESTO at hand. */
export interface Needs {
  /** "a or b" is met by either. */
  programs?: string[];
  modules?: string[];
  /** Program to flags; python/probe.py lists the programs whose flags are known. */
  flags?: Record<string, string[]>;
}

export interface NeedCheck {
  kind: "binary" | "python_module" | "flag";
  subject: string;
  /** Null if the need is met. */
  fault: { problem: string; remedy: string; isOfVersion: boolean } | null;
}

// A whole installation of an older version lacks these.
const NEWER_PROGRAMS = ["stacksearch.py", "fourier_fold.py"];
const WHERE = "(with bwrap or host, put one on PATH)";

function findFault(subject: string, isThere: boolean, cause?: string): NeedCheck["fault"] {
  if (cause) {
    const remedy = "Mend the installation. A local PRESTO may need LD_LIBRARY_PATH " +
      "(on macOS, DYLD_LIBRARY_PATH) or PYTHONPATH in .env.";
    return { problem: `${subject} does not start: ${cause}`, remedy, isOfVersion: false };
  }
  if (isThere) return null;
  const isOfVersion = NEWER_PROGRAMS.includes(subject);
  const wanted = isOfVersion ? "PRESTO 5.1.0" : "a whole PRESTO 5.0.1";
  const remedy = `Set PRESTO_IMAGE to an image with ${wanted} or newer ${WHERE}.`;
  const problem = `${subject} is ${isOfVersion ? "not part of this PRESTO" : "missing"}`;
  return { problem, remedy, isOfVersion };
}

export function checkNeeds(found: Capabilities, needs: Needs): NeedCheck[] {
  const checks = (kind: NeedCheck["kind"], wanted: string[] = [], had: string[] = [], of = "") =>
    wanted.map((name) => {
      const present = name.split(" or ").find((one) => had.includes(one));
      const subject = `${of} ${present ?? name}`.trim();
      return { kind, subject, fault: findFault(subject, Boolean(present), found.broken[subject]) };
    });
  return [
    ...checks("binary", needs.programs, found.programs),
    ...checks("python_module", needs.modules, found.modules),
    ...Object.entries(needs.flags ?? {}).flatMap(([program, flags]) =>
      found.broken[program] ? [] : checks("flag", flags, found.flags[program], program)
    ),
  ];
}

export function requireNeeds(found: Capabilities, needs: Needs): void {
  const faults = checkNeeds(found, needs).flatMap(({ fault }) => fault ?? []);
  if (faults.length === 0) return;
  const problem = faults.map((fault) => fault.problem).join("; ");
  throw new CodedError("PRESTO_PROGRAM_MISSING", problem, faults[0].remedy);
}
