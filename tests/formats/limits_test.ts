// The rows of docs/reference/limits.md that are not sizes of whole files; tests/faults has those.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readEventTimes, readTim } from "../../lib/formats/timing/arrival_times.ts";
import { parseBirds } from "../../lib/formats/presto/birds.ts";
import { parseProfile } from "../../lib/formats/folds/profile.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { encodeSigprocHeader, readSigprocHeader } from "../../lib/formats/raw/sigproc_header.ts";
import { readText } from "../../lib/formats/text.ts";
import { requireFewEvents } from "../../lib/presto/pulse_events.ts";
import { showImage } from "../../lib/report/plots/image_file.ts";
import { writeSamples } from "../fuzz/samples.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

const PAGE = await Deno.readTextFile(new URL("../../docs/reference/limits.md", import.meta.url));
const RECORD_BYTES = 2880;

function stated(row) {
  const line = PAGE.split("\n").find((line) => line.startsWith(`| ${row}`));
  return Number(/[\d,]+/.exec(line.split("|")[2])[0].replaceAll(",", ""));
}

/** `read` takes a count of something. */
async function assertLimit(row, read, refusal) {
  await read(stated(row));
  await assert.rejects(async () => await read(stated(row) + 1), refusal);
}

test("lists are read up to their stated lengths, and refused past them", async () => {
  await assertLimit("Bands", (count) => parseBirds("a", `1 0.1 ${count - 1}\n2 1`), /over 200000/);
  await assertLimit("Bins", (count) => parseProfile("a", `1${"\n0".repeat(count - 1)}`), /8192/);
  await using home = await makeHome();
  const withLines = async (count) =>
    await readText(home.path("data", await home.write("a", "\n".repeat(count))));
  await assertLimit("Lines of", withLines, /over 3000000 lines/);
  const files = (count) => [{ path: "a", count: 1 }, { path: "b", count: count - 1 }];
  await assertLimit("Single-pulse", (count) => requireFewEvents(files(count)), /over 2000000/);
});

test("headers are read up to their stated lengths, and refused past them", async () => {
  await using home = await makeHome();
  const fits = (await writeSamples(home)).get("a.fits");
  const place = async (...pieces) =>
    home.path("data", await home.write("a", Buffer.concat(pieces)));
  const withText = async (length) =>
    await readSigprocHeader(
      await place(encodeSigprocHeader([["source_name", "x".repeat(length)]])),
    );
  await assertLimit("A text in", withText, /SIGPROC header/);

  const [primary, subint] = [fits.subarray(0, RECORD_BYTES), fits.subarray(RECORD_BYTES)];
  const table = Buffer.from("END".padEnd(RECORD_BYTES));
  const withTables = async (count) =>
    await readObservation(await place(primary, ...Array(count).fill(table), subint));
  await assertLimit("Tables in", withTables, /over 62 tables/);
  async function withCards(count) {
    const cards = `${" ".repeat(80 * (count - 1))}END`;
    const padded = cards.padEnd(Math.ceil(cards.length / RECORD_BYTES) * RECORD_BYTES);
    return await readObservation(await place(primary, Buffer.from(padded), subint));
  }
  await assertLimit("FITS header", withCards, /within 7200 cards/);
});

test("pictures and lists of times are refused unread past their sizes", async () => {
  await using home = await makeHome();
  const png = Buffer.from((await writeSamples(home)).get("a.png"));
  png.writeInt32BE(5_000_001, 16);
  await assert.rejects(
    showImage(home.path("data", await home.write("a.png", png))),
    /5000001 by 8/,
  );
  const path = home.path("data", "a.tim");
  const rows = [["PNG", showImage], ["`.singlepulse`", readTim], [
    "`.singlepulse`",
    readEventTimes,
  ]];
  for (const [row, read] of rows) {
    await Deno.truncate(path, stated(row) * 2 ** 20 + 1);
    await assert.rejects(read(path), /has \d+ bytes|too large/);
  }
});
