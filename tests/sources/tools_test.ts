import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { writeJson } from "../../lib/files.ts";
import { burst, pulsar, readBundle, writeRun, writeSearch } from "../report/support.ts";
import { assertNear } from "../support/assertions.ts";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const SMALL = { numSamples: 2 ** 13, numChannels: 16, channelWidthMhz: 16 };

test("list_sources over stored searches", async (t) => {
  await using server = await startServer();
  const { home } = server;
  const store = async (name, decDeg, day, candidates) => {
    const header = {
      numSamples: 64,
      position: { raDeg: 100, decDeg },
      start: { day, fraction: 0 },
    };
    return await writeSearch(home, await home.simulate(name, header), candidates);
  };
  const list = (args, client = server) => client.call("list_sources", args);
  const ids = async (args, client) =>
    (await list(args, client)).sources.map((one) => one.source_id);
  assert.match((await list({})).warnings.join(), /No finished search/);
  const first = await store("b.fil", 10, 60_000, [
    pulsar(1),
    burst(1, { dm: 400, verdict: "weak" }),
  ]);
  const other = await store("a.fil", 40, 59_000, [
    pulsar(1, { period_sec: 0.9, snr_or_sigma: 12 }),
  ]);
  const [id, otherId, burstId] = [`${first}:per-0001`, `${other}:per-0001`, `${first}:sp-0001`];

  await t.step("each filter selects, and what cannot be answered is refused", async () => {
    const cases = [
      [{}, [id, otherId, burstId]],
      [{ offset: 1, limit: 1 }, [otherId]],
      [{ run_ids: [other] }, [otherId]],
      [{ verdict: "weak" }, [burstId]],
      [{ dm: 50.5, period_s: 0.03712 / 2 }, [id]],
      [{ period_s: 0.0375 }, []],
      [{ ra: "06:40:10", dec: "+40:05" }, [otherId]],
      [{ ra: 100, dec: 11, radius_arcmin: 70, dm: 400 }, [burstId]],
    ];
    for (const [args, wanted] of cases) {
      assert.deepEqual(await ids(args), wanted, JSON.stringify(args));
    }
    const refusal = (args) => server.refusal("list_sources", args);
    assert.match(await refusal({ ra: "06:40:10" }), /no position/);
    assert.match(await refusal({ radius_arcmin: 5 }), /no centre/);
    assert.match(await refusal({ run_ids: [await writeRun(home, "realfft")] }), /^NO_CANDIDATES/);
  });

  await t.step(
    "id and label last as runs are added, for every server, and without the index",
    async () => {
      await using second = await startServer({ home });
      assert.deepEqual(await ids({ label: "promising" }, second), []);
      await server.call("label_candidate", {
        run_id: first,
        candidate_id: "per-0001",
        label: "promising",
      });
      const later = await store("c.fil", 10.05, 60_030, [
        pulsar(2, { period_sec: 0.0371234, snr_or_sigma: 50 }),
      ]);
      const { sources } = await list({ label: "promising" }, second);
      assert.deepEqual(sources.map((one) => [one.source_id, one.detections.length]), [[id, 2]]);
      const whole = await list({});
      await Deno.remove(home.path("runs/.cache"), { recursive: true });
      assert.deepEqual(await list({}, second), whole);
      await Deno.writeTextFile(home.path("runs/.cache/beams-1.jsonl"), '{"runId":"cut', {
        append: true,
      });
      assert.deepEqual(await list({}), whole);
      await Deno.remove(home.path("runs", later), { recursive: true });
      assert.equal((await list({})).sources[0].detections.length, 1);
    },
  );

  await t.step("each row of a combined report says where it is from, and its place", async () => {
    const report = await server.call("generate_report_markdown", { run_ids: [first, other] });
    const { rows, summary, text } = await readBundle(report);
    const columns = [
      "candidate_id",
      "rank",
      "night_rank",
      "source_id",
      "dec",
      "mjd_start",
      "frame",
    ];
    assert.deepEqual(rows.map((row) => columns.map((name) => row[name])), [
      ["s1-per-0001", "3", "2", otherId, "40:00:00.0000", "59000", "topocentric"],
      ["s2-per-0001", "1", "1", id, "10:00:00.0000", "60000", "topocentric"],
      ["s2-sp-0001", "2", "3", burstId, "10:00:00.0000", "60000", "topocentric"],
    ]);
    assert.deepEqual([summary.observation.ra, summary.observation.dec], ["06:40:00.0000", null]);
    assert.match(await text("report.md"), /## Sources[^]*per-0001 *\| periodic/);
  });

  await t.step("a damaged search is named", async () => {
    const damaged = await writeRun(home, "search", { "candidates.json": "{" });
    assert.match((await list({})).warnings.join(), new RegExp(`${damaged} is left out`));
  });
});

test("search_folder: a bad file stops nothing, and a second call goes on from the first", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_MAX_CONCURRENT_RUNS: "1" },
  });
  const { home } = server;
  const signals = [{ periodS: 0.05, dm: 30, snr: 30, widthS: 0.004 }];
  await home.simulate("night/a.fil", { ...SMALL, signals });
  await home.simulate("night/deep/c.fil", {
    ...SMALL,
    signals,
    seed: 2,
    start: { day: 60_010, fraction: 0 },
  });
  await home.write("night/b.fil", "cut");
  await home.write("night/b2.fil.gz", gzipSync(await Deno.readFile(home.path("data/night/a.fil"))));
  await home.write("night/notes.txt", "no observation");
  await home.write("bad/x.fil", "cut");
  const args = { folder: "night/", engine: "builtin", dm_high: 50, mode: "periodic" };

  const { run_id, result, warnings } = await server.run("search_folder", args);
  assert.deepEqual(result.failed.map((one) => one.input_file), ["night/b.fil", "night/b2.fil.gz"]);
  assert.match(result.failed[1].error, /unpack/i);
  assert.match(warnings.join(), /Not searched: night\/b\.fil/);
  const strong = result.sources.filter(({ verdict }) => verdict === "strong");
  assert.deepEqual(strong.map(({ detections }) => detections.length), [2]);
  assertNear(strong[0].period_sec, 0.05, 2e-4);
  assert.ok(strong[0].detections.some(({ input_file }) => input_file === "night/a.fil"));
  assert.ok(result.not_searched.includes("DMs over 50 (in every search)"), result.not_searched);
  assert.match(
    await Deno.readTextFile(result.report_html),
    /night\/b\.fil was not searched[^]*id="sources"/,
  );
  assert.deepEqual(
    (await server.call("list_sources", { run_ids: [run_id] })).sources,
    result.sources,
  );

  for (const tool of ["list_sources", "review_candidates", "generate_report_html"]) {
    const later = await server.call(tool, { run_ids: [run_id] });
    const said = later.warnings.filter((one) => /not search night\/b\.fil, night\/b2/.test(one));
    assert.equal(said.length, 1, `${tool}: ${later.warnings}`);
  }

  const [done, stopped] = result.run_ids;
  const path = home.path("runs", stopped, "manifest.json");
  await writeJson(path, {
    ...JSON.parse(await Deno.readTextFile(path)),
    status: "FAILED",
    error_code: "INTERRUPTED",
  });
  const again = (await server.run("search_folder", args)).result;
  assert.deepEqual([again.run_ids, again.reused_run_ids], [[done, stopped], [done]]);

  for (
    const [folder, said] of [["absent", /no folder "absent"/], ["../runs", /^BAD_PATH/], [
      "night/a.fil",
      /no folder/,
    ]]
  ) {
    assert.match(await server.refusal("search_folder", { ...args, folder }), said);
  }
  await assert.rejects(
    server.run("search_folder", { ...args, folder: "bad" }),
    /no file could be searched: bad\/x\.fil/,
  );

  const begun = await server.call("search_folder", { ...args, dm_high: 3000, background: true });
  while (
    (await server.connection.call("list_runs")).result.filter((run) => run.status === "RUNNING")
      .length < 3
  );
  await server.call("cancel_run", { run_id: begun.run_id });
  assert.ok(
    (await server.connection.call("list_runs")).result.every((run) => run.status !== "RUNNING"),
  );
});

