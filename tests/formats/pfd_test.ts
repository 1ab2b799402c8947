import assert from "node:assert/strict";
import { readBestprof } from "../../lib/formats/folds/bestprof.ts";
import { bestProfile, readPfd, writePfd } from "../../lib/formats/folds/pfd.ts";
import { assertNear } from "../support/assertions.ts";
import { simulatedFold } from "../support/folds.ts";
import { makeHome } from "../support/home.ts";
import { publicDataTest, publicFile, test } from "../support/tiers.ts";

test("a new fold comes back from its file with its cube, best trial and chi-square", async () => {
  await using home = await makeHome();
  const pfd = simulatedFold();
  await writePfd(home.path("a.pfd"), pfd);
  const back = await readPfd(home.path("a.pfd"));
  assert.deepEqual(back.cube, pfd.cube);
  assert.equal(back.best.dm, 40);
  assertNear(back.best.frequencyHz, pfd.best.frequencyHz, 1e-12);
  assert.equal(bestProfile(back).reducedChi2, bestProfile(pfd).reducedChi2);
  await writePfd(home.path("b.pfd"), back);
  assert.deepEqual(
    await Deno.readFile(home.path("b.pfd")),
    await Deno.readFile(home.path("a.pfd")),
  );
});

test("a refined spin is what the file then holds, in both frames", async () => {
  await using home = await makeHome();
  const best = { dm: 41, frequencyHz: 10.003, frequencyDerivativeHzS: -2e-6 };
  const pfd = { ...simulatedFold(), barycentric: [1.0001 / 10.001, 0, 0], best };
  await writePfd(home.path("a.pfd"), pfd);
  const back = await readPfd(home.path("a.pfd"));
  for (const key in best) assertNear(back.best[key], best[key], 1e-12, key);
  assertNear(back.barycentric[0], 1.0001 / 10.003, 1e-12);
  assert.ok(back.trialPeriodsS.includes(back.topocentric[0]));
});

test("folded noise has a reduced chi-square near 1, also with bins shorter than a sample", () => {
  assertNear(bestProfile(simulatedFold({ height: 0, sampleTimeS: 4e-3 })).reducedChi2, 1, 0.5);
});

test("a fold from before positions were stored is read", async () => {
  await using home = await makeHome();
  await writePfd(home.path("a.pfd"), simulatedFold());
  const bytes = await Deno.readFile(home.path("a.pfd"));
  const at = new TextDecoder("latin1").decode(bytes).indexOf("12:34:00");
  await Deno.writeFile(home.path("old.pfd"), Uint8Array.from([...bytes].toSpliced(at, 32)));
  const old = await readPfd(home.path("old.pfd"));
  assert.equal(old.ra, "Unknown");
  assert.deepEqual(old.cube, simulatedFold().cube);
});

publicDataTest("real folds give the profile and chi-square of their .bestprof", async () => {
  await using home = await makeHome();
  const names = [
    "M28A_bary_PSR_1824-2452A",
    "Ter5_080912_bary_DM238.30_ACCEL_Cand_2",
    "Ter5_080912_short2bits_8.66ms_Cand",
    "Ter5_080912_short2bits_PSR_1748-2446A",
  ];
  for (const name of names) {
    const expected = await readBestprof(publicFile(`fold/${name}.pfd.bestprof`));
    await writePfd(home.path("copy.pfd"), await readPfd(publicFile(`fold/${name}.pfd`)));
    const { profile, reducedChi2 } = bestProfile(await readPfd(home.path("copy.pfd")));
    assertNear(reducedChi2, expected.reducedChi2, 0.001, name);
    expected.profile.forEach((value, bin) => assertNear(profile[bin], value, 1e-6 * value, name));
  }
});
