import assert from "node:assert/strict";
import { dispersionDelayS } from "../../lib/signal/dedispersion/dispersion.ts";
import { assertNear } from "../support/assertions.ts";
import { asSavedOnWindows, pulseAt, SERIES_VELOCITY, writeSeries } from "../support/series.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoPublicDataTest, prestoTest } from "../support/tiers.ts";
import { epochOf } from "../../lib/observation/epoch.ts";

const SPIN_S = 0.0371234;
const SEEN_S = SPIN_S * (1 + SERIES_VELOCITY);
const PHASE = 0.3;
// The simulation times a sample by its middle, and PRESTO by its start.
const HALF_SAMPLE_US = 128;
const POSITION = "PSRJ J1234+5645\nRAJ 12:34:00\nDECJ +56:45:00\nPEPOCH 60100\n";
const PAR = `${POSITION}F0 ${1 / SPIN_S} 1\nDM 5.0D1\nEPHEM DE999\nCLK TT(BIPM2099)\n`;

function simulatePulsar(home, changes = {}) {
  const signals = [{ periodS: SEEN_S, dm: 50, snr: 150, widthS: 0.003, phase: PHASE }];
  return home.simulate("psr.fil", {
    signals,
    start: epochOf(60_100),
    numSamples: 50_400,
    ...changes,
  });
}

/** Each TOA, moved to the top of the band, must fall on an injected pulse. */
function assertOnPulses({ toa_lines }, site, count, lateUs = 0) {
  assert.equal(toa_lines.length, count);
  for (const line of toa_lines) {
    const [code, mhz, mjd, errorUs] = line.trim().split(/\s+/);
    assert.equal(code, site);
    const delayS = Number(mhz) ? dispersionDelayS(50, Number(mhz), 1532) : 0;
    const turns = ((Number(mjd) - 60_100) * 86_400 - delayS) / SEEN_S - PHASE;
    const offUs = (turns - Math.round(turns)) * SEEN_S * 1e6;
    // get_TOAs.py takes a bin's start for its phase, so its times are half a bin early.
    const halfBinUs = SEEN_S * 1e6 / 128;
    assertNear(offUs, lateUs - halfBinUs, 4 * Number(errorUs) + 10, `the residual of ${line}`);
    assert.ok(Number(errorUs) < 100);
  }
}

prestoTest("raw data folded by a .par give TOAs on the injected pulses", async () => {
  await using server = await startPrestoServer();
  const input_file = await simulatePulsar(server.home);
  const par_file = await server.home.write("psr.par", asSavedOnWindows(PAR.toLowerCase()));
  const fold = await server.run("prepfold", { input_file, par_file });
  assertNear(fold.result.period_s / SEEN_S, 1, 1e-8);
  assert.equal(fold.result.dm, 50);
  assertNear(fold.result.seconds_folded, 50_400 * 256e-6, 1e-6);
  assert.equal(fold.result.frame, "topocentric");
  assert.ok(fold.result.sigma > 100);
  const pfd_file = fold.product(fold.result.pfd_file);
  for (const name of [fold.result.pfd_file, fold.result.bestprof_file]) {
    const file = await server.home.write(name, await Deno.readFile(fold.hostPath(name)));
    assert.match((await server.call("inspect_file", { file })).warnings[0], /^Synthetic data/);
  }
  const split = { gaussian_width: 0.08, num_subints: 4, num_subbands: 2 };
  const toas = await server.run("get_toas", { pfd_file, ...split });
  assertOnPulses(toas.result, "1", 8, HALF_SAMPLE_US);
  assert.deepEqual(toas.warnings.filter((warning) => !/^Synthetic data/.test(warning)), []);
  assert.match(
    await Deno.readTextFile(toas.hostPath(toas.result.tim_file)),
    /^FORMAT 1\n .* gbt\n/,
  );

  const zap = await server.run("pfdzap", { pfd_file, zap_commands: ["0:31"], axis: "subbands" });
  assertNear(zap.result.reduced_chi2_before / fold.result.reduced_chi2, 1, 0.01);
  assertNear(zap.result.reduced_chi2 / fold.result.reduced_chi2, 0.5, 0.05);
  const template_file = fold.product(fold.result.bestprof_file);
  const zapped = { pfd_file: zap.product(zap.result.output_pfd_file), num_subbands: 2 };
  const upper = await server.run("get_toas", { ...zapped, template_file });
  assertOnPulses(upper.result, "1", 1, HALF_SAMPLE_US);
  assert.match(upper.warnings.join(), /1 TOAs are missing/);

  const picture = await server.run("pfd2png", { pfd_file });
  assertNear(picture.result.reduced_chi2 / fold.result.reduced_chi2, 1, 0.01);
});

