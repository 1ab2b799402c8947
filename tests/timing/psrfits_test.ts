import assert from "node:assert/strict";
import { readFitsUnits } from "../../lib/formats/raw/fits.ts";
import { epochOf } from "../../lib/observation/epoch.ts";
import { dispersionDelayS } from "../../lib/signal/dedispersion/dispersion.ts";
import { assertNear } from "../support/assertions.ts";
import { SERIES_VELOCITY } from "../support/series.ts";
import { startPrestoServer, startServer } from "../support/server.ts";
import { NEEDS_PRESTO, onPath, test, testWith } from "../support/tiers.ts";

const NEEDS_PSRCHIVE = { PSRCHIVE: await onPath("pat") };
const SPIN_S = 0.0371234;
const PULSAR = { periodS: SPIN_S * (1 + SERIES_VELOCITY), dm: 50, snr: 300, widthS: 0.002 };
const DATA = { signals: [PULSAR], start: epochOf(60_100), numSamples: 24_000 };

async function exportSearchFold(server) {
  const input_file = await server.home.simulate("psr.fil", DATA);
  const search = await server.run("search", {
    input_file,
    engine: "builtin",
    mode: "periodic",
    dm_low: 45,
    dm_high: 55,
  });
  const { candidates } = JSON.parse(await Deno.readTextFile(search.hostPath("candidates.json")));
  return await exportFold(server, search.product(candidates[0].evidence_file));
}

async function exportFold(server, pfd_file) {
  const saved = await server.run("pfd2psrfits", { pfd_file });
  return saved.hostPath(saved.result.psrfits_file);
}

async function output(cwd, program, ...args) {
  const { success, stdout, stderr } = await new Deno.Command(program, { args, cwd }).output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout).trim();
}

/** By a template from the fold itself, all arrival times must lie at one phase of the injected pulsar. */
async function assertTimeable({ dir }, path) {
  await Deno.copyFile(path, `${dir}/fold.ar`);
  const dm = await output(dir, "psrstat", "-jFTp", "-Qq", "-c", "dm", "fold.ar");
  assertNear(Number(dm), PULSAR.dm, 0.5);
  await output(dir, "pam", "-FT", "-e", "std", "fold.ar");
  const lines = await output(dir, "pat", "-j", "F 2", "-s", "fold.std", "-f", "tempo2", "fold.ar");
  const toas = lines.split("\n").slice(1).map((line) => {
    const [, mhz, mjd, errorUs] = line.trim().split(/\s+/).map(Number);
    const timeS = (mjd - 60_100) * 86_400 - dispersionDelayS(PULSAR.dm, mhz, 1532);
    return { lateUs: 1e6 * ((timeS + PULSAR.periodS) % PULSAR.periodS), errorUs };
  });
  const meanUs = toas.reduce((sum, { lateUs }) => sum + lateUs, 0) / toas.length;
  assert.ok(toas.length >= 20 && toas.every(({ errorUs }) => errorUs < 40));
  for (const { lateUs, errorUs } of toas) assertNear(lateUs, meanUs, 4 * errorUs, "a pulse");
}

test("a search's fold is saved as whole PSRFITS, which says that it is synthetic", async () => {
  await using server = await startServer();
  const path = await exportSearchFold(server);
  using file = await Deno.open(path);
  const [main, table] = await Array.fromAsync(readFitsUnits(path, file));
  assert.deepEqual([main.text("OBS_MODE"), main.number("OBSFREQ"), main.number("OBSBW")], [
    "PSR",
    1406,
    256,
  ]);
  assert.match(main.text("SRC_NAME"), /^SYNTHETIC/);
  assertNear((await file.stat()).size - table.dataOffset - table.dataBytes, 1440, 1440);
});

testWith(NEEDS_PSRCHIVE, "psrstat and pat read a search's fold", async () => {
  await using server = await startServer();
  await assertTimeable(server.home, await exportSearchFold(server));
});

testWith(
  { ...NEEDS_PSRCHIVE, ...NEEDS_PRESTO },
  "they also read prepfold's, by an ephemeris or refined",
  async () => {
    await using server = await startPrestoServer();
    const input_file = await server.home.simulate("psr.fil", DATA);
    const par_file = await server.home.write(
      "psr.par",
      `PSRJ J1234+5645\nRAJ 12:34:00\nDECJ 56:45:00\nPEPOCH 60100\nP0 ${SPIN_S}\nDM 50\n`,
    );
    for (const how of [{ par_file }, { period_seconds: SPIN_S * 1.0005, dm: 50, refine: true }]) {
      const fold = await server.run("prepfold", { input_file, ...how });
      await assertTimeable(
        server.home,
        await exportFold(server, fold.product(fold.result.pfd_file)),
      );
    }
  },
);
