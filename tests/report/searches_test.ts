import assert from "node:assert/strict";
import { PDFDocument } from "pdf-lib";
import { addLabels, readLabels, sign } from "../../lib/candidates/labels.ts";
import { blankPicture, toPng } from "../../lib/report/plots/picture.ts";
import { RunStore } from "../../lib/runs/store.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { burst, HOSTILE, pulsar, readBundle, writeRun, writeSearch } from "./support.ts";
import { epochOf } from "../../lib/observation/epoch.ts";

function beam(home, name, decDeg, changes = {}) {
  return home.simulate(name, { numSamples: 64, position: { raDeg: 100, decDeg }, ...changes });
}

test("reports on searches", async (t) => {
  await using server = await startServer();
  const { home } = server;
  const input = await beam(home, "-a.fil", 10, { sourceName: "<b>J1</b>" });
  const run_id = await writeSearch(home, input, [
    pulsar(1, { evidence_file: "per-0001.pfd", acceleration_m_s2: -3 }),
    pulsar(2, { verdict: "interference", snr_or_sigma: 90, reasons: [HOSTILE] }),
  ], { synthetic: true, image_id: "sha256:abc123" });
  const run_ids = [run_id];

  await t.step("a label is kept with who gave it; users' text stays text", async () => {
    const given = { run_id, candidate_id: "per-0001" };
    await server.call("label_candidate", { ...given, label: "noise" });
    const labelled = await server.call("label_candidate", {
      ...given,
      label: "@known",
      note: HOSTILE,
    });
    assert.deepEqual([labelled.label, labelled.dm], ["@known", 50]);
    const wrong = { ...given, candidate_id: "per-9", label: "x" };
    assert.match(await server.refusal("label_candidate", wrong), /no candidate "per-9"/);
    const result = await server.call("generate_modern_report_bundle", { run_ids, title: HOSTILE });
    assert.deepEqual([result.status, result.synthetic], ["success", true]);
    const { rows: [row], summary, text } = await readBundle(result);
    assert.deepEqual(
      [row.label, row.label_note, row.labelled_by, row.input_file, row.acceleration_or_z],
      ["'@known", `'${HOSTILE}`, "test client", "'-a.fil", "-3"],
    );
    assert.deepEqual(summary.top_candidates.map((c) => c.rank), [2, 1]);
    const [page, markdown] = [await text("report.html"), await text("report.md")];
    assert.doesNotMatch(page, /<img src=x|<b>J1/);
    assert.match(page, /sha256:abc123[^]*search &#39;two words&#39;/);
    assert.doesNotMatch(markdown, /(?<!\\)<|(?<!\\)\[b\]|(?<!\\)\*a/);
    assert.match(
      markdown,
      /Synthetic data[^]*tight binaries: zmax was 0[^]*known \(test client, a model\)/,
    );
  });

  await t.step("measured sensitivity stands beside the coverage", async () => {
    const point = { period_s: 0.1, dm: 30, injected: 20, flux_50_mjy: null, flux_90_mjy: null };
    const bounds = (value, low, high) => ({ value, low, high });
    const points = [
      { ...point, recovered: 9, snr_50: bounds(8.5, 7.5, null), snr_90: bounds(null, 12, null) },
      { ...point, recovered: 20, snr_50: bounds(null, null, 6), snr_90: bounds(null, null, 7) },
    ];
    const result = {
      search_run_id: run_id,
      duty_cycle: 0.05,
      points,
      method: "",
      injections_file: "",
    };
    await writeRun(home, "measure_sensitivity", {}, { result, parent_runs: run_ids });
    const { text } = await readBundle(
      await server.call("generate_report_html", { run_ids, max_pictures: 0 }),
    );
    assert.match(
      await text("report.html"),
      /<td>Pulsar, P 100 ms<\/td><td>30<\/td><td>8.5 \(7.5 to \?\)<\/td><td>over 12<[^]*<td>under 6<\/td><td>under 7</,
    );
  });

  await t.step("real data beside synthetic data are not called synthetic", async () => {
    const sky = await beam(home, "sky.fil", 11, { sourceName: "J1" });
    const both = [run_id, await writeSearch(home, sky, [burst(1)])];
    const result = await server.call("generate_report_html", { run_ids: both, max_pictures: 0 });
    const page = await (await readBundle(result)).text("report.html");
    assert.match(page, /Synthetic data in part: [^<]* are in -a\.fil\.</);
  });

  await t.step("a search that failed is never reported as one that found nothing", async () => {
    const failed = await writeRun(home, "search", {}, { status: "FAILED", error: "disk full" });
    const result = await server.call("generate_report_markdown", { run_ids: [failed] });
    assert.equal(result.status, "partial");
    assert.match(
      await (await readBundle(result)).text("report.md"),
      /Nothing could be read[^]*disk full/,
    );
  });

  await t.step(
    "what unrelated pointings share is interference; what neighbours share is not",
    async () => {
      const searches = [];
      for (const [at, decDeg] of [20, 20.1, 20.2, 30, 40].entries()) {
        // Each file starts a second later than the last.
        const file = await beam(home, `beam${at}.fil`, decDeg, {
          start: epochOf(60000 + at / 86_400),
        });
        const candidates = [
          pulsar(1, { period_sec: 1 / (17 + 0.002 * at) }),
          burst(1, { time_sec: 10 - at }),
          burst(2, { time_sec: 20 }),
          ...at < 3 ? [pulsar(2, { period_sec: 0.5, snr_or_sigma: [10, 35, 10][at] })] : [],
        ];
        searches.push(await writeSearch(home, file, candidates));
      }
      const { rows } = await readBundle(
        await server.call("export_candidates_csv", { run_ids: searches }),
      );
      assert.equal(new Set(rows.map((row) => row.candidate_id)).size, 18);
      const verdicts = (id) =>
        [...new Set(rows.filter((row) => row.source_candidate_id === id).map((row) => row.verdict))]
          .join();
      assert.deepEqual(
        ["per-0001", "sp-0001", "sp-0002", "per-0002"].map(verdicts),
        ["interference", "interference", "strong", "strong"],
      );
      assert.match(rows[0].notes, /same period in 3 or more pointings .*its own search: strong/);
    },
  );

  await t.step(
    "every reader gives a candidate one verdict, whichever runs it is asked about",
    async () => {
      const searches = [];
      for (const decDeg of [-20, -30, -40]) {
        const candidates = [
          pulsar(1, { period_sec: 1 / 211 }),
          pulsar(2, { period_sec: -decDeg / 7 }),
        ];
        searches.push(
          await writeSearch(home, await beam(home, `${decDeg}.fil`, decDeg), candidates),
        );
      }
      const stored = () =>
        Deno.readTextFile(home.path("runs", searches[0], "artifacts/candidates.json"));
      const before = await stored();
      for (const run_ids of [searches, ...searches.map((id) => [id])]) {
        const report = await server.call("generate_report_html", { run_ids, max_pictures: 0 });
        const { rows, text } = await readBundle(report);
        const page = JSON.parse(/\{"rows":.*\}(?=<)/.exec(await text("report.html"))[0]).rows;
        for (const run_id of run_ids) {
          const { candidates } = await server.call("list_candidates", { run_id });
          assert.deepEqual(candidates.map((one) => one.verdict), ["interference", "strong"]);
          for (const { candidate_id, verdict, reasons } of candidates) {
            const row = rows.find((r) =>
              r.source_run_id === run_id && r.source_candidate_id === candidate_id
            );
            const shown = page.find((r) => r.run === run_id && r.ownId === candidate_id);
            assert.deepEqual([row.verdict, row.notes], [verdict, reasons.join("; ")]);
            assert.deepEqual([shown.verdict, shown.reasons], [verdict, reasons]);
          }
        }
      }
      assert.equal(await stored(), before);
    },
  );

  await t.step("a PDF of a search takes a title in any script", async () => {
    const title = "Поиск 脉冲星 펄서 البحث ٢٠ ⵜⵉ חיפוש 🔭";
    const done = await server.run("compile_candidate_report_pdf", { run_ids, title });
    const pdf = await PDFDocument.load(await Deno.readFile(done.hostPath(done.result.pdf_file)));
    assert.deepEqual([pdf.getTitle(), pdf.getPageCount(), done.result.page_count], [title, 3, 3]);
    assert.equal(done.result.included_artifacts[0], `${run_id}/per-0001.pfd`);
    assert.match(done.warnings.join(), /Synthetic.*\[U\+/);
  });

  await t.step(
    "a PDF says which pictures it lacks, and that copied data are synthetic",
    async () => {
      const copy = await beam(home, "copy.fil", 10);
      const search = await writeSearch(home, copy, [pulsar(1, { evidence_file: "per-0001.pfd" })]);
      await Deno.writeTextFile(home.path("runs", search, "artifacts/per-0001.pfd"), "junk");
      const done = await server.run("compile_candidate_report_pdf", { run_ids: [search] });
      assert.deepEqual([done.result.page_count, done.result.included_artifacts], [2, []]);
      assert.equal(
        (await server.call("get_run_manifest", { run_id: done.run_id })).synthetic,
        true,
      );
    },
  );

  await t.step("a PDF of images drops copies and damaged ones", async () => {
    const [a, b] = [toPng(blankPicture(40, 30)), toPng(blankPicture(30, 40))];
    const jpeg = await Deno.readFile(new URL("../fixtures/report/plot.jpg", import.meta.url));
    const files = { "a1.PNG": a, "a2.png": a, "b.png": b, "c.png": "junk", "d.jpg": jpeg };
    const images = await writeRun(home, "waterfaller", files);
    const names = (paths) => paths.map((path) => path.split("/")[1]).join();
    const { result } = await server.run("compile_candidate_report_pdf", { run_ids: [images] });
    assert.deepEqual(
      [result.page_count, names(result.included_artifacts), names(result.skipped_artifacts)],
      [3, "a1.PNG,b.png,d.jpg", "a2.png,c.png"],
    );
    const chosen = await server.run("compile_candidate_report_pdf", {
      run_ids: [images],
      include_patterns: ["A[!1].*g"],
      artifact_paths: [`${images}/artifacts/b.png`],
    });
    assert.equal(names(chosen.result.included_artifacts), "a2.png,b.png");
    const refusal = (args) => server.refusal("compile_candidate_report_pdf", args);
    assert.match(await refusal({ run_ids: [images], include_patterns: ["*.gif"] }), /^NO_IMAGES/);
    assert.match(
      await refusal({ artifact_paths: [`${images}/artifacts/c.png`] }),
      /^NO_IMAGES.*c\.png/,
    );
    await Deno.writeFile(home.path("data/cut.jpg"), jpeg.subarray(0, 30));
    assert.match(await refusal({ artifact_paths: ["cut.jpg"] }), /is a damaged JPEG/);
    assert.match(await refusal({}), /^INVALID_ARGUMENT/);
  });
});

test("labels given at once are all kept, even after a line that was cut short", async () => {
  await using home = await makeHome();
  const runId = await writeRun(home, "search");
  const store = new RunStore(home.path("runs"));
  await Deno.writeTextFile(store.path(runId, "labels.jsonl"), '{"candidate_id":"c0","la');
  const give = (_, at) =>
    addLabels(store, runId, [
      { candidate_id: `c${at}`, ...sign({ label: "x", note: "\n".repeat(2000) }, "a") },
    ]);
  await Promise.all(Array.from({ length: 40 }, give));
  assert.equal((await readLabels(store, runId, [])).size, 40);
});