prestoTest("a fold of 16 bins, too few for FFTFIT, still gives TOAs on the pulses", async () => {
  await using server = await startPrestoServer();
  const input_file = await simulatePulsar(server.home, { sampleTimeS: 2e-3, numSamples: 7200 });
  const at = { period_seconds: SEEN_S, dm: 50, barycenter: "off" };
  const fold = await server.run("prepfold", { input_file, ...at });
  const pfd_file = fold.product(fold.result.pfd_file);
  const toas = await server.run("get_toas", { pfd_file, gaussian_width: 0.12, num_subints: 3 });
  assertOnPulses(toas.result, "1", 3, 1000 - SEEN_S * 1e6 * (1 / 32 - 1 / 128));
  assert.match(toas.warnings.join(), /16 bins were interpolated/);
});

prestoTest("plain folds give TOAs too: raw, and of a series in either frame", async () => {
  await using server = await startPrestoServer();
  const gaussian_width = 0.08;
  async function timed(fold) {
    const { product, result } = await server.run("prepfold", fold);
    const pfd_file = product(result.pfd_file);
    const toas = await server.run("get_toas", { pfd_file, gaussian_width, num_subints: 2 });
    return { ...toas.result, fold: result };
  }
  const input_file = await simulatePulsar(server.home, { telescope: "Effelsberg" });
  // Where PRESTO can barycentre, the period is taken as barycentric; over 13 s either will do.
  const raw = await timed({
    input_file,
    period_seconds: SPIN_S * (1 + SERIES_VELOCITY / 2),
    dm: 50,
  });
  assertOnPulses(raw, "g", 2, HALF_SAMPLE_US);
  const signal = (timeS) => 2 * pulseAt(timeS / SEEN_S - PHASE);
  const profile_files = [];
  for (const [site, isBarycentred] of [["1", false], ["@", true]]) {
    const setup = { signal, isBarycentred, sampleTimeS: 2.5e-4, seed: 1 + isBarycentred };
    const series = await writeSeries(server.home, `series${Number(isBarycentred)}`, setup);
    const toas = await timed({ input_file: series, period_seconds: SEEN_S });
    assertOnPulses(toas, site, 2);
    assertNear(toas.fold.seconds_folded, 16.384, 1e-6);
    profile_files.push(toas.pfd_file);
  }
  const { result } = await server.run("sum_profiles", { profile_files });
  assertNear(result.snr / result.input_snrs[0], Math.SQRT2, 0.06);
});

prestoTest("a barycentred series is folded through its orbit, by a .par in TCB", async () => {
  await using server = await startPrestoServer();
  const [spinHz, orbitS, axisLtS, tcb] = [200, 7200, 1.5, 1 + 1.55051979176e-8];
  const delayS = (timeS) => axisLtS * Math.sin(2 * Math.PI * timeS / orbitS);
  const signal = (timeS) => 0.5 * pulseAt(spinHz * (timeS - delayS(timeS - delayS(timeS))), 0.2);
  const setup = { signal, isBarycentred: true, numSamples: 2 ** 18, sampleTimeS: 5e-4 };
  const input_file = await writeSeries(server.home, "binary", setup);
  const nodeMjd = 43_144.0003725 + (60_100 - 43_144.0003725) * tcb;
  const orbit = `BINARY ELL1\nFB0 ${1 / orbitS / tcb}\nA1 ${axisLtS * tcb}\nTASC ${nodeMjd}\n`;
  const text = `${POSITION}F0 ${spinHz / tcb}\n${orbit}UNITS TCB\nWAVE1 1 2\n`;
  const par_file = await server.home.write("binary.par", text);
  const fold = await server.run("prepfold", { input_file, par_file });
  assertNear(fold.result.period_s * spinHz, 1 + 2 * Math.PI * axisLtS / orbitS, 2e-9);
  assert.equal(fold.result.frame, "barycentric");
  assert.match(fold.warnings.join(), /not used, .*: WAVEn\./);
  assert.ok(fold.result.sigma > 60, `sigma ${fold.result.sigma}`);
  const timing = { pfd_file: fold.product(fold.result.pfd_file), gaussian_width: 0.2 };
  assert.match(await server.refusal("get_toas", timing), /barycentric fold by an ephemeris/);
});

