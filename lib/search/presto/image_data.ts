import { createHash } from "node:crypto";
import { cpus } from "node:os";
import { join } from "path";
import { ifFound, listPlainFiles, removeTree } from "../../files.ts";
import type { Run } from "../../runs/run.ts";
import type { Batch, Task } from "../../sandbox/batch.ts";
import { cacheDir } from "../../sandbox/probe.ts";
import type { FourierPass } from "../plan_types.ts";
import script from "./python/image_data.py" with { type: "text" };

const WISDOM = "fftw_wisdom.txt";
const BINARY_CATALOGUE = "pulsars.cat";
const TEXT_CATALOGUE = "psr_catalog.txt";

/** accelsearch's correlation lengths: they grow with the kernels, and a jerk search has short ones. */
function transformsFor(passes: FourierPass[]): string[] {
  const reach = Math.max(0, ...passes.map((pass) => pass.zmax + pass.wmax));
  const lengths = [
    ...passes.some((pass) => pass.wmax > 0) ? [256, 512, 1024] : [],
    2048,
    ...reach > 250 ? [4096] : [],
    ...reach > 650 ? [10240] : [],
  ];
  return lengths.flatMap((length) => [`cif${length}`, `cib${length}`, `cob${length}`]);
}

/**
 * A stand-in for $PRESTO/lib, made once per image and CPU: the image's catalogues, and FFTW wisdom,
 * without which accelsearch spends about 0.4 s of every call on planning.
 */
export class ImageData {
  private constructor(
    private readonly run: Run,
    private readonly folder: string,
    private readonly transforms: string[],
  ) {}

  static async open(run: Run, passes: FourierPass[]): Promise<ImageData> {
    const { imageId } = (await run.services.sandbox.ready()).engine;
    const transforms = transformsFor(passes);
    const key = createHash("sha256").update([imageId, cpus()[0]?.model, transforms, script].join());
    const home = imageId === null
      ? await run.files.stagingPath("image-data")
      : join(cacheDir(run.services.settings), `image-data-${key.digest("hex").slice(0, 24)}`);
    return new ImageData(run, join(home, "lib"), transforms);
  }

  /** For a batch in the scratch folder itself; none if the data are at hand. Then call `collect`. */
  async tasks(): Promise<Task[]> {
    if (await ifFound(Deno.stat(this.folder))) return [];
    const argv = [...await this.run.python("image_data.py", script), ...this.transforms];
    return [{ name: "image-data", commands: [{ argv, log: "image-data.log" }] }];
  }

  /** The folder appears whole or not at all, since another search may be reading it. */
  async collect(): Promise<void> {
    const draft = `${this.folder}.${this.run.id}.tmp`;
    await Deno.mkdir(draft, { recursive: true });
    for (const name of [WISDOM, BINARY_CATALOGUE, TEXT_CATALOGUE]) {
      const path = await this.run.files.findProduct(name);
      if (path) await Deno.rename(path, join(draft, name));
    }
    try {
      await Deno.rename(draft, this.folder);
    } catch (error) {
      await removeTree(draft);
      if (!await ifFound(Deno.stat(this.folder))) throw error;
    }
  }

  /** Makes the data in a sandbox of their own, unless they are at hand. */
  async #names(): Promise<string[]> {
    const tasks = await this.tasks();
    if (tasks.length > 0) {
      await this.run.exec(...tasks[0].commands);
      await this.collect();
    }
    return await listPlainFiles(this.folder);
  }

  /** What makes accelsearch read the wisdom. Version 5 then needs the catalogue beside it. */
  async wisdom(): Promise<{ links: Batch["links"]; env: Record<string, string> }> {
    const names = await this.#names();
    const isWhole = names.includes(WISDOM) && names.includes(BINARY_CATALOGUE);
    return isWhole ? { links: { lib: this.folder }, env: { PRESTO: "." } } : { links: {}, env: {} };
  }

  async cataloguePath(): Promise<string | null> {
    const isThere = (await this.#names()).includes(TEXT_CATALOGUE);
    return isThere ? join(this.folder, TEXT_CATALOGUE) : null;
  }
}
