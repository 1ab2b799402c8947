import { readAt } from "../../files.ts";

const PROBE_COUNT = 16;
const PROBE_VALUES = 1024;

/** Samples of a .dat, or the interleaved real and imaginary parts of an .fft. */
export async function readFloats(
  path: string,
  first: number,
  count: number,
): Promise<Float32Array> {
  using file = await Deno.open(path);
  const bytes = await readAt(file, 4 * first, 4 * count);
  return new Float32Array(bytes.buffer, 0, Math.floor(bytes.length / 4));
}

/** Why a series or spectrum holds no real data, judged from pieces all along it; null if it does. */
export async function findSeriesFault(path: string): Promise<string | null> {
  const total = Math.floor((await Deno.stat(path)).size / 4);
  const stride = Math.max(PROBE_VALUES, Math.ceil(total / PROBE_COUNT));
  const starts = Array.from({ length: Math.ceil(total / stride) }, (_, at) => at * stride);
  const probes = await Promise.all(starts.map((first) => readFloats(path, first, PROBE_VALUES)));
  const always = (holds: (value: number) => boolean): boolean =>
    probes.every((values) => values.every(holds));
  if (!always(Number.isFinite)) return "holds values that are not numbers";
  return always((value) => value === probes[0][0]) ? "holds one constant value" : null;
}
