export const REDACTED = "***REDACTED***";

const MAX_CHARACTERS = 2000;
const MAX_ARGUMENT_CHARACTERS = 120;
const MAX_ITEMS = 50;
const MAX_DEPTH = 6;
const TAIL_LINES = 20;
/** Read past a cut, so that a secret lying across it is still recognised. */
const OVERLAP_CHARACTERS = 500;

const SECRET_WORD = "secret|token|passw(?:or)?d|credential|authorization|" +
  "(?:api|access|private|session)[_-]?key";
const SECRET_KEY = new RegExp(SECRET_WORD, "i");
const SECRET_TEXTS = [
  /(\bBearer\s+)[^\s"',]+/gi,
  /(\bAuthorization:\s*Basic\s+)[^\s"',]+/gi,
  /()\bsk-[\w-]{16,}/g,
  /()\bghp_[A-Za-z0-9]{20,}/g,
  /(:\/\/[^\s:/@]{1,200}:)[^\s/@]{1,200}(?=@)/g,
  new RegExp(`((?:${SECRET_WORD})\\w{0,40}(?:=|"\\s?:\\s?))(?:"[^"]*"|[^\\s"',&]+)`, "gi"),
];

/** Masks secrets and bounds sizes, for all that is logged. */
export class Redactor {
  readonly #known: string[];

  /** `knownSecrets` are masked wherever they stand, whatever they look like. */
  constructor(knownSecrets: string[] = []) {
    this.#known = knownSecrets.filter((secret) => secret !== "");
  }

  text(text: string, maxCharacters: number = MAX_CHARACTERS): string {
    let clean = text.slice(0, maxCharacters + OVERLAP_CHARACTERS);
    const wasCut = clean.length < text.length;
    for (const secret of this.#known) clean = clean.replaceAll(secret, REDACTED);
    for (const pattern of SECRET_TEXTS) clean = clean.replace(pattern, `$1${REDACTED}`);
    return wasCut || clean.length > maxCharacters ? `${clean.slice(0, maxCharacters)}…` : clean;
  }

  value(value: unknown, depth = 0): unknown {
    if (typeof value === "string") return this.text(value);
    if (typeof value === "bigint") return String(value);
    if (typeof value !== "object" || value === null) return value ?? null;
    if (depth >= MAX_DEPTH) return "…";
    if (Array.isArray(value)) {
      const kept = value.slice(0, MAX_ITEMS).map((item) => this.value(item, depth + 1));
      return value.length > MAX_ITEMS ? [...kept, `… ${value.length - MAX_ITEMS} more`] : kept;
    }
    return Object.fromEntries(
      Object.entries(value).slice(0, MAX_ITEMS).map(([key, item]) => [
        this.text(key, MAX_ARGUMENT_CHARACTERS),
        SECRET_KEY.test(key) ? REDACTED : this.value(item, depth + 1),
      ]),
    );
  }

  /** The value after a flag such as `--token` is a secret too. */
  argv(argv: string[]): string[] {
    const isSecretFlag = (word = ""): boolean => /^-[^=]*$/.test(word) && SECRET_KEY.test(word);
    return argv.slice(0, MAX_ITEMS).map((word, at) =>
      isSecretFlag(argv[at - 1]) ? REDACTED : this.text(word, MAX_ARGUMENT_CHARACTERS)
    );
  }

  /** The first and last lines of a program's output. */
  tail(output: string): string {
    const lines = output.trimEnd().split(/[\r\n]+/);
    const gap = `… ${lines.length - 2 * TAIL_LINES} lines left out`;
    const kept = lines.length > 2 * TAIL_LINES
      ? [...lines.slice(0, TAIL_LINES), gap, ...lines.slice(-TAIL_LINES)]
      : lines;
    return kept.map((line) => this.text(line, 300)).join("\n");
  }
}
