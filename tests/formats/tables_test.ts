import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readAccel } from "../../lib/formats/presto/accel.ts";
import { parseBirds } from "../../lib/formats/presto/birds.ts";
import { findFileKind } from "../../lib/formats/file_kind.ts";
import { readInf } from "../../lib/formats/presto/inf.ts";
import { parsePar } from "../../lib/formats/timing/par.ts";
import {
  joinObservations,
  readObservation,
  readRawHeader,
} from "../../lib/formats/raw/raw_data.ts";
import { encodeSigprocHeader } from "../../lib/formats/raw/sigproc_header.ts";
import { sigprocFields } from "../../lib/formats/raw/sigproc_writer.ts";
import { decodeText } from "../../lib/formats/text.ts";
import { readChannelList } from "../../lib/formats/presto/weights.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { writeSamples } from "../fuzz/samples.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";
import { epochOf } from "../../lib/observation/epoch.ts";

async function withSamples() {
  const home = await makeHome();
  const samples = await writeSamples(home);
  const place = async (name, content) => home.path("data", await home.write(name, content));
  const edit = (name, from, to) =>
    place(name, new TextDecoder().decode(samples.get(name)).replace(from, to));
  return { ...home, samples, place, edit };
}

test("a spreadsheet's lost value is no comment", () => {
  for (const lost of ["#N/A", "#DIV/0!", "#REF!"]) {
    assert.throws(() => parseBirds("a.birds", `50 1\n${lost}\t0.1`), /on line 2/);
  }
  assert.equal(parseBirds("a.birds", "#NAME width\n50 1 #N/Axis").bands.length, 1);
});

test("line ends stay single throughout a long file", () => {
  const decoded = decodeText(new TextEncoder().encode("1\r\n".repeat(100_000)));
  assert.ok(decoded === "1\n".repeat(100_000));
});

test("an ephemeris warns of a key with two values, and refuses 75 minutes", () => {
  const { lines } = parsePar("a.par", "F0 10\nF 1.0D1\nDM 5\nDM 6\nJUMP -f a 1\nJUMP -g b 2");
  assert.deepEqual([...lines.warnings], ['"a.par" gives DM as "5" and "6": the first is used.']);
  assert.throws(() => parsePar("a.par", "F0 10\nRAJ 12:75:00\nDECJ 1:00"), /"12:75:00" for RAJ/);
});

test("a typographic minus keeps a declination's minutes and sign", async () => {
  await using files = await withSamples();
  const path = await files.edit("series.inf", /(?<=Declination.*= +)\S+/, "\u221200:30:00");
  assert.equal((await readInf(path)).position.decDeg, -0.5);
});

test("an ACCEL table is refused with a row removed, or beside another search's .cand", async () => {
  await using files = await withSamples();
  const [table, cand] = ["", ".cand"].map((suffix) =>
    files.path("data", `series_ACCEL_0${suffix}`)
  );
  const records = new Float64Array(files.samples.get("series_ACCEL_0.cand").slice().buffer);
  await Deno.writeFile(cand, new Uint8Array(records.with(0, 500).buffer));
  await assert.rejects(readAccel(table, cand), /its .cand file differ in candidate 1/);
  await files.edit("series_ACCEL_0", /^1 .*\n/m, "");
  await assert.rejects(readAccel(table), /candidate 2 in the place of 1/);
});

test("tables of bare numbers are told apart by their names", async () => {
  await using files = await withSamples();
  const kinds = {
    "a.weights": ["1 1\n2 0\n", "weights"],
    "a.prof": ["0.5\n1.5\n", "profile"],
    "a.zapchans": ["", "channels"],
    "a.ignorechan": ["5\n", "channels"],
    "a.txt": ["60 0.1\n", "birds"],
  };
  for (const [name, [text, kind]] of Object.entries(kinds)) {
    assert.equal(await findFileKind(await files.place(name, text), name), kind);
  }
  const path = await files.place("a.ignorechan", "7,2:4\n3 0\n");
  assert.deepEqual(await readChannelList(path), [0, 2, 3, 4, 7]);
});

test("parts of one observation join across 0 h of right ascension", async () => {
  await using home = await makeHome();
  const parts = [];
  for (const [at, raDeg] of [359.999, 0.001].entries()) {
    const grid = { numSamples: 864, sampleTimeS: 1e-3, start: epochOf(60_000 + at * 1e-5) };
    const name = await home.simulate(`${at}.fil`, { ...grid, position: { raDeg, decDeg: 10 } });
    parts.push(await readObservation(home.path("data", name)));
  }
  assert.equal(joinObservations(parts).numSamples, 1728);
});

test("a spliced band is refused, and data that are barycentred already say so", async () => {
  await using files = await withSamples();
  const fits = Buffer.from(files.samples.get("a.fits"));
  const mhzAt = fits.indexOf(Buffer.from(Float64Array.of(1500).buffer).swap64());
  fits.writeDoubleBE(1501, mhzAt);
  assert.equal((await readObservation(await files.place("a.fits", fits))).channelWidthMhz, 32);
  fits.writeDoubleBE(1520, mhzAt);
  await assert.rejects(readObservation(await files.place("a.fits", fits)), /not evenly spaced/);

  const header = encodeSigprocHeader(sigprocFields(DEFAULT_SIMULATION).set("barycentric", 1));
  const { frame } = await readRawHeader(await files.place("a.fil", header));
  assert.equal(frame, "barycentric");
});
