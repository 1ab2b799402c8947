/** Every failure a user can meet: a stable code, what failed with its value, and the way out. */
export class CodedError extends Error {
  override readonly name: string = "CodedError";
  readonly steps: readonly string[];

  /** `problem` needs no full stop; each remedy is a whole sentence. */
  constructor(
    readonly code: string,
    readonly problem: string,
    remedy: string | readonly string[],
    options?: ErrorOptions,
  ) {
    const steps = typeof remedy === "string" ? [remedy] : remedy;
    super(`${code}: ${problem}${/[.?!]$/.test(problem) ? "" : "."} ${joinSteps(steps)}`, options);
    this.steps = steps;
  }

  get hint(): string {
    return joinSteps(this.steps);
  }
}

function joinSteps(steps: readonly string[]): string {
  return steps.length === 1 ? steps[0] : steps.map((step, i) => `${i + 1}. ${step}`).join(" ");
}

export function invalidArgument(problem: string, remedy: string): CodedError {
  return new CodedError("INVALID_ARGUMENT", problem, remedy);
}

export function diskFull(detail: string): CodedError {
  return new CodedError("DISK_FULL", `the disk is full (${detail})`, [
    "Free space, for example with `presto-mcp runs prune`.",
    "Or point PRESTO_RUNS_DIR at a larger disk.",
  ]);
}

export const DISK_FULL_PATTERN = /No space left on device|quota exceeded|not enough space/i;

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Gives a code to what the operating system threw; anything else is a defect of ours. */
export function toCodedError(error: unknown): CodedError {
  if (error instanceof CodedError) return error;
  const message = messageOf(error);
  const options = { cause: error };
  if (DISK_FULL_PATTERN.test(message)) return diskFull(message);
  if (error instanceof Deno.errors.PermissionDenied || error instanceof Deno.errors.NotCapable) {
    const remedy = "Check that the server's user may use that file or folder.";
    return new CodedError("PERMISSION_DENIED", message, remedy, options);
  }
  if (/Too many open files/i.test(message)) {
    const remedy = "Make fewer calls at once, or start the server with a higher `ulimit -n`.";
    return new CodedError("TOO_MANY_OPEN_FILES", message, remedy, options);
  }
  if (error instanceof Deno.errors.NotFound) {
    const remedy = "Check that nothing moves or deletes files while they are in use.";
    return new CodedError("FILE_NOT_FOUND", message, remedy, options);
  }
  const remedy = "This is a defect in presto-mcp: report it with the server's log.";
  return new CodedError("INTERNAL_ERROR", message, remedy, options);
}

/** Quotes a user's value for a message, cut so that a huge one cannot flood the result. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value) ?? String(value);
  return text.length > 200 ? `${text.slice(0, 200)}…` : text;
}

/** The first few of a list for a message, and how many more there are. */
export function listSome(items: (string | number)[], most = 3): string {
  const more = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + more;
}

/** The texts whose condition holds. */
export function whichApply(table: [applies: boolean, text: string][]): string[] {
  return table.filter(([applies]) => applies).map(([, text]) => text);
}
