// The expectations follow the readers: CandyJar 1b1ec57, PulsarX fa99b23, and FETCH's your 2d202ee.
import assert from "node:assert/strict";
import { join } from "path";
import { readLabelList } from "../../lib/formats/label_list.ts";
import { assertNear } from "../support/assertions.ts";
import { assertPng } from "../support/pictures.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { burst, observationAt, parseCsv, pulsar, readBundle, writeSearch } from "./support.ts";

const POSITION = { raDeg: 277.5, decDeg: -10.5 };
/** PRESTO's get_baryv for that position, from Parkes at MJD 60000.25. */
const VELOCITY_OVER_C = -8.17067e-5;
/** The site's acceleration towards it, from tempo2's Roemer delays. */
const SITE_M_S2 = 0.015074;
const C_M_S = 299_792_458;

test("candidates are handed to other programs", async (t) => {
  await using server = await startServer();
  const { home } = server;
  const sampling = {
    telescope: "Parkes",
    position: POSITION,
    numChannels: 4,
    sampleTimeS: 0.01,
    numSamples: 6000,
  };
  const input = await home.simulate("beam, utc_start.fil", { ...sampling, sourceName: "a,b" });
  const frame = "barycentric";
  const run_id = await writeSearch(
    home,
    input,
    [
      pulsar(1, {
        period_sec: 0.1,
        evidence_file: "per-0001.pfd",
        acceleration_m_s2: 30,
        dm_error: 0.5,
      }),
      pulsar(2, { verdict: "interference" }),
      burst(1, { time_sec: 12.5, width_sec: 0.08, dm: 300, snr_or_sigma: 9 }),
    ],
    {},
    { coverage: { frame } },
  );
  async function handOver(for_program, run_ids = [run_id]) {
    const result = await server.call("export_candidates_csv", { run_ids, for_program });
    const paths = result.artifacts.filter((one) => one.artifact_kind === "hand_over").map((one) =>
      one.path
    );
    return { ...result, paths, ...await readBundle(result) };
  }
  const seenHz = 10 * (1 - VELOCITY_OVER_C);

  await t.step("PulsarX gets the spin that the telescope saw, without interference", async () => {
    const { paths: [path], text } = await handOver("pulsarx");
    const rows = (await text(path)).split("\n").filter((line) => /^\d/.test(line));
    const [[id, dm, acc, f0, f1, snr, ...more], ...others] = rows.map((row) =>
      row.split(" ").map(Number)
    );
    assert.deepEqual([id, dm, acc, snr, more, others], [1, 50, 0, 20, [], []]);
    assertNear(f0, seenHz, 1e-6);
    assertNear(f1, seenHz * (30 + SITE_M_S2) / C_M_S, 1e-12);
  });

  await t.step("a spin from part of the data is moved to their middle", async () => {
    const epoch_mjd = 60_000.25 + 10 / 86_400;
    const early = pulsar(1, { period_sec: 0.1, acceleration_m_s2: 300, epoch_mjd });
    const { paths: [path], text } = await handOver("pulsarx", [
      await writeSearch(home, input, [early]),
    ]);
    assertNear(
      Number((await text(path)).trim().split("\n").at(-1).split(" ")[3]),
      10 + 20 * 3000 / C_M_S,
      1e-9,
    );
  });

  await t.step(
    "CandyJar can split its rows at commas, and its classes find their way back",
    async () => {
      const { text, output_dir, status } = await handOver("candyjar");
      const [header, line, ...others] = (await text("candyjar/candidates.csv")).trim().split("\n");
      assert.deepEqual([status, others, line.split(",").length], [
        "success",
        [],
        header.split(",").length,
      ]);
      assert.doesNotMatch(line, /utc_start|pointing_id|"/);
      const [row] = parseCsv(`${header}\n${line}\n`);
      assert.deepEqual(
        [row.utc_start, row.ra, row.dec, row.dm_opt_err, row.tobs],
        ["2023-02-25T06:00:00", "18:30:00.0000", "-10:30:00.0000", "0.5", "60"],
      );
      assertNear(Number(row.f0_opt), seenHz, 1e-6);
      assertNear(Number(row.acc_opt), -30 - SITE_M_S2, 3e-4);
      const meta = JSON.parse(await text(`candyjar/${row.metafile_path}`));
      assert.deepEqual([meta.utc_start, meta.beams[row.beam_name]], [
        "2023/02/25 06:00:00",
        "a_b,radec,18:30:00.0000,-10:30:00.0000",
      ]);
      assertPng(await Deno.readFile(join(output_dir, "candyjar", row.png_path)));
      const saved = await home.write(
        "classes.csv",
        `beamid,utc,png,classification\n1,${row.utc_start},${row.png_path},T1_CAND\n`,
      );
      assert.deepEqual(await readLabelList(home.path("data", saved)), [{
        line: 2,
        run_id,
        candidate_id: "per-0001",
        label: "promising",
      }]);
    },
  );

  await t.step(
    "FETCH gets each burst in its own file, with its width as a power of two",
    async () => {
      const later = await home.simulate("later.fil", {
        ...sampling,
        start: { day: 60_000, fraction: 0.25 + 60 / 86_400 },
      });
      const late = burst(1, { time_sec: 70, width_sec: 0.001 });
      const joined = await writeSearch(home, input, [late], {}, { input_files: [input, later] });
      const { text } = await handOver("fetch", [run_id, joined]);
      const common = { label: "0", chan_mask_path: "", num_files: "1" };
      const [first, second] = parseCsv(await text("fetch/cand.csv"));
      assert.deepEqual(first, {
        file: home.path("data", input),
        snr: "9.00",
        stime: "12.500000",
        width: "3",
        dm: "300",
        ...common,
      });
      assert.deepEqual([second.file, second.stime, second.width], [
        home.path("data", later),
        "10.000000",
        "0",
      ]);
    },
  );

  await t.step("a search whose data are gone is named, and is no success", async () => {
    const observation = observationAt(POSITION);
    const gone = await writeSearch(home, "gone.fil", [pulsar(1)], {}, { observation });
    const { status, warnings, paths } = await handOver("pulsarx", [gone]);
    assert.deepEqual([status, paths], ["partial", []]);
    assert.match(warnings.join(), /Skipped the raw data of .*gone\.fil/);
  });

  await t.step("a picture is saved in the format asked for", async () => {
    for (const [format, start] of [["pdf", "%PDF"], ["svg", "<svg"]]) {
      const { path } = await server.call("save_picture", { run_id, format });
      assert.ok(path.startsWith(home.path("outputs", "pictures")) && path.endsWith(format));
      assert.equal((await Deno.readTextFile(path)).slice(0, 4), start);
    }
  });
});
