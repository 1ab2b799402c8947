import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { existsSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { join } from "path";
import { appendSyntheticMark } from "../../lib/formats/synthetic.ts";
import { blankPicture, fromPng, toPng } from "../../lib/report/plots/picture.ts";
import { assertNear } from "../support/assertions.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { readBundle, writeRun, writeSearch } from "./support.ts";
import { epochOf } from "../../lib/observation/epoch.ts";

const fixture = (name) => Deno.readFileSync(new URL(`../fixtures/report/${name}`, import.meta.url));
const fixtures = (...names) => Object.fromEntries(names.map((name) => [name, fixture(name)]));

const EVENTS = ["sub_DM45.00.singlepulse", "sub_DM50.00.singlepulse"];
const GROUPS = `Number of rank 2 groups: 0 \nNumber of rank 6 groups: 1 \n
Group of 2 single pulses: 
\tMin DM (cm-3 pc): 295.000000
\tMax DM (cm-3 pc): 310.000000
\tCenter time (s):  7.010000
\tDuration (s):     0.020000
\tMax sigma:        9.500000
\tRank:             6.000000

# DM      Sigma     Time (s)    Sample    Downfact 
295.00    6.10      7.020000      27421       9 
300.00    9.50      7.000000      27343       6 
`;

/** As the Python server left them: inputs copied into each run, and no parents or results. */
async function writePythonChain(home) {
  const raw = { container_inputs: { input_file: "/data/one.fil" } };
  const from = (runId) => ({ inputs: { input_fft: `${runId}/artifacts/x` } });
  const mask = await writeRun(home, "rfifind", fixtures("rfi_rfifind.mask"), raw);
  const series = await writeRun(home, "prepsubband", fixtures("sub_DM50.00.inf"), raw);
  const tables = fixtures("sub_DM45.00_ACCEL_0", "sub_DM50.00_ACCEL_0");
  return [
    mask,
    series,
    await writeRun(home, "single_pulse_search", fixtures(...EVENTS), {
      inputs: { input_count: "2" },
    }),
    await writeRun(home, "rrattrap", { ...fixtures(...EVENTS), "groups.txt": GROUPS }),
    await writeRun(home, "accelsearch", tables, from(series)),
    await writeRun(
      home,
      "sifting",
      { ...tables, ...fixtures("sifted_candidates.txt") },
      from(series),
    ),
    await writeRun(home, "prepfold", fixtures("fold.pfd.bestprof"), raw),
  ];
}

test("reports on chains of single runs", async (t) => {
  await using server = await startServer();
  const { home } = server;
  const run_ids = await writePythonChain(home);
  const bundle = (args) => server.call("generate_modern_report_bundle", { run_ids, ...args });

  await t.step("each candidate is counted once, with its DM, on one scale", async () => {
    const result = await bundle({ wants_candidates: true });
    assert.deepEqual([result.status, result.report_html], ["success", null]);
    const { summary, rows, text } = await readBundle(result);
    assert.match(
      await text("candidates.csv"),
      /^run_id,input_file,candidate_id,.*,rank,native_rank,folded,.*,raw_metadata_json,notes,/,
    );
    assert.deepEqual(summary.candidate_counts, {
      ...{ total: 8, single_pulse: 2, periodic: 2, acceleration: 2 },
      ...{ folded: 1, rrat_group: 1, unknown: 0 },
    });
    const byId = Object.fromEntries(rows.map((row) => [row.candidate_id, row]));
    assert.deepEqual([byId["acc-0001"].dm, byId["acc-0001"].acceleration_or_z], ["45", "0"]);
    assert.deepEqual([byId["rrat-0001"].dm, byId["rrat-0001"].time_sec], ["300", "7"]);
    assert.equal(byId["sp-0001"].duplicate_of, "sp-0002");
    assert.equal(byId["acc-0001"].duplicate_of, "per-0002");
    assert.match(byId["acc-0002"].notes, /only 2.1 turns/);
    const sigma = /~(\S+) sigma/.exec(new TextDecoder().decode(fixture("fold.pfd.bestprof")))[1];
    assert.equal(Number(byId["fold-0001"].snr_or_sigma), Number(sigma));
    const sigmas = rows.toSorted((a, b) => a.rank - b.rank).map((row) => Number(row.snr_or_sigma));
    assert.deepEqual(sigmas, sigmas.toSorted((a, b) => b - a));
    assert.deepEqual([summary.observation.central_freq_mhz, summary.synthetic], [1406, true]);
    assert.match(summary.observation.start_time, /^2023-02-25T06/);
    assert.deepEqual([summary.rfi_summary.pct_masked, summary.total_runtime_sec], [0, 14]);
  });

  await t.step("the flags choose what is published", async () => {
    const published = async (flags) =>
      [...new Set((await bundle(flags)).artifacts.map((made) => made.artifact_kind))].join();
    assert.equal(await published({ wants_no_extra_files: true }), "manifest");
    assert.equal(await published({ wants_metadata_only: true }), "summary_json,manifest");
    assert.equal(
      await published({ wants_original_presto_outputs: true }),
      "raw_export,candidates_csv,summary_json,manifest",
    );
    assert.equal(
      await published({}),
      "visual_png,thumbnail,candidate_json,candidates_csv,summary_json,report_html,report_md,manifest",
    );
  });

  await t.step("bundles of one second get folders of their own, and are indexed", async () => {
    const results = await Promise.all([1, 2, 3].map(() => bundle({ wants_metadata_only: true })));
    assert.equal(new Set(results.map((result) => result.output_dir)).size, 3);
    assert.match(results[0].output_dir, /one__\d{8}T\d{6}Z(_\d+)?$/);
    const index = JSON.parse(await Deno.readTextFile(home.path("outputs/index.json")));
    assert.equal(index.count, 8);
    const latest = await Deno.readTextFile(home.path("outputs/latest_report.html"));
    assert.ok(existsSync(home.path("outputs", /url=([^"]+)/.exec(latest)[1])));
  });

  await t.step("a burst seen at two DMs gets one waterfall, named in the CSV", async () => {
    const input_file = await home.simulate("one.fil", { numSamples: 2 ** 15 });
    const args = { run_ids, input_file, export_pdf: true };
    const result = await server.call("generate_candidate_waterfalls", { ...args, max_dm: 100 });
    const { rows, manifest } = await readBundle(result);
    assert.deepEqual([result.status, manifest.waterfall_png], ["success", [
      "waterfalls/sp-0002.png",
    ]]);
    assert.equal(rows[1].waterfall_pdf_path, "waterfalls/sp-0002.pdf");
    assert.ok(existsSync(join(result.output_dir, "candidates/sp-0002/waterfall.png")));
    const refusal = (changes) =>
      server.refusal("generate_candidate_waterfalls", { ...args, ...changes });
    assert.match(await refusal({ candidate_id: "acc-0001" }), /no burst "acc-0001"/);
    assert.match(await refusal({ colour_map: "plaid" }), /no colour map "plaid"/);
  });

  await t.step("no waterfall is cut from another observation", async () => {
    const raw = { container_inputs: { input_file: "/data/one.fil" } };
    const events = await writeRun(home, "single_pulse_search", fixtures(EVENTS[1]), raw);
    const input_file = await home.simulate("other.fil", {
      numSamples: 2 ** 15,
      start: epochOf(59000),
    });
    const result = await server.call("generate_candidate_waterfalls", {
      run_ids: [events],
      input_file,
    });
    assert.equal(result.status, "partial");
    assert.match(result.warnings.join(), /is not the observation in which they were found/);
  });

  await t.step("nor where only the series' .inf tells which observation it was", async () => {
    const files = fixtures(EVENTS[1], "sub_DM50.00.inf");
    const run_ids = [await writeRun(home, "single_pulse_search", files)];
    const draw = (input_file) =>
      server.call("generate_candidate_waterfalls", { run_ids, input_file });
    assert.match((await draw("other.fil")).warnings.join(), /is not the observation.*MJD 60000/);
    assert.equal((await draw("one.fil")).status, "success");
  });

  await t.step("a run takes no mark, header or mask from another observation's", async () => {
    const of = (name) => ({ container_inputs: { input_file: `/data/${name}` } });
    await home.simulate("sky.fil", { numSamples: 64, sourceName: "J1234+56" });
    const events = (name, text) =>
      writeRun(home, "single_pulse_search", { "a.singlepulse": text }, of(name));
    const simulated = await events("one.fil", "50 9 1.0 100 2\n");
    const real = await events("sky.fil", "60 8 2.0 200 2\n");
    const table = await server.call("export_candidates_csv", { run_ids: [simulated, real] });
    assert.deepEqual((await readBundle(table)).rows.map((row) => row.synthetic), ["true", "false"]);

    const search = await writeSearch(home, "one.fil", []);
    const mask = home.path("runs", search, "artifacts/search_rfifind.mask");
    await Deno.writeFile(mask, fixture("rfi_rfifind.mask"));
    const lost = await events("gone.fil", "70 8 2.0 200 2\n");
    const other = await writeRun(home, "prepdata", fixtures("sub_DM50.00.inf"), of("one.fil"));
    const result = await server.call("generate_report_markdown", {
      run_ids: [search, lost, other],
    });
    assert.match(
      await (await readBundle(result)).text("report.md"),
      /## gone.fil[^]*Header:\*\* could not be read[^]*Mask:\*\* none among these runs/,
    );
  });

  await t.step("candidates that no report reads are not reported as absent", async () => {
    for (const tool of ["search_bin", "stacksearch"]) {
      const run_ids = [await writeRun(home, tool, fixtures("sub_DM50.00.inf"))];
      const { status, warnings } = await server.call("generate_summary_json", { run_ids });
      assert.equal(status, "partial");
      assert.match(warnings[0], new RegExp(`candidates of the ${tool} run .* not in this report`));
    }
  });

  await t.step("original products of one name are all exported, copies once", async () => {
    const run_ids = [];
    for (const text of ["a", "b", "a"]) run_ids.push(await writeRun(home, "x", { "a.ps": text }));
    const { manifest } = await readBundle(
      await bundle({ run_ids, wants_original_presto_outputs: true }),
    );
    assert.deepEqual(manifest.raw_presto_exports, [
      "presto_raw_exports/a.ps",
      `presto_raw_exports/${run_ids[1]}/artifacts/a.ps`,
    ]);
  });

  await t.step("damage is skipped by name, links are not followed, the rest is kept", async () => {
    const png = toPng(blankPicture(600, 1200));
    const damaged = await writeRun(home, "accelsearch", {
      "cut_ACCEL_0": fixture("sub_DM45.00_ACCEL_0").subarray(0, 600),
      "junk.singlepulse": "not numbers\n",
      "groups.txt": "no groups\n",
      "cut.png": png.subarray(0, 100),
      "empty.pfd": "",
      "tall.png": png,
      "low.singlepulse.gz": gzipSync(Buffer.from("\ufeff0.5 8.0 1.0 100 2\r\n")),
    }, { status: "FAILED", error: "exit code 1" });
    if (Deno.build.os !== "windows") {
      const outside = home.path("data", await home.write("private.singlepulse", "9 99 9 9 9\n"));
      await Deno.symlink(outside, home.path("runs", damaged, "artifacts/link.singlepulse"));
      await Deno.symlink(home.path("data"), home.path("runs", damaged, "artifacts/folder"));
    }
    const result = await server.call("generate_report_html", { workdir: `${damaged}/artifacts/` });
    assert.equal(result.status, "partial");
    const links = Deno.build.os === "windows" ? [] : ["link.singlepulse: it is a symlink"];
    const names = ["cut_ACCEL_0", "junk.singlepulse", "groups.txt", "cut.png", "empty.pfd"];
    for (const said of [...names, ...links, "exit code 1"]) {
      assert.ok(result.warnings.some((warning) => warning.includes(said)), said);
    }
    const { rows, summary, manifest } = await readBundle(result);
    assert.deepEqual(rows.map((row) => [row.dm, row.is_rfi_like]), [["0.5", "true"]]);
    assert.deepEqual([summary.failed_tools, manifest.visuals], [["accelsearch"], [
      "visuals/tall.png",
    ]]);
    const thumbnail = fromPng(await Deno.readFile(join(result.output_dir, manifest.thumbnails[0])));
    assertNear(thumbnail.height, 480, 0);
  });

  await t.step(
    "a pulse search has a picture, and a fold the DM that it was folded at",
    async () => {
      const events = { run_ids: [run_ids[2]] };
      const { manifest } = await readBundle(await server.call("generate_visual_artifacts", events));
      assert.deepEqual(manifest.visuals, ["visuals/events.png"]);
      assert.equal((await server.run("compile_candidate_report_pdf", events)).result.page_count, 1);
      const result = { dm: 50.4 };
      const fold = await writeRun(home, "prepfold", fixtures("fold.pfd.bestprof"), { result });
      const table = await server.call("export_candidates_csv", { run_ids: [fold] });
      assert.equal((await readBundle(table)).rows[0].dm, "50.4");
    },
  );

  await t.step("the padded length in rfifind's .inf is not given as the data's", async () => {
    const mask = await writeRun(home, "rfifind", { "a_rfifind.inf": fixture("sub_DM50.00.inf") });
    const result = await server.call("generate_summary_json", { run_ids: [mask] });
    const { observation } = (await readBundle(result)).summary;
    assert.deepEqual([observation.nchans, observation.duration_sec], [64, null]);
  });

  await t.step("a folder of loose products can be reported", async () => {
    await Deno.mkdir(home.path("runs/by hand/deep"), { recursive: true });
    await Deno.writeFile(home.path("runs/by hand/deep/a.singlepulse"), fixture(EVENTS[0]));
    const result = await server.call("export_candidates_csv", { workdir: "by hand" });
    assert.equal(result.candidate_count, 1);
    assert.match(result.warnings.join(), /observation is unknown/);
  });

  await t.step("a copied fold of synthetic data keeps its mark, alone", async () => {
    await Deno.mkdir(home.path("runs/copies"));
    for (const name of ["a", "b"]) {
      await Deno.writeFile(home.path(`runs/copies/${name}.bestprof`), fixture("fold.pfd.bestprof"));
    }
    await appendSyntheticMark(home.path("runs/copies/a.bestprof"));
    const result = await server.call("export_candidates_csv", { workdir: "copies" });
    const marks = (await readBundle(result)).rows.map((row) => row.synthetic);
    assert.deepEqual([result.synthetic, marks], [true, ["true", "false"]]);
  });

  await t.step("what names no runs is refused", async () => {
    const refusal = (args) => server.refusal("generate_summary_json", args);
    assert.match(await refusal({}), /Give run_ids/);
    assert.match(await refusal({ run_ids: ["../data"] }), /^BAD_RUN_ID/);
    assert.match(await refusal({ run_ids: ["20200101T000000Z-AAAAAA"] }), /^RUN_NOT_FOUND/);
    assert.match(await refusal({ workdir: "../data" }), /^BAD_PATH/);
    assert.match(await refusal({ workdir: "absent" }), /^FILE_NOT_FOUND/);
  });
});
