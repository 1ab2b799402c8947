import assert from "node:assert/strict";
import { orbitAt, parsePar, readPar } from "../../lib/formats/timing/par.ts";
import {
  formatModel,
  timingModel,
  unusedTermsWarning,
} from "../../lib/formats/timing/par_writer.ts";
import { formatPolycos, parsePolycos, polycosBetween } from "../../lib/formats/timing/polycos.ts";
import { decodeText } from "../../lib/formats/text.ts";
import { assertNear } from "../support/assertions.ts";
import { publicDataTest, publicFile, test } from "../support/tiers.ts";

const CLEAN =
  "PSRJ J1234+5645\nRAJ 12:34:00\nDECJ -00:45:00\nF0 200\nF1 -1e-15\nPEPOCH 60000\nDM 50\n";
const ORBIT = "BINARY BT\nPB 0.1\nA1 2\nECC 0.1\nT0 60000\nOM 30\n";
const parse = (text) => parsePar("a.par", decodeText(new TextEncoder().encode(text)));
const formatPar = (par, program = "tempo2") => formatModel(timingModel(par, program));

test("a .par as people write it goes on as a clean one does", () => {
  const untidy = "C made by hand\n psrj\tJ1234+5645\nra 12:34:00(2) 1\ndec \u221200:45:00\n" +
    "f0 2.0D2 1 1d-9 # fitted\nF1 -1.0(3)d-15\n#DM 7\npepoch 60000\nDM 50\nDM 9\nJUMP -f x 0.1\n" +
    "binary bt\nPB 0.1\nA1 2\nE 0.1\nT0 60000\nOM 30\nEPHEM DE999";
  assert.equal(formatPar(parse(untidy)), formatPar(parse(CLEAN + ORBIT)));
  assert.deepEqual(parse(untidy).position, { raDeg: 188.5, decDeg: -0.75 });
});

test("a period and its derivative, in either unit, become frequencies", () => {
  for (const derivative of ["2.5", "2.5e-15"]) {
    const par = parse(`P0 0.5\nP1 ${derivative}`);
    assert.deepEqual([par.name, par.frequencyHz, par.position], ["a", 2, null]);
    assertNear(par.frequencyDerivative, -1e-14, 1e-28);
  }
});

test("TCB becomes TDB, also where only EPHVER says so", () => {
  for (const mark of ["UNITS TCB", "EPHVER 5"]) {
    const written = parse(formatPar(parse(`${CLEAN}${ORBIT}${mark}`)));
    assert.equal(written.timeScale, "TDB");
    assertNear(written.frequencyHz / 200 - 1, 1.5505e-8, 1e-12);
    assertNear((60_000 - written.orbit.periastronMjd) * 86_400, 22.58, 0.01);
  }
});

test("the periastron advances with OMDOT", () => {
  assertNear(orbitAt(parse(`${CLEAN}${ORBIT}OMDOT 10`), 60_730.5).periastronDeg, 50, 1e-9);
});

test("an orbit as PINT, TEMPO or tempo2 spells it is written as each program reads it", () => {
  const kepler = "A1 2\nECC 0.1\nT0 60000\nOM 30\n";
  // The given lines, then what tempo2 and TEMPO must be given.
  const cases = [
    ["BINARY DDH\nPB 1\nH3 1e-6\nSTIGMA 0.4", /DDH[^]*\nSTIG 0.4/, /DDFWHE[^]*VARSIGMA 0.4/],
    ["BINARY DDFWHE\nPB 1\nH3 1e-6\nVARSIGMA 0.4", /DDH[^]*\nSTIG 0.4/, /DDFWHE/],
    [
      "BINARY BT\nFB0 1e-4\nFB1 -2e-20",
      /BT\n[^]*PB 0.11574\d*\nPBDOT (2|1.99+\d)e-12/,
      /PBDOT (2|1.99)/,
    ],
    ["BINARY BT\nFB0 1e-4\nFB1 0\nFB2 1e-28", /BTX[^]*FB2 1e-28/, /BTX[^]*FB2 1e-28/],
    ["BINARY T2\nPB 1\nKIN 80\nKOM 10\nSINI KIN", /T2[^]*KOM 10/, /DDK[^]*KOM 10/],
    ["BINARY DD\nPB 1\nA1DOT 0.5", /XDOT 5e-13/, /XDOT 0.5\n/],
    ["BINARY DD\nPB 1\nTZRMJD 60000.5\nTZRSITE PK", /TZRSITE pks/, /TZRSITE 7/],
  ];
  for (const [given, forTempo2, forTempo] of cases) {
    const par = parse(CLEAN + kepler + given);
    assert.match(formatPar(par, "tempo2"), forTempo2);
    assert.match(formatPar(par, "tempo"), forTempo);
    assert.deepEqual(timingModel(par, "tempo").unused, []);
  }
});

