import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writePfd } from "../../lib/formats/folds/pfd.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { writeBurstSpd } from "../../lib/formats/pulses/spd_cut.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { simulatedFold } from "../support/folds.ts";
import { viewOf } from "../support/pictures.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const BURST = { timeS: 1, dm: 100, snr: 20, widthS: 0.004 };
const join = (...arrays) => Buffer.concat(arrays.map((array) => new Uint8Array(array.buffer)));
// Four channels from 1400 MHz and two intervals: channel 2 always masked, channel 0 once.
const MASK = join(
  Float64Array.of(10, 4, 60000, 1, 1400, 2),
  Int32Array.of(4, 2, 1000, 1, 2, 0, 2, 1, 0, 2, 2),
);
const STATS = join(
  Int32Array.of(4, 2, 1000, 0, 0),
  new Float32Array(16).fill(5),
  Float32Array.of(1, 1, 9, 1, 1, 1, 9, 1),
);
const TEXTS = {
  "a.par": "PSR J1\nF0 10.0\nDM 5\n",
  "a.birds": "# mains\n50 0.1 2 0 0\n",
  "a.singlepulse": "# DM Sigma Time (s) Sample Downfact\n 10.00 7.50 1.000000 1000 2\n",
  "a.tim": "FORMAT 1\nC a comment\na.pfd 1400.0 60000.25 1.5 gbt\n",
  "a.events": "52586.1\n52586.2\n",
};

test("inspect_file and view, with no PRESTO", async (t) => {
  await using server = await startServer();
  const { home } = server;
  const inspect = async (file) => (await server.call("inspect_file", { file })).fields;
  await home.simulate("a.fil", { numSamples: 8192, signals: [BURST] });
  await writePfd(home.path("data/a.pfd"), simulatedFold());
  await writeBurstSpd(
    home.path("data/a.spd"),
    await readObservation(home.path("data/a.fil")),
    BURST,
  );
  await home.write("a.mask", MASK);
  await home.write("a.stats", STATS);
  await home.write("a.png", (await viewOf(server, { file: "a.mask" })).png);

  await t.step("channels are given in MHz as well as by index", async () => {
    const mask = await inspect("a.mask");
    assert.deepEqual([mask.masked_channels, mask.masked_channels_mhz, mask.pct_masked], [[2], [
      1404,
    ], 37.5]);
    assert.deepEqual(mask.partly_masked_channels, [{ channel: 0, mhz: 1400, pct_masked: 50 }]);
    assert.deepEqual((await inspect("a.stats")).noisiest_channels[0], {
      channel: 2,
      mhz: 1404,
      std: 9,
    });
  });

  await t.step("the content decides the format, and a cut file is refused by name", async () => {
    for (const name of ["a.pfd", "a.spd", "a.mask", "a.stats"]) {
      const bytes = await Deno.readFile(home.path("data", name));
      const { format } = await server.call("inspect_file", { file: name });
      const disguised = await server.call("inspect_file", {
        file: await home.write("b.dat", bytes),
      });
      assert.equal(disguised.format, format);
      for (const length of [0, 7, bytes.length >> 1, bytes.length - 3]) {
        const file = await home.write(`cut-${name}`, bytes.subarray(0, length));
        assert.match(await server.refusal("inspect_file", { file }), /^BAD_FILE: "cut-a\./);
      }
    }
  });

  await t.step("random bytes are refused whatever they are called", async () => {
    const random = new Random(4);
    const bytes = new Uint8Array(4099).map(() => 1e4 * random.gaussian());
    for (
      const suffix of "fil pfd spd mask stats cand dat fft inf par png singlepulse x".split(" ")
    ) {
      const file = await home.write(`random.${suffix}`, bytes);
      if (suffix !== "png") {
        assert.match(await server.refusal("inspect_file", { file }), /^BAD_FILE: "random/);
      }
      assert.match(
        await server.refusal("view", { file }),
        /^(BAD_FILE|SIDE_FILE_MISSING|INVALID_ARGUMENT)/,
      );
    }
  });

  await t.step("text as editors save it gives the result of a clean file", async () => {
    for (const [name, text] of Object.entries(TEXTS)) {
      const { size_bytes: _, ...clean } = await inspect(await home.write(name, text));
      const windows = `\ufeff${text.replaceAll("\n", " \r\n").replaceAll(" ", "\t")}`;
      for (const saved of [Buffer.from(windows), Buffer.from(windows, "utf16le")]) {
        assert.partialDeepStrictEqual(await inspect(await home.write("saved.txt", saved)), clean);
      }
    }
    assert.equal((await inspect("a.tim")).num_toas, 1);
    assert.equal((await inspect(await home.write("none.singlepulse", ""))).pulse_count, 0);
  });

  await t.step("each kind of file is drawn", async () => {
    const views = [
      [{ file: "a.pfd" }, /^Fold: .*DM 40/],
      [{ file: "a.spd" }, /S\/N peaks at DM (9[6-9]|10[0-4])/],
      [{ file: "a.stats" }, /mask and bandpass: 38%/],
      [{ file: "a.png" }, /1200 by 840/],
      [{ file: "a.fil", dm: 100 }, /^Synthetic data.*peaks at (1\.00|0\.99)/],
    ];
    for (const [args, pattern] of views) assert.match((await viewOf(server, args)).text, pattern);
  });

  await t.step("a search and its candidate are drawn, also once the evidence is gone", async () => {
    const { run_id, result, hostPath } = await server.run("search", {
      ...{ input_file: "a.fil", engine: "builtin" },
      ...{ mode: "single_pulse", dm_high: 200 },
    });
    const { candidate_id } = result.candidates[0];
    assert.match((await viewOf(server, { run_id })).text, /^Synthetic data.*1 pulse candidate;/);
    assert.match((await viewOf(server, { run_id, candidate_id })).text, /Burst: .*rated strong/s);
    const stored = JSON.parse(await Deno.readTextFile(hostPath("candidates.json")));
    await Deno.remove(hostPath(stored.candidates[0].evidence_file));
    assert.match(
      (await viewOf(server, { run_id, candidate_id })).text,
      /cannot be shown: there is no file/,
    );
    stored.candidates[0].evidence_file = null;
    await Deno.writeTextFile(hostPath("candidates.json"), JSON.stringify(stored));
    assert.match(
      (await viewOf(server, { run_id, candidate_id })).text,
      /Burst: .*S\/N (1[7-9]|2).*peaks at DM (99|100)/,
    );
    assert.match(
      await server.refusal("view", { run_id, candidate_id: "x" }),
      /^CANDIDATE_NOT_FOUND/,
    );
  });

  await t.step("what cannot be drawn is refused with a way out", async () => {
    assert.match(await server.refusal("view", {}), /neither file nor run_id/);
    assert.match(await server.refusal("view", { file: "a.birds" }), /presto_inspect_file/);
    assert.match(await server.refusal("view", { file: "a.par" }), /no orbit/);
    assert.match(await server.refusal("view", { file: "a.fil", start_s: 9 }), /end at 2\.097/);
    const file = await home.write("a.ps", "%!PS\nshowpage\n");
    assert.match(await server.refusal("view", { file }), /needs no Ghostscript/);
  });
});