test("search_folder names the parts of a split observation, and no others", async () => {
  await using server = await startServer();
  const part = (name, afterS, changes = {}) =>
    server.home.simulate(`${name}.fil`, {
      ...{ ...SMALL, numSamples: 4000, sampleTimeS: 1e-3, seed: afterS, ...changes },
      start: { day: 60_000, fraction: afterS / 86_400 },
    });
  await part("a_1", 0);
  await part("a_2", 4);
  await part("a_later", 20);
  await part("b", 8, { position: { raDeg: 10, decDeg: 10 } });
  const args = { folder: ".", engine: "builtin", dm_high: 0, mode: "single_pulse" };
  const { warnings } = await server.run("search_folder", args);
  assert.ok(warnings.some((text) => text.startsWith("a_1.fil, a_2.fil look like parts")), warnings);
});

test("lookup_source finds by name, place, DM and harmonic, or says that it has no catalogue", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_CATALOGUE_FILE: "psrcat.db" },
  });
  assert.match(await server.refusal("lookup_source", { dm: 1 }), /psrcat\.db", which is no file/);
  await Deno.writeTextFile(
    server.home.path("psrcat.db"),
    [
      "PSRB B0557+00\nPSRJ J0600+0000\nRAJ 06:00:00\nDECJ +00:00:00\nF0 2.5000000\nDM 120.0",
      "PSRJ J0600+0010\nRAJ 06:00:00\nDECJ +00:10:00\nDM 40.0",
      "PSRJ J1200-3000\nRAJ 12:00:00\nDECJ -30:00:00\nF0 30.000000\nF1 -1E-9\nPEPOCH 50000",
    ].join("\n@--\n"),
  );
  const here = { ra: "06:00:00", dec: "00:04" };
  const cases = [
    [{ name: "psr b0557+00" }, ["J0600+0000"], []],
    [{ name: "1200−30" }, ["J1200-3000"], []],
    [here, ["J0600+0000", "J0600+0010"], []],
    [{ ...here, dm: 41, period_s: 1.7 }, ["J0600+0010"], ["J0600+0000"]],
    [{ ...here, dm: 80, radius_arcmin: 5 }, [], ["J0600+0000"]],
    [{ period_s: 1 / 29.136, mjd: 60_000 }, ["J1200-3000"], []],
    [{ period_s: 1 / 30, mjd: 60_000, dm: 10 }, [], []],
  ];
  for (const [args, ...wanted] of cases) {
    const { matches, neighbours } = await server.call("lookup_source", args);
    const names = [matches, neighbours].map((list) => list.map(({ name }) => name));
    assert.deepEqual(names, wanted, JSON.stringify(args));
  }
  const [found] = (await server.call("lookup_source", { ...here, dm: 121, period_s: 0.2 })).matches;
  assert.deepEqual(
    [found.separation_arcmin, found.harmonic, found.dm, found.period_sec],
    [4, "2", 120, 0.4],
  );
  assert.match(await server.refusal("lookup_source", {}), /nothing was asked/);
  await using without = await startServer();
  assert.match(await without.refusal("lookup_source", here), /^NO_CATALOGUE/);
});
