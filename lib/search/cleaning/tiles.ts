import { openSeriesSamples } from "../../formats/presto/series.ts";
import { unpacker } from "../../formats/raw/decoding.ts";
import { joinObservations, readObservation } from "../../formats/raw/raw_data.ts";
import type { Spectra } from "../../formats/recording.ts";
import { hasBand, type Observation } from "../../observation/observation.ts";
import { mendSpectra } from "../../signal/interference/spectra.ts";
import { Workspace } from "../../signal/kernels.ts";

/** Few enough to stay in the cache, and enough to repay a read. */
const TILE_VALUES = 2 ** 18;

/** The data to clean: `numSamples` of the observation's files, from `firstSample` on. */
export interface RawStretch extends Observation {
  firstSample: number;
}

/** Opens the files of an observation again, as a Worker must. */
export async function openSpectra({ files, format }: Observation): Promise<Spectra> {
  if (format === "PRESTO time series") return await openSeriesSamples(files[0]);
  return await joinObservations(await Promise.all(files.map(readObservation))).open();
}

/** Reads spectra, a tile at a time, to where the kernels can reach them. */
export class TileReader implements Disposable {
  readonly tileSamples: number;
  /** Values that were vast, or not numbers. */
  numMended = 0;
  readonly #space = new Workspace();
  readonly #values: Float32Array;
  readonly #bytes: Uint8Array;
  readonly #unpack: ReturnType<typeof unpacker>;

  private constructor(private readonly source: RawStretch, private readonly spectra: Spectra) {
    this.tileSamples = Math.max(8, Math.floor(TILE_VALUES / source.numChannels));
    this.#values = this.#space.floats(this.tileSamples * source.numChannels);
    this.#bytes = this.#space.bytes(this.#values.length);
    const bits = Math.min(8, source.bitsPerSample);
    this.#unpack = unpacker(this.#space, { bits, isSigned: false, isBigEndian: false });
  }

  static async open(source: RawStretch): Promise<TileReader> {
    return new TileReader(source, await openSpectra(source));
  }

  /** Each tile overwrites the one before. */
  async *tiles(from: number, to: number): AsyncGenerator<[first: number, values: Float32Array]> {
    for (let first = from; first < to; first += this.tileSamples) {
      const count = Math.min(this.tileSamples, to - first);
      yield [first, await this.#read(this.source.firstSample + first, count)];
    }
  }

  async #read(first: number, count: number): Promise<Float32Array> {
    const { packed } = this.spectra;
    const values = this.#values.subarray(0, count * this.source.numChannels);
    if (!packed) values.set(await this.spectra.read(first, count));
    else if (packed.bits === 32) {
      packed.readInto(first, new Uint8Array(values.buffer, values.byteOffset, values.byteLength));
    } else {
      packed.readInto(first, this.#bytes.subarray(0, values.length * packed.bits / 8));
      this.#unpack(this.#bytes, values);
      return values;
    }
    // A series is mended by its own cleaner, which knows its noise.
    if (hasBand(this.source)) this.numMended += mendSpectra(values, this.source.numChannels);
    return values;
  }

  [Symbol.dispose](): void {
    this.spectra[Symbol.dispose]();
    this.#space[Symbol.dispose]();
  }
}
