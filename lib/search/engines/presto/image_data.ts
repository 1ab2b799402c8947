import { createHash } from "node:crypto";
import { cpus } from "node:os";
import { join } from "path";
import { ifFound, listPlainFiles, removeTree } from "../../../files.ts";
import type { Run } from "../../../runs/run.ts";
import type { Batch } from "../../../sandbox/batch.ts";
import { cacheDir } from "../../../sandbox/probe.ts";
import type { EngineJob } from "../engine.ts";
import { segmentShape, seriesShape } from "./layout.ts";
import type { FourierPass } from "../../methods/fourier/settings.ts";
import script from "./python/image_data.py" with { type: "text" };

const WISDOM = "fftw_wisdom.txt";
const BINARY_CATALOGUE = "pulsars.cat";

// PRESTO times plans for complex transforms up to this length, and guesses for longer ones.
const LONGEST_TIMED_TRANSFORM = 16384;
const SINGLE_PULSE_TRANSFORM = 4096;

/** accelsearch's correlation lengths: they grow with the kernels, and a jerk search has short ones. */
function correlationLengths(passes: FourierPass[]): number[] {
  const reach = Math.max(0, ...passes.map((pass) => pass.zmax + pass.wmax));
  return [
    ...passes.some((pass) => pass.wmax > 0) ? [256, 512, 1024] : [],
    2048,
    ...reach > 250 ? [4096] : [],
    ...reach > 650 ? [10240] : [],
  ];
}

/** As fftwf-wisdom names them: complex, in or out of place, forward or backward. */
function transformsFor({ source, plan }: EngineJob): string[] {
  const passes = plan.methods.fourier?.passes ?? [];
  const correlations = correlationLengths(passes);
  const spectra = plan.batches.map((batch) =>
    seriesShape(source.observation, plan, batch.downsample)
  )
    .flatMap((series) =>
      passes.map((pass) => segmentShape(series, pass.numSegments).numSamples / 2)
    )
    .filter((length) => length <= LONGEST_TIMED_TRANSFORM);
  const inPlace = new Set([...correlations, SINGLE_PULSE_TRANSFORM, ...spectra]);
  return [
    ...[...inPlace].flatMap((length) => [`cif${length}`, `cib${length}`]),
    ...correlations.map((length) => `cob${length}`),
  ];
}

/**
 * A stand-in for $PRESTO/lib, made once per image and CPU: the image's catalogue, and FFTW wisdom,
 * without which accelsearch spends about 0.4 s of every call on planning.
 */
export class ImageData {
  private constructor(
    private readonly run: Run,
    private readonly folder: string,
    private readonly transforms: string[],
  ) {}

  static async open(job: EngineJob): Promise<ImageData> {
    const { run } = job;
    const { imageId } = (await run.services.sandbox.ready()).engine;
    const transforms = transformsFor(job);
    const key = createHash("sha256").update([imageId, cpus()[0]?.model, transforms, script].join());
    const home = imageId === null
      ? await run.files.stagingPath("image-data")
      : join(cacheDir(run.services.settings), `image-data-${key.digest("hex").slice(0, 24)}`);
    return new ImageData(run, join(home, "lib"), transforms);
  }

  /** The folder appears whole or not at all, since another search may be reading it. */
  async #collect(): Promise<void> {
    const draft = `${this.folder}.${this.run.id}.tmp`;
    await Deno.mkdir(draft, { recursive: true });
    for (const name of [WISDOM, BINARY_CATALOGUE]) {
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
    if (!await ifFound(Deno.stat(this.folder))) {
      const argv = [...await this.run.python("image_data.py", script), ...this.transforms];
      await this.run.exec({ argv, log: "image-data.log" });
      await this.#collect();
    }
    return await listPlainFiles(this.folder);
  }

  /** What makes PRESTO read the wisdom. Version 5 then needs the catalogue beside it. */
  async wisdom(): Promise<{ links: Batch["links"]; env: Record<string, string> }> {
    const names = await this.#names();
    const isWhole = names.includes(WISDOM) && names.includes(BINARY_CATALOGUE);
    return isWhole ? { links: { lib: this.folder }, env: { PRESTO: "." } } : { links: {}, env: {} };
  }
}
