import { z } from "zod";
import { join } from "path";
import { CodedError } from "../errors.ts";
import { ifFound, readJson, removeTree, writeAtomically } from "../files.ts";
import { Run } from "../runs/run.ts";

/** Raise it when a stage's method changes: what an older release left is then done again. */
const FORMAT_VERSION = 3;

const storedSchema = z.object({ version: z.int(), value: z.unknown() });

/** What a search has finished, by step. Only the server writes here, and each step atomically. */
export interface Checkpoints {
  /** Undefined if the step must be done: also where its checkpoint is damaged. */
  load<T>(step: string, schema: z.ZodType<T>): Promise<T | undefined>;
  save(step: string, value: unknown): Promise<void>;
}

export const NO_CHECKPOINTS: Checkpoints = {
  load: () => Promise.resolve(undefined),
  save: () => Promise.resolve(),
};

export class CheckpointFolder implements Checkpoints {
  readonly #folder: string;

  constructor(private readonly run: Run) {
    this.#folder = join(run.files.runDir, "checkpoint");
  }

  async load<T>(step: string, schema: z.ZodType<T>): Promise<T | undefined> {
    const path = join(this.#folder, `${step}.json`);
    if (!await ifFound(Deno.lstat(path))) return undefined;
    const { version = FORMAT_VERSION, value } =
      storedSchema.safeParse(await readJson(path).catch(() => null)).data ?? {};
    if (version > FORMAT_VERSION) {
      const problem = `the checkpoint has format ${version}, of a newer presto-mcp`;
      throw new CodedError(
        "CANNOT_RESUME",
        problem,
        "Resume it with that version, or search anew.",
      );
    }
    const done = version === FORMAT_VERSION ? (await schema.safeParseAsync(value)).data : undefined;
    const cause = version === FORMAT_VERSION ? "damaged" : "from an older release";
    if (done === undefined) this.run.warn(`Steps whose checkpoints were ${cause} were done again.`);
    return done;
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
  schema: z.ZodType<T>,
  work: () => Promise<T>,
): Promise<T> {
  const done = await checkpoints.load(step, schema);
  if (done !== undefined) return done;
  const value = await work();
  await checkpoints.save(step, value);
  return value;
}
