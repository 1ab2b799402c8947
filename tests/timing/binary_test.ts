import assert from "node:assert/strict";
import { readTim } from "../../lib/formats/timing/arrival_times.ts";
import { formatMjd } from "../../lib/formats/timing/toa_line.ts";
import { assertNear } from "../support/assertions.ts";
import { testWith } from "../support/tiers.ts";
import { observeBinary, tempo2Turns, TRUE_EPOCH_MJD, TRUE_PAR, TRUTH } from "./binary_sky.ts";
import { NEEDS_TEMPO2, startTimingServer, viewText } from "./support.ts";

// Within four hours of transit at Green Bank.
const DAYS = [
  0.19,
  0.243,
  0.331,
  0.447,
  1.22,
  1.405,
  2.31,
  3.26,
  5.37,
  8.203,
  12.33,
  17.24,
  24.29,
  33.17,
];
const MJDS = DAYS.map((day) => 60_100 + day);

testWith(
  NEEDS_TEMPO2,
  "arrival times from raw data fall on the pulses' peaks, with true errors",
  async () => {
    await using server = await startTimingServer();
    const { files, zero } = await observeBinary(server.home, MJDS.slice(0, 3));
    const empty = await server.home.simulate("empty.fil", { numChannels: 16, numSamples: 2 ** 14 });
    // The pulse drifts by a third of a turn in each file.
    const rough = TRUE_PAR.replace(/F0 .*/, `F0 ${TRUTH.F0 + 0.04}`).replace(/DM .*/, "DM 26.7");
    const given = { par_file: await server.home.write("rough.par", rough), fit: ["F0", "DM"] };
    const fit = await server.run("fit_timing", { ...given, input_files: [...files, empty] });
    assert.match(fit.warnings.join(), /No pulse shows in "empty.fil"/);
    const { toas } = await readTim(fit.hostPath(fit.result.tim_file));
    const times = toas.map(({ frequencyMhz, time }) => [frequencyMhz, formatMjd(time, 15)]);
    const [, ...turns] = await tempo2Turns(server.home, TRUE_PAR, [zero, ...times]);
    const lateUs = turns.map((one) => 1e6 * one / TRUTH.F0);
    const mean = (values) => values.reduce((sum, one) => sum + one) / values.length;
    assert.equal(toas.length, 48);
    // Half a bin is 90 us, and half a sample 128.
    assertNear(mean(lateUs), 0, 8, "the mean lateness");
    assertNear(
      mean(lateUs.map((us, at) => (us / toas[at].errorUs) ** 2)),
      1.1,
      0.6,
      "reduced chi-square",
    );

    const template_file = fit.product(fit.result.template_file);
    const again = await server.run("fit_timing", {
      ...given,
      input_files: [files[0]],
      template_file,
    });
    const [first] = (await readTim(again.hostPath(again.result.tim_file))).toas;
    assertNear(
      86_400e6 * (first.time.fraction - toas[0].time.fraction),
      0,
      1,
      "the shift by a kept template",
    );
    assert.equal(again.result.connected, false);
    await assert.rejects(server.run("fit_timing", { ...given, input_files: [empty] }), /NO_PULSE/);
    assert.match(
      await server.refusal("fit_timing", { ...given, input_files: [files[0], files[0]] }),
      /same time and band/,
    );
  },
);

testWith(
  NEEDS_TEMPO2,
  "a binary millisecond pulsar goes from blind searches to a timing solution",
  async () => {
    await using server = await startTimingServer();
    const { files } = await observeBinary(server.home, MJDS);
    const night = await server.run("search_folder", {
      folder: "days",
      engine: "builtin",
      dm_high: 60,
      mode: "periodic",
    });
    const [source] = night.result.sources;
    assert.match(source.next_step, /presto_fit_orbit/);
    const orbit = await server.run("fit_orbit", { source_id: source.source_id });
    assert.deepEqual([orbit.result.num_solutions, orbit.result.num_periods], [1, files.length]);
    const par_file = /par_file (\S+)\.$/.exec(orbit.hint)[1];
    const fit = await server.run("fit_timing", { par_file, input_files: files });
    const { connected, num_jumps, parameters, reduced_chi2 } = fit.result;
    assert.match(await viewText(server, fit.run_id), /Phase connected/);
    assert.deepEqual([connected, num_jumps], [true, 0]);
    assert.ok(reduced_chi2 < 1.5);
    const epochMjd = Number(
      /PEPOCH (\S+)/.exec(await Deno.readTextFile(fit.hostPath(fit.result.par_file)))[1],
    );
    const expected = {
      ...TRUTH,
      F0: TRUTH.F0 - 3e-16 * (epochMjd - TRUE_EPOCH_MJD) * 86_400,
      TASC: TRUTH.TASC + TRUTH.PB * Math.round((parameters.TASC.value - TRUTH.TASC) / TRUTH.PB),
    };
    for (const [key, value] of Object.entries(expected)) {
      assertNear(
        parameters[key].value,
        value,
        3 * parameters[key].error,
        key,
      );
    }
    assert.ok(
      parameters.PB.error < 1e-6 && parameters.A1.error < 1e-4 && parameters.F0.error < 1e-5,
    );

    const sparse = await server.run("fit_timing", { par_file, input_files: files.slice(-4) });
    assert.equal(sparse.result.connected, false);
    assert.ok(sparse.result.next_mjd > MJDS.at(-1));
  },
);
