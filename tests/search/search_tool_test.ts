import assert from "node:assert/strict";
import { epochAfter } from "../../lib/observation/epoch.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { assertNear } from "../support/assertions.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const SMALL = { numSamples: 2 ** 15, numChannels: 32, channelWidthMhz: 8 };

test("search plans, refuses and lists", async (t) => {
  await using server = await startServer();
  const input_file = await server.home.simulate("a.fil", SMALL);

  await t.step("without PRESTO the refusal offers the built-in engine", async () => {
    assert.match(
      await server.refusal("search", { input_file }),
      /^DOCKER_CLI_MISSING: .*engine "builtin"/,
    );
  });

  await t.step("a dry run needs no PRESTO, reaches DM 1000 and claims no coverage", async () => {
    const { result, run_id } = await server.run("search", { input_file, dry_run: true });
    const last = result.plan.dm_passes.at(-1);
    assert.ok(last.dm_low + last.dm_step * (last.num_dms - 0.5) >= 1000);
    assert.deepEqual(result.plan.fourier_passes.map((pass) => [pass.zmax, pass.numharm]), [
      [0, 16],
      [50, 8],
    ]);
    assert.ok(result.plan.estimated_disk_mb > 0 && result.plan.estimated_seconds > 0);
    assert.equal(result.coverage, null);
    assert.match(await server.refusal("list_candidates", { run_id }), /^NO_CANDIDATES/);
    assert.match(
      await server.refusal("search", { resume_run_id: run_id }),
      /^CANNOT_RESUME: .*dry run/,
    );
  });

  await t.step("a given step gives exactly the trials asked for", async () => {
    const { result } = await server.run("search", {
      input_file,
      dry_run: true,
      dm_high: 198,
      dm_step: 2,
    });
    assert.equal(result.plan.num_dms, 100);
  });

  await t.step("what cannot be searched is refused with the cause", async () => {
    const tiny = await server.home.simulate("tiny.fil", { numSamples: 10 });
    const refusals = [
      [{}, /input_file is missing/],
      [{ input_file, dm_low: 50, dm_high: 10 }, /dm_high 10 is below dm_low 50/],
      [{ input_file, dm_low: 9000 }, /Stay below DM/],
      [{ input_file, dm_step: 0.001 }, /^SEARCH_TOO_LARGE: .*DM trials/],
      [{ input_file, min_period_s: 5, max_period_s: 1 }, /max_period_s above/],
      [{ input_file, more_input_files: [input_file] }, /^NOT_ONE_OBSERVATION: .*overlaps/],
      [{ input_file: tiny }, /only 10 samples/],
    ];
    for (const [args, expected] of refusals) {
      assert.match(await server.refusal("search", { engine: "builtin", ...args }), expected);
    }
  });

  await t.step("coverage names a gap between two files", async () => {
    const part = { ...SMALL, numSamples: 4000, sampleTimeS: 1e-3 };
    const start = epochAfter(DEFAULT_SIMULATION.start, 5);
    const { result } = await server.run("search", {
      ...{ engine: "builtin", mode: "single_pulse", dm_high: 0 },
      input_file: await server.home.simulate("first.fil", part),
      more_input_files: [await server.home.simulate("second.fil", { ...part, start, seed: 2 })],
    });
    assert.ok(result.coverage.not_searched.some(({ what }) => what === "1 s between the files"));
  });

  await t.step("a short file says which DMs its sweep left out", async () => {
    const short = await server.home.simulate("short.fil", { ...SMALL, numSamples: 1000 });
    const { coverage } =
      (await server.run("search", { input_file: short, engine: "builtin" })).result;
    assertNear(coverage.dm_high, 174, 5);
    assert.match(JSON.stringify(coverage.not_searched), /DMs above 17.*periodic signals/);
    assert.ok(coverage.not_searched.some(({ what }) => what === `DMs above ${coverage.dm_high}`));
  });

  await t.step(
    "a pulsar injected into 2-bit data comes back at its S/N, marked synthetic",
    async () => {
      const coarse = await server.home.simulate("coarse.fil", { ...SMALL, bitsPerSample: 2 });
      const before = await Deno.readFile(server.home.path("data", coarse));
      const injected = await server.run("inject_signal", {
        input_file: coarse,
        period_s: 0.047,
        dm: 33,
        snr: 30,
      });
      const found = await server.run("search", {
        input_file: injected.product(injected.result.fil_file),
        engine: "builtin",
        dm_high: 60,
      });
      assertNear(onlyStrong(found).snr_or_sigma, 30, 4);
      assert.match(found.warnings[0], /^Synthetic data/);
      assert.deepEqual(await Deno.readFile(server.home.path("data", coarse)), before);
      const list = (filters) =>
        server.call("list_candidates", { run_id: found.run_id, ...filters });
      assert.deepEqual((await list({ min_snr: 20, min_dm: 30, max_period_s: 0.05 })).candidates, [
        { ...onlyStrong(found), person_label: null, model_label: null, label_note: null },
      ]);
      assert.equal((await list({ min_snr: 20, max_dm: 20 })).total, 0);
      assert.deepEqual(await list({ verdict: "strong", offset: 1 }), {
        total: 1,
        candidates: [],
        warnings: [],
      });
    },
  );
});

test("a search that cannot fit in memory is refused at the start", async () => {
  await using server = await startServer({
    env: { PATH: "/nonexistent", PRESTO_DEFAULT_MEMORY_MB: "8" },
  });
  const input_file = await server.home.simulate("a.fil", SMALL);
  assert.match(
    await server.refusal("search", { input_file, engine: "builtin" }),
    /^SEARCH_TOO_LARGE: .*PRESTO_DEFAULT_MEMORY_MB/,
  );
  assert.deepEqual((await server.call("list_runs")).result, []);
});
