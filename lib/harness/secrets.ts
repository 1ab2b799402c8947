import { Buffer } from "node:buffer";
import { childEnvironment } from "../config/child_environment.ts";
import { writeAtomically } from "../files.ts";
import type { Config } from "./config/schema.ts";
import { CHECK_STATUSES, VERDICTS } from "./terms.ts";

const CREDENTIAL_NAME = /JWT|AUTH|PASSWORD|TOKEN/;
const STATUS_WORDS: string[] = [...VERDICTS, ...CHECK_STATUSES, "running"];
const MASK = "[masked]";
// Masking a shorter value would garble the evidence and give the value away by its context.
const MIN_LENGTH = 4;

/** The values that must reach no evidence file and no output. */
export class Secrets {
  readonly #spellings = new Set<string>();

  /** Everything that the configuration takes by reference, and the runtimes' own credentials. */
  static namedIn({ services, auth, cases }: Config): Secrets {
    const secrets = new Secrets();
    const execs = [
      ...Object.values(services).flatMap((service) => [service, service.ready, service.prepare]),
      ...Object.values(cases).flatMap((testCase) => [testCase, testCase.cleanup]),
      ...Object.values(auth),
    ];
    const references = [
      ...execs.map((exec) => exec?.env_refs ?? {}),
      ...Object.values(auth).map(({ credentials }) => credentials),
    ];
    for (const name of references.flatMap(Object.values)) secrets.add(Deno.env.get(name) ?? "");
    for (const [name, value] of Object.entries(childEnvironment("docker", Deno.env.toObject()))) {
      if (CREDENTIAL_NAME.test(name)) secrets.add(value);
    }
    return secrets;
  }

  add(value: string): void {
    const json = JSON.stringify(value).slice(1, -1);
    const asciiJson = json.replace(
      /[\u0080-\uffff]/g,
      (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`,
    );
    const url = encodeURIComponent(value.toWellFormed());
    if (value.length < MIN_LENGTH) return;
    // Logs are masked line by line, so each line of a key file counts by itself.
    for (const spelling of [value, json, asciiJson, url, ...value.split(/\r?\n/)]) {
      if (spelling.length >= MIN_LENGTH) this.#spellings.add(spelling);
    }
  }

  #longestFirst(): string[] {
    return [...this.#spellings].sort((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    return this.#longestFirst().reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  }

  /** Masks the strings of a JSON value, keys included, and keeps its structure. */
  maskValue<T>(value: T): T {
    return JSON.parse(JSON.stringify(value), (key, part) => {
      // A password such as "pass" must not change a verdict.
      if (key === "status" && STATUS_WORDS.includes(part)) return part;
      if (typeof part === "string") return this.mask(part);
      if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
      return Object.fromEntries(Object.entries(part).map(([key, at]) => [this.mask(key), at]));
    });
  }

  /** Works on bytes, so that a binary file without a secret is left exactly as it is. */
  async maskFile(path: string): Promise<void> {
    if (this.#spellings.size === 0) return;
    let bytes = Buffer.from(await Deno.readFile(path));
    const held = this.#longestFirst().filter((secret) => bytes.includes(secret));
    for (const secret of held) {
      const masked = bytes.toString("latin1")
        .replaceAll(Buffer.from(secret).toString("latin1"), MASK);
      bytes = Buffer.from(masked, "latin1");
    }
    if (held.length > 0) await writeAtomically(path, bytes);
  }
}
