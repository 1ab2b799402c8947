import { quote } from "../../errors.ts";
import { readHead } from "../../files.ts";
import { countedText, joinBytes } from "../binary_reader.ts";
import { badFile, decodeText } from "../text.ts";

export const MAX_SIGPROC_HEADER_BYTES = 4 * 2 ** 20;
const USUAL_HEADER_BYTES = 2 ** 14;
const MAX_STRING_BYTES = 4096;

type Kind = "string" | "double" | "int" | "long" | "byte" | "marker";

function keysOf(kind: Kind, names: string): [string, Kind][] {
  return names.split(" ").map((name) => [name, kind]);
}

const KEYS_PRESTO_READS = new Map([
  ...keysOf("string", "rawdatafile source_name"),
  ...keysOf("double", "az_start za_start src_raj src_dej tstart tsamp fch1 foff refdm"),
  ...keysOf("int", "nchans telescope_id machine_id data_type nbits nifs nbeams ibeam nsamples"),
  ...keysOf("int", "barycentric pulsarcentric"),
  ...keysOf("byte", "signed"),
]);
const KEYS = new Map([
  ...KEYS_PRESTO_READS,
  ...keysOf("double", "period fchannel"),
  ...keysOf("int", "nbins"),
  ...keysOf("long", "npuls"),
  ...keysOf("marker", "FREQUENCY_START FREQUENCY_END"),
]);
const VALUE_BYTES = { marker: 0, byte: 1, int: 4, double: 8, long: 8 };

export interface SigprocHeader {
  numbers: Map<string, number>;
  strings: Map<string, string>;
  /** The `fchannel` table of a spliced file. */
  channelsMhz: number[];
  /** Keys at which PRESTO stops with "unknown parameter". */
  foreignKeys: string[];
  lengthBytes: number;
}

export function isSigproc(head: Uint8Array): boolean {
  return new TextDecoder().decode(head.subarray(0, 16)) === "\x0c\0\0\0HEADER_START";
}

function parseSigprocHeader(path: string, bytes: Uint8Array): SigprocHeader {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const cut = (): Error => badFile(path, "is cut or damaged inside its SIGPROC header");
  function stringAt(at: number): { text: string; end: number } | null {
    const length = at + 4 <= bytes.length ? view.getInt32(at, true) : -1;
    const end = at + 4 + length;
    if (length < 0 || length > MAX_STRING_BYTES || end > bytes.length) return null;
    return { text: decodeText(bytes.subarray(at + 4, end)).replaceAll("\0", ""), end };
  }
  const isKeyAt = (at: number): boolean => /^[A-Za-z]\w{1,79}$/.test(stringAt(at)?.text ?? "");
  /** Values carry no type, so that of an unknown key is the one after which a key follows. */
  function guessKind(key: string, at: number): Kind {
    const text = stringAt(at);
    if (text?.text && isKeyAt(text.end)) return "string";
    const kind = (["int", "double", "byte"] as const).find((k) => isKeyAt(at + VALUE_BYTES[k]));
    if (kind) return kind;
    throw badFile(path, `is cut or damaged at the header key ${quote(key)}`);
  }

  const header = { numbers: new Map(), strings: new Map(), channelsMhz: [] as number[] };
  const foreignKeys = new Set<string>();
  for (let at = 16;;) {
    const key = stringAt(at);
    if (!key) throw cut();
    at = key.end;
    if (key.text === "HEADER_END") {
      return { ...header, foreignKeys: [...foreignKeys], lengthBytes: at };
    }
    if (!KEYS_PRESTO_READS.has(key.text)) foreignKeys.add(key.text);
    const kind = KEYS.get(key.text) ?? guessKind(key.text, at);
    if (kind === "string") {
      const value = stringAt(at);
      if (!value) throw cut();
      header.strings.set(key.text, value.text);
      at = value.end;
      continue;
    }
    if (at + VALUE_BYTES[kind] > bytes.length) throw cut();
    if (key.text === "fchannel") header.channelsMhz.push(view.getFloat64(at, true));
    else if (kind === "double") header.numbers.set(key.text, view.getFloat64(at, true));
    else if (kind === "int") header.numbers.set(key.text, view.getInt32(at, true));
    else if (kind === "byte") header.numbers.set(key.text, view.getInt8(at));
    at += VALUE_BYTES[kind];
  }
}

/** Only a table of channels makes a header long, so most files need one short read. */
export async function readSigprocHeader(path: string): Promise<SigprocHeader> {
  const head = await readHead(path, USUAL_HEADER_BYTES);
  try {
    return parseSigprocHeader(path, head);
  } catch (error) {
    if (head.length < USUAL_HEADER_BYTES) throw error;
    return parseSigprocHeader(path, await readHead(path, MAX_SIGPROC_HEADER_BYTES));
  }
}

/** A number under a key that no reader knows is written as a double. */
export function encodeSigprocHeader(
  fields: Iterable<[string, string | number | null]>,
): Uint8Array {
  const pieces = [...fields].flatMap(([key, value]) => {
    if (value === null) return countedText(key);
    if (typeof value === "string") return [key, value].flatMap(countedText);
    const kind = KEYS.get(key);
    const Type = kind === "int" ? Int32Array : kind === "byte" ? Int8Array : Float64Array;
    return [...countedText(key), Type.of(value)];
  });
  return new Uint8Array(
    joinBytes([...countedText("HEADER_START"), ...pieces, ...countedText("HEADER_END")]),
  );
}
