// What fuzzing found.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readAccel } from "../../lib/formats/presto/accel.ts";
import { readPfd, writePfd } from "../../lib/formats/folds/pfd.ts";
import { parsePolycos } from "../../lib/formats/timing/polycos.ts";
import { parseGaussians } from "../../lib/formats/folds/profile.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { readOrbitCandidates } from "../../lib/formats/presto/search_bin.ts";
import { openMask } from "../../lib/presto/mask.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { writeSamples } from "../fuzz/samples.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

test("numbers that would overflow are refused, or blank their channel", async () => {
  await using home = await makeHome();
  const samples = await writeSamples(home);
  const path = (name) => home.path("data", name);
  const refused = { code: "BAD_FILE" };
  async function withDouble(name, index, value) {
    const values = new Float64Array(samples.get(name).slice().buffer).with(index, value);
    return path(await home.write(name, new Uint8Array(values.buffer)));
  }
  const records = await withDouble("series_ACCEL_0.cand", 2, 1e308);
  await assert.rejects(readAccel(path("series_ACCEL_0"), records), refused);
  const orbits = await withDouble("orbits.cand", 1, 0);
  await assert.rejects(readOrbitCandidates(orbits, path("orbits.txt")), refused);
  assert.throws(() => parseGaussians("a", "phas1 = 0.5\nfwhm1 = 5e-324\nampl1 = 1", 32), refused);
  const polyco = `1234+56 24-Feb-23 0.00 60000 50 -0.4 999.1\n 0.1 2 gbt 60 1 1400\n 1e-9\n`;
  assert.equal(parsePolycos("a", polyco)[0].errorTurns, 1);
  const fits = samples.get("a.fits").slice();
  const scalesAt = Buffer.from(fits).lastIndexOf(Buffer.from("3f800000".repeat(8), "hex"));
  new DataView(fits.buffer).setFloat32(scalesAt, 3e38);
  using spectra = await (await readObservation(path(await home.write("a.fits", fits)))).open();
  assert.deepEqual([...await spectra.read(1023, 1)].map((value) => value > 0).slice(0, 2), [
    false,
    true,
  ]);
  for (
    const spoil of [
      (pfd) => pfd.topocentric[0] = 5e-324,
      (pfd) => pfd.cube.sums[0] = 1e300,
      (pfd) => pfd.trialDms[0] = NaN,
    ]
  ) {
    const pfd = await readPfd(path("a.pfd"));
    spoil(pfd);
    await writePfd(path("b.pfd"), pfd);
    await assert.rejects(readPfd(path("b.pfd")), refused);
  }
});

test("a mask is refused beside a .stats that is cut", async () => {
  await using home = await makeHome();
  await home.write("a.stats", (await writeSamples(home)).get("a.stats").subarray(0, 100));
  const roots = { dataDir: home.path("data"), runsDir: home.path("runs"), linkedDataDirs: [] };
  const guard = new PathGuard(roots);
  await assert.rejects(openMask(await guard.resolve("a.mask"), guard), /"a.stats" is cut/);
});
