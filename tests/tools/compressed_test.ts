import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { formatInf } from "../../lib/formats/presto/inf.ts";
import { formatSinglepulse, readSinglepulse } from "../../lib/formats/pulses/singlepulse.ts";
import { readText } from "../../lib/formats/text.ts";
import { makeHome } from "../support/home.ts";
import { SERIES_INF } from "../support/series.ts";
import { startPrestoServer, startServer } from "../support/server.ts";
import { NEEDS_PRESTO, onPath, test, testWith } from "../support/tiers.ts";

const EVENTS = [8, 11, 20, 11, 8].map((sigma, at) => (
  { dm: 96 + 2 * at, sigma, timeS: 1, sample: 1000, widthSamples: 4 }
));
const TEXT = formatSinglepulse(EVENTS);

test("gzipped events give what plain ones give, in every tool", async () => {
  await using server = await startServer();
  const { home } = server;
  const inf_file = await home.write("a.inf", formatInf(SERIES_INF));
  const [plain, packed] = [
    await home.write("a.singlepulse", TEXT),
    await home.write("a.singlepulse.gz", gzipSync(TEXT)),
  ];
  async function answers(file) {
    const { format, fields: { size_bytes: _, ...fields } } = await server.call("inspect_file", {
      file,
    });
    const grouped = await server.run("rrattrap", { singlepulse_files: [file], inf_file });
    const view = await server.connection.callRaw("presto_view", { file });
    return [format, fields, grouped.result.top_groups, view.content.map(({ type }) => type)];
  }
  const expected = await answers(plain);
  assert.deepEqual([expected[1].max_snr, expected[2].length], [20, 1]);
  assert.ok(expected[3].includes("image"));
  assert.deepEqual(await answers(packed), expected);

  // The .inf beside the file is found: its other start time is noticed.
  const later = await home.write("b.inf", formatInf({ ...SERIES_INF, epochMjd: "60101.0" }));
  const mixed = await server.run("rrattrap", { singlepulse_files: [packed], inf_file: later });
  assert.match(mixed.warnings.join(), /differ in start time/);

  const none = await home.write("none.singlepulse.gz", gzipSync(""));
  assert.equal((await server.call("inspect_file", { file: none })).fields.pulse_count, 0);
  const archive = await home.write(
    "a_singlepulse.tgz",
    gzipSync(`a.singlepulse${"\0".repeat(499)}`),
  );
  assert.match(await server.refusal("inspect_file", { file: archive }), /Unpack it first/);
  const raw = await home.write("a.fil.gz", gzipSync("\x0c\0\0\0HEADER_START"));
  assert.match(await server.refusal("search", { input_file: raw, engine: "builtin" }), /Unpack it/);
});

test("gzip files are read whole when joined, and refused when cut or too large", async () => {
  await using home = await makeHome();
  const pathOf = async (bytes) => home.path("data", await home.write("a.singlepulse.gz", bytes));
  const packed = gzipSync(TEXT);
  const joined = await readSinglepulse(await pathOf(Buffer.concat([packed, packed])));
  assert.deepEqual(joined.events, [...EVENTS, ...EVENTS]);
  for (const lost of [1, 8, 20]) {
    await assert.rejects(
      readSinglepulse(await pathOf(packed.subarray(0, -lost))),
      /cut or damaged/,
    );
  }
  await assert.rejects(
    readText(await pathOf(gzipSync("1\n".repeat(1e5))), 1000),
    /unpacks to more/,
  );
});

testWith(
  { ...NEEDS_PRESTO, "Ghostscript": await onPath("gs") },
  "a gzipped plot is shown",
  async () => {
    await using server = await startPrestoServer();
    const page = "%!PS\n100 100 moveto 400 500 lineto stroke showpage\n";
    const file = await server.home.write("a.ps.gz", gzipSync(page));
    const { content } = await server.connection.callRaw("presto_view", { file });
    assert.ok(content.some(({ type }) => type === "image"), JSON.stringify(content));
  },
);
