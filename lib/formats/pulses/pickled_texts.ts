import type { BinaryReader } from "../binary_reader.ts";

/** Bytes of argument after each pickle instruction that NumPy's own wrapping uses. */
const ARGUMENT_BYTES: Record<string, number> = {
  "\x80": 1,
  "\x95": 8,
  "\x93": 0,
  "\x94": 0,
  "\x85": 0,
  "\x86": 0,
  "\x87": 0,
  "\x88": 0,
  "\x89": 0,
  "]": 0,
  "t": 0,
  "R": 0,
  "b": 0,
  "q": 1,
  "r": 4,
  "K": 1,
  "M": 2,
  "J": 4,
};

/**
 * PRESTO's make_spd ends its list of texts with a None, so NumPy pickles the list. This picks the
 * texts out, with "" for None, and runs nothing. Any other content is refused.
 */
export function unpickleTexts(reader: BinaryReader): string[] {
  const byte = (): number => new Uint8Array(reader.take(1))[0];
  const text = (length: number): string => new TextDecoder().decode(reader.take(length));
  const remembered = new Map<number, string>();
  let texts: string[] = [];
  for (let rememberedCount = 0;;) {
    const code = String.fromCharCode(byte());
    if (code === "e") return texts;
    if (code === "(") texts = [];
    else if (code === "N") texts.push("");
    else if ("\x8cUC".includes(code)) texts.push(text(byte()));
    else if ("XT".includes(code)) texts.push(text(reader.int32()));
    else if (code === "h") texts.push(remembered.get(byte()) ?? "");
    else if (code === "q") remembered.set(byte(), texts.at(-1) ?? "");
    else if (code === "\x94") remembered.set(rememberedCount++, texts.at(-1) ?? "");
    else if (code === "c") {
      for (let lines = 0; lines < 2;) if (byte() === 10) lines++;
    } else {
      reader.require(code in ARGUMENT_BYTES, "it holds Python objects other than text");
      reader.skip(ARGUMENT_BYTES[code]);
    }
  }
}
