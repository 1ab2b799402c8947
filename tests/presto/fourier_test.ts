import assert from "node:assert/strict";
import { validateEnvironment } from "../../lib/cli/doctor.ts";
import { parseProfile } from "../../lib/formats/folds/profile.ts";
import { assertNear } from "../support/assertions.ts";
import { pulseAt, writeSpectrum } from "../support/series.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";
import { noteToolLacking } from "../support/tool_record.ts";

/** An older PRESTO lacks the tool's program, which is no fault: all that it has must start. */
async function isTooOldFor(server, tool) {
  const report = await validateEnvironment(server.connection);
  const { presto_version, tool_readiness } = report.runtime_compatibility;
  assert.deepEqual(report.checks.filter(({ status }) => status === "ERROR"), []);
  if (!tool_readiness.find(({ tool_name }) => tool_name === tool).blocking) return false;
  assert.match(presto_version, /^5\.0\./);
  noteToolLacking(tool);
  return true;
}

prestoTest("a stack finds a pulsar that stands out more with each spectrum", async () => {
  await using server = await startPrestoServer();
  if (await isTooOldFor(server, "stacksearch")) return;
  const fft_files = [];
  for (const seed of [1, 2, 3]) {
    const signal = (timeS) => 0.22 * pulseAt(timeS / 0.0371234 + seed / 3);
    const epochMjd = `${60_100 + seed}.5`;
    fft_files.push(
      await writeSpectrum(server, "day", { signal, seed, epochMjd, isBarycentred: true }),
    );
  }
  const [ofThree] = (await server.run("stacksearch", { fft_files })).result.top_candidates;
  assertNear(ofThree.period_ms, 37.1234, 0.02);
  assert.equal(ofThree.dm, 50);
  const two = await server.run("stacksearch", { fft_files: fft_files.slice(1) });
  assert.ok(ofThree.sigma > 1.1 * two.result.top_candidates[0].sigma);
  const none = await server.run("stacksearch", { fft_files, sigma: 50 });
  assert.deepEqual(none.result.top_candidates, []);
  const twice = { fft_files: [fft_files[0], fft_files[0]] };
  assert.match(await server.refusal("stacksearch", twice), /given twice/);
  assert.match(await server.refusal("search_bin", { fft_file: fft_files[0] }), /covers 65.5 s/);
});

prestoTest("a Fourier fold shows the pulse at its phase, and nothing beside it", async () => {
  await using server = await startPrestoServer();
  if (await isTooOldFor(server, "fourier_fold")) return;
  const signal = (timeS) => 0.5 * pulseAt(timeS / 0.0371234 - 0.25);
  const fft_file = await writeSpectrum(server, "psr", { signal });
  const fold = await server.run("fourier_fold", { fft_file, period_seconds: 0.0371234 });
  const profile = parseProfile(
    "",
    await Deno.readTextFile(fold.hostPath(fold.result.profile_file)),
  );
  assert.equal(profile.length, fold.result.summary.num_bins);
  assertNear(profile.indexOf(Math.max(...profile)) / profile.length, 0.25, 0.04);
  assert.ok(fold.result.summary.reduced_chi2 > 10);
  assert.deepEqual([...(await Deno.readFile(fold.hostPath(fold.result.plot_file))).slice(1, 4)], [
    80,
    78,
    71,
  ]);
  const beside = await server.run("fourier_fold", { fft_file, frequency_hz: 23.4 });
  assertNear(beside.result.summary.reduced_chi2, 1, 0.8);
});

prestoTest("search_bin recovers a 500 s orbit, and survives finding nothing", async () => {
  await using server = await startPrestoServer();
  const signal = (timeS) =>
    0.05 * Math.sin(2 * Math.PI * 50 * (timeS + 0.03 * Math.sin(2 * Math.PI * timeS / 500)));
  const setup = { signal, numSamples: 2 ** 19, sampleTimeS: 0.008 };
  const fft_file = await writeSpectrum(server, "tight", setup);
  const { result } = await server.run("search_bin", { fft_file, low_hz: 49.9, high_hz: 50.1 });
  const [best] = result.top_candidates;
  assertNear(best.orb_p_s, 500, 10);
  assertNear(best.period_ms, 20, best.period_error_ms);
  assert.ok(best.sigma > 8);
  const noise = await server.run("search_bin", { fft_file, low_hz: 20, high_hz: 20.01 });
  assert.ok(noise.result.top_candidates.every(({ sigma }) => sigma < 5));
});