prestoPublicDataTest(
  "an orbit as PINT spells it folds at the period of the plain one",
  async () => {
    await using server = await startPrestoServer();
    const copy = (name) => server.home.copyPublic(`../cases/files/${name}`);
    await copy("orbit.inf");
    const input_file = await copy("orbit.dat");
    for (const name of ["ddh_stigma.par", "bt_fb0.par"]) {
      const fold = await server.run("prepfold", { input_file, par_file: await copy(name) });
      assertNear(fold.result.period_s, 0.123349116, 1e-9, name);
      assert.deepEqual(fold.warnings, []);
    }
  },
);

prestoTest(
  "at an unknown site a short fold uses the Earth's centre, and a long one is refused",
  async () => {
    await using server = await startPrestoServer();
    const par_file = await server.home.write("psr.par", PAR);
    const setup = { signal: (timeS) => pulseAt(timeS / SEEN_S), telescope: "Backyard" };
    const input_file = await writeSeries(server.home, "short", setup);
    const fold = await server.run("prepfold", { input_file, par_file });
    assertNear(fold.result.period_s / SEEN_S, 1, 1.6e-6);
    assert.match(fold.warnings.join(), /"Backyard" is not known/);
    const long = await writeSeries(server.home, "long", { ...setup, sampleTimeS: 0.01 });
    assert.match(await server.refusal("prepfold", { input_file: long, par_file }), /would drift/);
  },
);

prestoTest("a jerk candidate is folded with its drift, and only in its own frame", async () => {
  await using server = await startPrestoServer();
  const [lengthS, startHz] = [2 ** 14 * 2e-3, 20];
  const turnsAt = (share) => startHz * lengthS * share - 2 * share ** 2 + 20 * share ** 3 / 6;
  const setup = {
    signal: (timeS) => pulseAt(turnsAt(timeS / lengthS), 0.3),
    numSamples: 2 ** 14,
    sampleTimeS: 2e-3,
  };
  const input_file = await writeSeries(server.home, "jerk", setup);
  const fft = await server.run("realfft", { input_file });
  const search = { input_file: fft.product("jerk.fft"), zmax: 10, wmax: 20, numharm: 1 };
  const found = await server.run("accelsearch", search);
  const accel_file = found.product(found.result.accel_file);
  const fold = await server.run("prepfold", { input_file, accel_file });
  assert.equal(fold.result.pfd_file, "fold_JERK_Cand_1.pfd");
  assertNear(1 / fold.result.period_s, startHz, 0.3 / lengthS);
  assert.ok(fold.result.sigma > 35, `sigma ${fold.result.sigma}`);
  const other = await writeSeries(server.home, "other", { ...setup, isBarycentred: true });
  assert.match(await server.refusal("prepfold", { input_file: other, accel_file }), /topocentric/);
});

prestoPublicDataTest("a converted, cut and downsampled PSRFITS file keeps its burst", async () => {
  await using server = await startPrestoServer();
  const fil = await server.run("psrfits2fil", {
    input_file: await server.home.copyPublic("psrfits/28.fits"),
  });
  const span = { start_sample: 500, num_samples: 4000 };
  const cut = await server.run("fb_truncate", { input_file: fil.product("fil.fil"), ...span });
  const low = await server.run("downsample_filterbank", {
    input_file: cut.product("trunc.fil"),
    factor: 2,
  });
  const input_file = low.product(low.result.output_file);
  const series = await server.run("prepdata", { input_file, dm: 475.28, barycenter: "off" });
  const input_files = [series.product(series.result.dat_file)];
  const [best] = (await server.run("single_pulse_search", { input_files })).result.top_pulses;
  assertNear(best.time_s, 2.029 - 500 * 0.00126646875, 0.004);
  assert.ok(best.snr > 11);
});

prestoTest("a pulsar outranks its series' mean, and is folded in its search's frame", async () => {
  await using server = await startPrestoServer();
  const input_file = await simulatePulsar(server.home);
  const series = await server.run("prepdata", { input_file, dm: 50 });
  const fft = await server.run("realfft", { input_file: series.product("prep.dat") });
  const found = await server.run("accelsearch", { input_file: fft.product("prep.fft"), zmax: 0 });
  const accel_file = found.product(found.result.accel_file);
  const { result } = await server.run("prepfold", { input_file, accel_file, refine: false });
  assert.equal(result.frame, series.result.frame);
  // The search is good to a tenth of a bin. The two frames differ by 6e-5.
  const [{ frequency_hz, z }] = found.result.top_candidates;
  const lengthS = series.result.num_samples * series.result.sample_time_s;
  assertNear(frequency_hz, 1 / SEEN_S, 0.1 / lengthS);
  assertNear(result.period_s * (frequency_hz - z / 2 / lengthS), 1, 1e-6);
  assertNear(result.seconds_folded, 50_400 * 256e-6, 1e-6);
  assert.ok(result.sigma > 100);
});
