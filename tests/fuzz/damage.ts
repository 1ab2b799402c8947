import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { unzipSync, zipSync } from "fflate";

const ODD_INTEGERS = [0, 1, -1, 2, 3, 255, 2 ** 18 + 1, 2 ** 24, 2 ** 31 - 1, -(2 ** 31)];
const ODD_REALS = [0, -1, NaN, Infinity, -Infinity, 5e-324, 1e-300, 1e-30, 1e30, 1e308];
const ODD_WORDS = [...ODD_INTEGERS, ...ODD_REALS, 0.5, "", "1e999", "9".repeat(400), "1,5", "*"];
const NUMBER = /(?<![A-Za-z_\d.])-?\d+(\.\d*)?([eEdD][+-]?\d+)?/g;

const asText = (bytes) => Buffer.from(bytes).toString("latin1");
const asBytes = (text) => Buffer.from(text, "latin1");

/** A fixed-width card must keep its width, or all that follows is lost to the first check. */
function replaceNumber(bytes, index, word) {
  const text = asText(bytes);
  const numbers = [...text.matchAll(NUMBER)];
  if (numbers.length === 0) return bytes;
  const { index: start, 0: old } = numbers[index % numbers.length];
  const end = start + old.length;
  const room = / {2,}$/.exec(text.slice(Math.max(0, start - 20), start))?.[0].length ?? 1;
  const from = Math.max(start - room + 1, Math.min(start, end - word.length));
  return asBytes(text.slice(0, from) + word.padStart(end - from) + text.slice(end));
}

function overwrite(bytes, at, piece) {
  const copy = Uint8Array.from(bytes);
  copy.set(piece.subarray(0, Math.max(0, bytes.length - at)), Math.min(at, bytes.length));
  return copy;
}

/** Each takes the bytes, a place and a choice. */
const EDITS = {
  cut: (bytes, at) => bytes.subarray(0, at),
  drop: (bytes, at, n) => Buffer.concat([bytes.subarray(0, at), bytes.subarray(at + n % 90)]),
  repeat: (bytes, at, n) => Buffer.concat([bytes.subarray(0, at + n % 90), bytes.subarray(at)]),
  byte: (bytes, at, n) => overwrite(bytes, at, Uint8Array.of(n)),
  integer: (bytes, at, n) => overwrite(bytes, at, packed(Int32Array, ODD_INTEGERS, n)),
  float: (bytes, at, n) => overwrite(bytes, at, packed(Float32Array, ODD_REALS, n)),
  double: (bytes, at, n) => overwrite(bytes, at, packed(Float64Array, ODD_REALS, n)),
  number: (bytes, at, n) => replaceNumber(bytes, at, String(ODD_WORDS[n % ODD_WORDS.length])),
};

const packed = (Type, values, n) => new Uint8Array(Type.of(values[n % values.length]).buffer);

function applyEdits(bytes, edits) {
  return edits.reduce(
    (edited, [kind, place, n]) => EDITS[kind](edited, place % (edited.length + 1), n),
    bytes,
  );
}

const evenly = (max) => fc.noBias(fc.nat(max));
/** Headers come first, so most damage does too. */
const place = fc.oneof(evenly(100).map((at) => 4 * at), evenly(400), evenly(2 ** 20));
const edit = fc.tuple(
  fc.constantFrom(...Object.keys(EDITS), "number", "number"),
  place,
  evenly(255),
);

/** What may befall a file, as data that a failure can print. */
export const damage = fc.oneof(
  { weight: 12, arbitrary: fc.record({ edits: fc.array(edit, { minLength: 1, maxLength: 3 }) }) },
  { weight: 1, arbitrary: fc.record({ noise: fc.uint8Array({ maxLength: 600, size: "max" }) }) },
);

/** A long run of one thing, on which a careless pattern takes quadratic time. */
export const flooding = fc.record({
  flood: fc.constantFrom("\n", " ", "\r", "7", "(", "(~", "#", "=", "a", " \n", "1 ", "-", "."),
  at: fc.oneof(fc.constant(0), evenly(2 ** 12)),
});

export function damaged(bytes, { edits, noise, flood, at }) {
  if (flood) {
    const place = at % (bytes.length + 1);
    const run = asBytes(flood.repeat(2 ** 18));
    return Buffer.concat([bytes.subarray(0, place), run, bytes.subarray(place)]);
  }
  if (noise) return noise;
  const [[, place, n]] = edits;
  if (asText(bytes.subarray(0, 2)) !== "PK" || n % 4 === 0) return applyEdits(bytes, edits);
  // Damage to an archive's own bytes seldom gets past the unpacking.
  const members = unzipSync(bytes);
  const name = Object.keys(members)[(place + n) % Object.keys(members).length];
  return zipSync({ ...members, [name]: applyEdits(members[name], edits) }, { level: 0 });
}