test("a term that moves the phase and is not used is named", () => {
  const idle = "CLK TT(BIPM)\nTNRedAmp -13\nEFAC -f a 1.1\nS1400 2\nTRES 3\nX2DOT 0\n";
  const moving = "M2 0.3\nEPS1 0.1\nWAVE1 1 2\nWAVE2 1 2\nDMX_0001 0.1\nJUMP -f a 0.1\nP2 1e-20";
  const { unused } = timingModel(parse(CLEAN + ORBIT + idle + moving), "tempo2");
  assert.match(unusedTermsWarning(unused)[0], /: M2, EPS1, WAVEn, DMX_n, JUMP, P2\.$/);
  assert.deepEqual(unusedTermsWarning(timingModel(parse(CLEAN + idle), "tempo2").unused), []);
});

test("an ephemeris that cannot be right is refused with its cause", () => {
  const causes = {
    "hello": /neither F0 nor P0/,
    "F0 12,5": /"12,5" for F0/,
    "F0 0": /F0 0/,
    "F0 1\nRAJ 12:00:00": /incomplete position/,
    "F0 1\nRAJ 188.5\nDECJ 1": /not on the sky/,
    "F0 1\nPB 1\nA1 1\nE 1.2": /no closed orbit/,
    "F0 1\nPB 0.0001\nA1 100": /PB must be in days/,
    "F0 1\nBINARY DD\nPB 1\nA1 1": /incomplete orbit/,
    "F0 1\nBINARY XY\nPB 1\nA1 1\nT0 5e4": /binary model/,
    "F0 1\nBINARY ELL1\nPB 1\nA1 1\nT0 5e4": /no TASC/,
  };
  for (const [text, cause] of Object.entries(causes)) {
    assert.throws(() => formatPar(parse(text)), cause);
  }
});

publicDataTest("real ephemerides give their known values, also once rewritten", async () => {
  const known = {
    "0737A_latest": [44.05406911, 48.9144, 0.102251562477],
    "1643-1224": [216.37334085, 62.4121, 147.0173943],
    "B1937+21.basic": [641.92823333, 71.016633],
    "J0023+0923_ell1_simple": [327.84702059, 14.3281, 1 / 8.338721549e-5 / 86_400],
    "J0437-4715": [173.687949, 2.6469, 5.741046],
    "M28A": [327.40560605, 119.879546],
    "Ter5N": [115.38146459, 238.285555, 0.38547416588067],
  };
  for (const [name, [frequencyHz, dm, orbitDays = 0]] of Object.entries(known)) {
    const read = await readPar(publicFile(`par/${name}.par`));
    for (const par of [read, parse(formatPar(read))]) {
      assertNear(par.frequencyHz, frequencyHz, 1e-8, name);
      assert.equal(par.dm, dm);
      assertNear((par.orbit?.periodS ?? 0) / 86_400, orbitDays, 1e-11, name);
    }
  }
  // 19:39:38.56, +21:34:59.1, which the file gives as an ecliptic position.
  const { position } = await readPar(publicFile("par/B1937+21.basic.par"));
  assertNear(position.raDeg, 294.91067, 1e-5);
  assertNear(position.decDeg, 21.58309, 1e-5);
  await assert.rejects(readPar(publicFile("par/J1744-1134.basic.ecliptic.par")), /incomplete/);
});

test("polycos are chosen by date, refused with a gap, and given a numeric site", () => {
  const entry = (mjd) =>
    `1234+56 24-Feb-23 0.00 ${mjd} 50.0 -0.421-11.151\n -219.8 26.9 gbt 60 3 1400.0\n 1D-9 2e-4 3e-6\n`;
  const all = parsePolycos("p", [60_000, 60_000 + 1 / 24, 60_001].map(entry).join(""));
  assertNear(Math.log10(all[0].errorTurns), -11.151, 1e-9);
  assert.deepEqual(polycosBetween(all, 60_000, 60_000.05), all.slice(0, 2));
  assert.equal(polycosBetween(all, 60_000, 60_001), null);
  assert.match(formatPolycos(all, "0").split("\n")[1], /^(?=.{80}) -219.8 26.9 +0 60 3/);
  assert.throws(() => parsePolycos("p", entry(60_000).replace("2e-4", "nan")), /damaged/);
});
