// NGC 6440E at Green Bank. The expected values are those of tempo2 run by hand.
import assert from "node:assert/strict";
import { assertNear } from "../support/assertions.ts";
import { asSavedOnWindows } from "../support/series.ts";
import { NEEDS_PUBLIC_DATA, publicFile, testWith } from "../support/tiers.ts";
import { NEEDS_TIMING, startTimingServer, viewText } from "./support.ts";

const NEEDS = { ...NEEDS_TIMING, ...NEEDS_PUBLIC_DATA };
const ROUGH_PAR =
  "PSRJ J1748-2021E\nRAJ 17:48:55 1\nDECJ -20:22 1\nF0 61.485476 1\nF1 0 1\nPEPOCH 53750\nDM 224 1\n";

async function readLines() {
  const text = await Deno.readTextFile(publicFile("par/NGC6440E.tim"));
  return text.split("\n").filter((line) => line.startsWith("1 "));
}

function later(line, seconds) {
  return line.replace(
    /\.\d{13}/,
    (fraction) => (Number(fraction) + seconds / 86_400).toFixed(13).slice(1),
  );
}

function assertSolution({ connected, parameters: { F0, F1, DM, RAJ } }, sigmas) {
  assert.equal(connected, true);
  assertNear(F0.value, 61.48547655437, sigmas * 1.9e-11 + 5e-12, "F0");
  assertNear(F1.value, -1.1813e-15, sigmas * 1.5e-18, "F1");
  assertNear(DM.value, 224.114, sigmas * 0.036, "DM");
  assert.match(RAJ.value, /^17:48:52\.(80|799)/);
}

testWith(
  NEEDS,
  "real arrival times give the known solution, which fits again as it is",
  async () => {
    await using server = await startTimingServer();
    const fit = await server.run("fit_timing", {
      par_file: await server.home.copyPublic("par/NGC6440E.par"),
      tim_files: [await server.home.copyPublic("par/NGC6440E.tim")],
    });
    const again = await server.run("fit_timing", {
      par_file: fit.product(fit.result.par_file),
      tim_files: [fit.product(fit.result.tim_file)],
    });
    for (const { result } of [fit, again]) {
      assertSolution(result, 0.1);
      assertNear(result.rms_us, 21.18, 0.03);
      assertNear(result.reduced_chi2, 1.064, 0.003);
      assertNear(result.parameters.DM.error, 0.036, 0.0005);
      assertNear(result.parameters.DECJ.error, 0.0339, 0.0005);
      assert.deepEqual([result.num_toas, result.num_jumps, result.held], [62, 0, []]);
    }
    assert.match(await viewText(server, fit.run_id), /Phase connected, Arrival times 62/);
  },
);

testWith(
  NEEDS,
  "a rough ephemeris is connected past an outlier and a JUMP, and too few days are not",
  async () => {
    await using server = await startTimingServer();
    const lines = await readLines();
    const par_file = await server.home.write("rough.par", asSavedOnWindows(ROUGH_PAR));
    const fitLines = async (chosen) =>
      await server.run("fit_timing", {
        par_file,
        tim_files: [await server.home.write("a.tim", `${chosen.join("\n")}\n`)],
      });

    const isJumped = (_, at) => at % 5 === 1;
    const spoilt = lines.with(30, later(lines[30], 0.004));
    const jumped = spoilt.filter(isJumped).map((line) => later(line, 0.008));
    await server.home.write("jumped.tim", jumped.join("\n"));
    const fit = await fitLines([
      ...spoilt.filter((...one) => !isJumped(...one)),
      ...["JUMP", "INCLUDE jumped.tim", "JUMP"],
    ]);
    assertSolution(fit.result, 2);
    assert.deepEqual([fit.result.num_outliers, fit.result.num_jumps], [1, 1]);
    assert.match(fit.warnings.join(), new RegExp(`Outliers.*${lines[30].match(/\d{5}\.\d{3}/)}`));
    const [, jumpS] = /^JUMP -jump 1 (\S+) 1/m.exec(
      await Deno.readTextFile(fit.hostPath(fit.result.par_file)),
    );
    assertNear(Number(jumpS), -0.008, 3e-5);

    const parted = await fitLines([...lines.slice(0, 45), "JUMP", ...lines.slice(45), "JUMP"]);
    assert.equal(parted.result.connected, false);
    assert.match(parted.warnings.join(), /no turns are counted across the given JUMP/);

    const sparse = await fitLines(lines.filter((_, at) => at % 9 === 0));
    assert.equal(sparse.result.connected, false);
    assert.ok(sparse.result.next_mjd > 54_000 && sparse.result.num_jumps > 0);
    assert.match(sparse.hint, /Observe at MJD.*which has passed/);
    assert.match(await viewText(server, sparse.run_id), /NOT connected/);
  },
);
