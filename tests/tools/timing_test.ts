import assert from "node:assert/strict";
import { formatInf } from "../../lib/formats/presto/inf.ts";
import { newPfd, readPfd, writePfd } from "../../lib/formats/folds/pfd.ts";
import { formatProfile, parseGaussians, parseProfile } from "../../lib/formats/folds/profile.ts";
import { appendSyntheticMark } from "../../lib/formats/synthetic.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { findBadChannels } from "../../lib/signal/interference/bad_channels.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { viewOf } from "../support/pictures.ts";
import { asSavedOnWindows, pulseAt, SERIES_INF } from "../support/series.ts";
import { startServer } from "../support/server.ts";
import { publicDataTest, test } from "../support/tiers.ts";

const BINARY = "PSR B1\nF0 100\nBINARY BT\nPB 0.05\nA1 2\nE 0\nOM 0\nT0 60100\n";

async function assertPng(path) {
  assert.equal(new TextDecoder().decode((await Deno.readFile(path)).slice(1, 4)), "PNG");
}

/** Noise of 4 parts and 2 subbands, with interference in part 2. */
async function writeFold(home, name, searchedHz = 0) {
  const random = new Random(1);
  const cube = {
    ...{ numParts: 4, numSubbands: 2, numBins: 64, sampleTimeS: 1e-4 },
    ...{ frequencyHz: 2, frequencyDerivativeHzS: 0, subbandMhz: Float64Array.of(1404, 1532) },
    sums: new Float64Array(512).map((_, at) => 10 * random.gaussian() + (at === 260 ? 2000 : 0)),
    counts: new Float64Array(8).fill(6400),
    means: new Float64Array(8),
    variances: new Float64Array(8).fill(1),
  };
  const best = { dm: 0, frequencyHz: 2 + searchedHz, frequencyDerivativeHzS: 0 };
  const fold = { cube, best, header: DEFAULT_SIMULATION, fileName: name, dataFile: "a.fil" };
  await writePfd(home.path("data", name), newPfd(fold));
  return name;
}

test("periods are compared with harmonics, orbits and bad files", async () => {
  await using server = await startServer();
  const par_files = [
    await server.home.write("slow.par", asSavedOnWindows("psrj J2\np0 7.0D-1\n")),
    await server.home.write("binary.par", BINARY),
    await server.home.write("bad.par", "nothing"),
  ];
  const compare = (period_ms) => server.call("compare_periods", { period_ms, par_files });
  const expected = [[700, 1, "exact"], [175.01, 4, "near"], [1401, -2, "weak"], [
    10.025,
    1,
    "weak",
  ]];
  for (const [periodMs, harmonic, label] of expected) {
    const { matches, notes } = await compare(periodMs);
    assert.deepEqual(matches.map((m) => [m.harmonic, m.confidence_label]), [[harmonic, label]]);
    assert.match(notes.at(-1), /Not compared: "bad.par"/);
  }
  const fraction = await compare(262.5);
  assert.deepEqual(fraction.matches, []);
  assert.match(fraction.notes[0], /3\/8 of that of J2/);
  assert.match(fraction.summary, /may still be known/);
  const young = await server.home.write("young.par", "PSR B2\nF0 30\nF1 -4e-10\nPEPOCH 50000");
  const later = await server.call("compare_periods", {
    period_ms: 1000 / (30 - 4e-10 * 86_400e4),
    par_files: [young],
  });
  assert.deepEqual(later.notes, ["B2 has this period near MJD 60000, as it spins down."]);
  const onlyBad = { period_ms: 1, par_files: ["bad.par"] };
  assert.match(await server.refusal("compare_periods", onlyBad), /^BAD_FILE/);

  const inf_file = await server.home.write("a.inf", formatInf(SERIES_INF));
  const info = await server.call("binary_info", {
    par_file: "binary.par",
    inf_file,
    make_plot: true,
  });
  const shift = 2 * Math.PI * 2 / 4320;
  assertNear(info.binary_summary.radial_velocity_amplitude_km_s, shift * 299_792.458, 1e-6);
  assertNear(info.binary_summary.observed_period_min_ms, 10 * (1 - shift), 1e-12);
  assertNear(info.binary_summary.period_at_start_ms, 10 * (1 + shift), 1e-12);
  await assertPng(server.home.path("runs", info.plot_files[0]));
  const misnamed = { input_file: inf_file, period_seconds: 0.1 };
  assert.match(await server.refusal("prepfold", misnamed), /Give the time series itself, "a.dat"/);
  const single = await server.call("binary_info", { par_file: "slow.par", make_plot: true });
  assert.deepEqual([single.is_binary, single.plot_files], [false, []]);
});

