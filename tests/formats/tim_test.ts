import assert from "node:assert/strict";
import { findFileKind } from "../../lib/formats/file_kind.ts";
import { readTim } from "../../lib/formats/timing/arrival_times.ts";
import { siteFor } from "../../lib/formats/timing/sites.ts";
import { secondsBetween } from "../../lib/observation/epoch.ts";
import { openTim } from "../../lib/presto/tim_input.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { assertNear } from "../support/assertions.ts";
import { makeHome } from "../support/home.ts";
import { publicDataTest, publicFile, test } from "../support/tiers.ts";

const TIME = { day: 55_000, fraction: 0.1234567890123 };
const toa = (mjd, rest = "2.5 gbt") => `a 1400 ${mjd} ${rest}\n`;

async function read(text) {
  await using home = await makeHome();
  return await readTim(home.path("data", await home.write("a.tim", text)));
}

test("every column of TEMPO's and tempo2's formats is read, also where they touch", async () => {
  // A DM of 0.01 delays 1400 MHz by 21.170 us.
  // deno-fmt-ignore
  const cases = [
    ["1               1400.000 55000.1234567890123    12.50", "1", 0],
    ["c               1400.000 55000.1234567890123    12.50", "c", 0],
    ["1\t1400\t55000.1234567890123\t12.5", "1", 0],
    ["3  172 0531+21  1400.000 15874.1234567890123    12.50", "3", 0],
    ["a B1937+21     1400.000055000.1234567890123012.500000                 0.010000", "a", -21.17],
    [" obs.ar                   1400.000  55000.1234567890123    0.25   12.50        7", "7", 0, "0.25"],
    [" a_name_that_fills_it_all1400.0000  55000.12345678901230.25000012.50000        g", "g", 0, "0.25"],
    ["1937+21  55000.1234567890123 12.50  1400.0000  0.010000  AO", "AO", -21.17],
    ["1937+214455000.1234567890123012.50  1400.0000  0.000000  AO  comment", "AO", 0],
    ["FORMAT 1\n a 1400 55000.1234567890123 12.5 7 -to -1e-3 -addsat 2e-3 -dmo 0.01 -padd 0.25", "7", 978.83, "0.25"],
  ];
  for (const [text, site, lateUs, turns] of cases) {
    const [found] = (await read(text)).toas;
    const values = [found.site, found.frequencyMhz, found.errorUs, found.flags["-padd"]];
    assert.deepEqual(values, [site, 1400, 12.5, turns], text);
    assertNear(secondsBetween(TIME, found.time) * 1e6, lateUs, 0.001, text);
  }
});

test("the commands of a .tim are applied, or named in a warning", async () => {
  const { toas, warnings } = await read(
    `FORMAT 1\nMODE 1\nEFAC 2\nEQUAD 4\n${toa(60_001, "3 gbt -be x")}C ${toa(60_009)}` +
      `SKIP\n${toa(60_009)}NOSKIP\nEFAC 1\nEQUAD 0\nJUMP\nTIME 40000\nTIME 3200\n${toa(60_002)}` +
      `JUMP\nEMAX 5\nPHASE 1\nDITHER 1\n${toa(60_009, "6 gbt")}${toa(60_003)}C${toa(60_009)}` +
      `FMIN 1500\n${toa(60_009)}END\nnotes`,
  );
  assert.deepEqual(
    toas.map(({ time, errorUs, jump, flags }) => [time.day + time.fraction, errorUs, jump, flags]),
    [[60_001, 10, 0, { "-be": "x" }], [60_002.5, 2.5, 1, {}], [60_003.5, 2.5, 0, { "-padd": "1" }]],
  );
  assert.match(warnings.join(), /DITHER, which is not applied.*comments to tempo2/);
  const [floored] = (await read("EMIN 9\n1 1400 55000.1 2.5")).toas;
  assert.equal(floored.errorUs, 9);
});

test("a line that is no arrival time is refused by its number", async () => {
  const damaged = [toa("60000,1"), toa(60_000, "2.5"), "EFAC two", toa(60_000, "0.0 12.5 7")];
  for (const line of damaged) await assert.rejects(read(`FORMAT 1\n${line}`), /on line 2/);
  await assert.rejects(read("1               1400.000 55000.12345"), /on line 1/);
});

test("included files are read, with their jumps kept apart", async () => {
  await using home = await makeHome();
  const jumped = (mjd) => `JUMP\n${toa(mjd)}JUMP\n`;
  await home.write("all.tim", `FORMAT 1\n${jumped(60_001)}INCLUDE tims/b.tim\n`);
  await home.write("tims/b.tim", jumped(60_002));
  const guard = new PathGuard({ dataDir: home.path("data"), linkedDataDirs: [] });
  const open = async () => await openTim(await guard.resolve("all.tim"), guard);
  assert.deepEqual((await open()).toas.map(({ jump }) => jump), [1, 2]);
  await home.write("tims/b.tim", "INCLUDE ../all.tim");
  await assert.rejects(open(), /included twice/);
  await home.write("tims/b.tim", "INCLUDE lost.tim");
  await assert.rejects(open(), /"lost.tim", which is not there/);
});

test("arrival times in columns are known by their content", async () => {
  await using home = await makeHome();
  const name = await home.write("a.txt", "1               1400.000 55000.1234567890123     2.50\n");
  assert.equal(await findFileKind(home.path("data", name), name), "toas");
});

test("a site is spelled for each program, and never left for TEMPO to guess", () => {
  const spelled = (site) => [siteFor("tempo2", site), siteFor("tempo", site)];
  for (const site of ["k", "FA", "fast"]) assert.deepEqual(spelled(site), ["fast", "k"]);
  assert.deepEqual(spelled("bat"), ["@", "@"]);
  assert.deepEqual(spelled("jbdfb"), ["jbdfb", null]);
});

publicDataTest("real and reported .tim files give their sites and errors", async () => {
  const known = {
    "par/NGC6440E.tim": [62, "1", 21.71],
    "../cases/files/princeton.tim": [3, "1", 2.5],
    "../cases/files/parkes.tim": [3, "7", 12.5],
  };
  for (const [name, values] of Object.entries(known)) {
    const { toas } = await readTim(publicFile(name));
    assert.deepEqual([toas.length, toas[0].site, toas[0].errorUs], values);
  }
});
