import { join } from "path";
import { CodedError } from "../errors.ts";
import { readJson, removeTree, writeAtomically } from "../files.ts";

const FORMAT_VERSION = 1;

/** What a search has finished, by step. Only the server writes here, and each step atomically. */
export interface Checkpoints {
  load<T>(step: string): Promise<T | undefined>;
  save(step: string, value: unknown): Promise<void>;
}

export const NO_CHECKPOINTS: Checkpoints = {
  load: () => Promise.resolve(undefined),
  save: () => Promise.resolve(),
};

export class CheckpointFolder implements Checkpoints {
  readonly #folder: string;

  constructor(runDir: string) {
    this.#folder = join(runDir, "checkpoint");
  }

  async load<T>(step: string): Promise<T | undefined> {
    const stored = await readJson(join(this.#folder, `${step}.json`)) as {
      version: number;
      value: T;
    } | undefined;
    if (stored === undefined || stored.version === FORMAT_VERSION) return stored?.value;
    const problem = `the checkpoint has format ${stored.version}, of a newer presto-mcp`;
    throw new CodedError("CANNOT_RESUME", problem, "Resume it with that version, or search anew.");
  }

  async save(step: string, value: unknown): Promise<void> {
    await Deno.mkdir(this.#folder, { recursive: true });
    await writeAtomically(
      join(this.#folder, `${step}.json`),
      JSON.stringify({ version: FORMAT_VERSION, value }),
    );
  }

  remove(): Promise<void> {
    return removeTree(this.#folder);
  }
}

/** Does a step unless an earlier attempt has. */
export async function once<T>(
  checkpoints: Checkpoints,
  step: string,
  work: () => Promise<T>,
): Promise<T> {
  const done = await checkpoints.load<T>(step);
  if (done !== undefined) return done;
  const value = await work();
  await checkpoints.save(step, value);
  return value;
}