test("folds are zapped, drawn and summed, and refused for timing once searched", async () => {
  await using server = await startServer();
  const pfd_file = await writeFold(server.home, "a.pfd");
  const zap = await server.run("pfdzap", { pfd_file, zap_commands: ["2:2"] });
  assert.ok(zap.result.reduced_chi2_before > 50);
  assertNear(zap.result.reduced_chi2, 1, 0.5);
  const { cube } = await readPfd(zap.hostPath(zap.result.output_pfd_file));
  assert.deepEqual([...cube.variances], [1, 1, 1, 1, 0, 0, 1, 1]);
  for (const [command, cause] of [["0:4", /0:3/], ["2:1", /no range/], ["0:3", /nothing/]]) {
    assert.match(await server.refusal("pfdzap", { pfd_file, zap_commands: [command] }), cause);
  }
  const picture = await server.run("pfd2png", { pfd_file });
  await assertPng(picture.hostPath(picture.result.png_file));
  const searched = { pfd_file: await writeFold(server.home, "b.pfd", 0.01), gaussian_width: 0.1 };
  assert.match(await server.refusal("get_toas", searched), /search of the period/);

  const entry = "1234+56 24-Feb-23 0.00 50000 50 -0.4 -9.1\n 0.1 2 gbt 60 1 1400\n 1e-9\n";
  for (const [text, cause] of [["\n", /holds no polycos/], [entry, /for its own date/]]) {
    await server.home.write("a.pfd.polycos", text);
    assert.match(await server.refusal("get_toas", { pfd_file, gaussian_width: 0.1 }), cause);
  }

  const profile_files = [];
  for (const [at, numBins] of [128, 256, 128, 200].entries()) {
    const random = new Random(at + 1);
    const values = new Float64Array(numBins).map((_, bin) =>
      50 + at + 8 * pulseAt(bin / numBins - 0.27 * at) + random.gaussian() * (numBins / 128) ** 0.5
    );
    profile_files.push(await server.home.write(`${at}.prof`, formatProfile(values)));
  }
  const sum = await server.run("sum_profiles", { profile_files });
  assertNear(sum.result.snr / Math.hypot(...sum.result.input_snrs), 1, 0.05);
  assertNear(sum.result.snr, 39, 6);
  const profile = parseProfile("", await Deno.readTextFile(sum.hostPath("sum.prof")));
  assert.equal(profile.indexOf(Math.max(...profile)), 64);
  await assertPng(sum.hostPath(sum.result.plot_file));
  assert.match(
    await server.refusal("sum_profiles", { profile_files: ["0.prof", "0.prof"] }),
    /twice/,
  );
});

test("folds and profiles of an injected signal stay marked when copied", async () => {
  await using server = await startServer();
  const isMarked = ({ warnings }) => warnings.some((warning) => /^Synthetic data/.test(warning));
  const copy = async (run, name) =>
    server.home.write(name, await Deno.readFile(run.hostPath(name)));
  const pfd_file = await writeFold(server.home, "a.pfd");
  assert.ok(!isMarked(await server.call("inspect_file", { file: pfd_file })));
  await appendSyntheticMark(server.home.path("data", pfd_file));
  const zap = await server.run("pfdzap", { pfd_file, zap_commands: ["0"] });
  const file = await copy(zap, "pfdzap.pfd");
  assert.match((await viewOf(server, { file })).text, /^Synthetic data/);
  const sum = await server.run("sum_profiles", { profile_files: [file] });
  const inspected = await server.call("inspect_file", { file: await copy(sum, "sum.prof") });
  assert.deepEqual([inspected.fields.num_bins, inspected.fields.peak_phase], [64, 0.5]);
  assert.ok([zap, sum, inspected].every(isMarked));
});

test("a template of Gaussians is sampled at its phases and widths", () => {
  const text = "const = 0\nphas1 = 0.25 +/- 0.1\nfwhm1 = 0.125\nampl1 = 1\n";
  const values = parseGaussians("t", text, 16);
  assertNear(values[3] / values[4], 0.5, 1e-12);
  assert.throws(() => parseGaussians("t", "phas1 = 0.2", 16), /lacks a number/);
});

test("weights become ranges, and birds a zaplist, without PRESTO", async () => {
  await using server = await startServer();
  const text = "# Chan Weight\n0 0\n1 0\n2 0.1\n3 1\n4 0\n";
  const weights_file = await server.home.write("a.weights", asSavedOnWindows(text));
  for (const [threshold, ranges] of [[0, "0:1,4"], [0.5, "0:2,4"]]) {
    const { result } = await server.run("weights_to_ignorechan", { weights_file, threshold });
    assert.equal(result.ignorechan, ranges);
  }
  const input_file = await server.home.write("a.birds", "50 0.1 2 1");
  const list = await server.run("makezaplist", { input_file });
  assert.match(await Deno.readTextFile(list.hostPath("a.zaplist")), /\n {2}50 0.1\n {2}100 0.2\n$/);
});

test("a sloping bandpass is not bad, but its loud, dead and humming channels are", () => {
  const means = new Float64Array(64).map((_, at) => 100 + at + (at === 30 ? 40 : 0));
  const deviations = means.map((_, at) => at === 5 ? 0 : at === 63 ? 20 : 3);
  const powers = means.map((_, at) => at === 40 ? 500 : 8);
  const bad = Object.values(findBadChannels({ means, deviations, powers }));
  assert.deepEqual(bad, [[40], [30], [63], [5], []]);
});

publicDataTest("a real fold and its .bestprof have one S/N", async () => {
  await using server = await startServer();
  const name = "Ter5_080912_short2bits_PSR_1748-2446A.pfd";
  const profile_files = [
    await server.home.copyPublic(`fold/${name}`, "a.pfd"),
    await server.home.copyPublic(`fold/${name}.bestprof`),
  ];
  const { result } = await server.run("sum_profiles", { profile_files });
  assertNear(result.input_snrs[0] / result.input_snrs[1], 1, 0.1);
  assertNear(result.input_snrs[1], 261, 30);
  assert.match(
    await server.refusal("get_toas", { pfd_file: "a.pfd", gaussian_width: 0.1 }),
    /polycos/,
  );
});
