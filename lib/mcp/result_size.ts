/** Clients cut or refuse larger results, and a model reads little of them. */
export const MAX_RESULT_BYTES = 20_000;
const ROOM_FOR_NOTES_BYTES = 1_000;

type Container = Record<string, unknown>;

interface Cuttable {
  path: string;
  length: number;
  bytes: number;
  cutTo(length: number): void;
}

function sizeBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value, null, 2)).length;
}

/** Lists, maps with many keys, and long texts: the parts that can be shortened. */
function* findCuttable(owner: Container, prefix: string): Generator<Cuttable> {
  for (const [key, value] of Object.entries(owner)) {
    const path = prefix + key;
    if (Array.isArray(value) || (typeof value === "string" && value.length > 2000)) {
      const cutTo = (length: number): void => void (owner[key] = value.slice(0, length));
      if (value.length > 0) yield { path, length: value.length, bytes: sizeBytes(value), cutTo };
    } else if (typeof value === "object" && value !== null) {
      const entries = Object.entries(value);
      const cutTo = (length: number): void =>
        void (owner[key] = Object.fromEntries(entries.slice(0, length)));
      const isMap = entries.length > 64 || key === "artifact_sha256";
      if (!isMap) yield* findCuttable(value as Container, `${path}.`);
      else if (entries.length) {
        yield { path, length: entries.length, bytes: sizeBytes(value), cutTo };
      }
    }
  }
}

/** Shortens the largest lists until the result fits, and says so in its `warnings`. */
export function fitResult(
  whole: Container & { warnings: string[] },
  restHint: string,
): Container & { warnings: string[] } {
  if (sizeBytes(whole) <= MAX_RESULT_BYTES) return whole;
  const result = structuredClone(whole);
  const cuts = new Map<string, { kept: number; total: number }>();
  while (sizeBytes(result) > MAX_RESULT_BYTES - ROOM_FOR_NOTES_BYTES) {
    const [largest] = [...findCuttable(result, "")].sort((a, b) => b.bytes - a.bytes);
    if (!largest) break;
    const kept = Math.floor(largest.length * Math.min(0.85, MAX_RESULT_BYTES / largest.bytes));
    largest.cutTo(kept);
    cuts.set(largest.path, { kept, total: cuts.get(largest.path)?.total ?? largest.length });
  }
  const said = [...cuts].map(([path, { kept, total }]) => `${path} to ${kept} of ${total}`);
  result.warnings.push(`Cut to fit: ${said.join(", ")}. ${restHint}`);
  return result;
}
