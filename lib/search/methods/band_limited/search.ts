import type { Hits, Series } from "../method.ts";
import { searchPulses } from "../single_pulse/search.ts";

export function searchQuarters(
  series: Series,
  { edges, ...limits }: { thresholdSigma: number; maxWidthS: number; edges: number[] },
): Hits {
  const parts = series.samples, length = parts.length / (edges.length - 1);
  const samples = new Float32Array(length);
  const found = edges.slice(2).map((bottom, index) => {
    for (let at = 0, from = index * length; at < length; at++, from++) {
      samples[at] = parts[from] + parts[from + length];
    }
    const { pulses = [], crowded = [] } = searchPulses({ ...series, samples }, limits);
    const part: [number, number] = [edges[index], bottom];
    return { crowded, pulses: pulses.map((hit) => ({ ...hit, method: "band_limited", part })) };
  });
  return {
    pulses: found.flatMap(({ pulses }) => pulses),
    crowded: [...new Set(found.flatMap(({ crowded }) => crowded))],
  };
}
