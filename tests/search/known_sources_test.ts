import assert from "node:assert/strict";
import { matchKnownSources } from "../../lib/candidates/known_sources.ts";
import { fromPar, parseCatalogue } from "../../lib/formats/timing/catalogue.ts";
import { parsePar } from "../../lib/formats/timing/par.ts";
import { beamGain, beamWidthDeg } from "../../lib/observation/beam.ts";
import { epochOf } from "../../lib/observation/epoch.ts";
import { assertNear } from "../support/assertions.ts";
import { test } from "../support/tiers.ts";

const PARKES = {
  ...{ telescope: "Parkes", position: { raDeg: 90, decDeg: 0 }, start: epochOf(60000) },
  ...{ numChannels: 65, summedChannels: 1, topChannelMhz: 1432, channelWidthMhz: 1 },
  ...{ numSamples: 60_000, sampleTimeS: 1e-3 },
};
const known = (arcmin, changes = {}, spin = {}) => ({
  ...{ name: "J0600+00", alias: null, position: { raDeg: 90, decDeg: arcmin / 60 } },
  ...{ positionErrorDeg: 0, dm: 120, dmError: 0, fluxMjy: 1.5 },
  spin: { hz: 2.5, errorHz: 0, hzPerS: 0, epochMjd: 50000, orbitalShift: 0, ...spin },
  ...changes,
});
const burst = (dm, dm_error = 1) => ({ candidate_type: "single_pulse", dm, dm_error });
const pulsar = (hz, dm = 120) => ({
  ...{ candidate_type: "periodic", dm, dm_error: 1 },
  ...{ frequency_hz: hz, period_error_sec: 2e-4 / hz ** 2 },
});

function match(candidate, sources, observation = PARKES) {
  const draft = { ...candidate, findings: [] };
  matchKnownSources([draft], [sources].flat(), observation);
  return [draft.known_source ?? null, draft.findings[0]?.reason ?? null];
}
const isNamed = (...args) => match(...args)[0] !== null;

test("Parkes has a beam of 14' at 1400 MHz, with side lobes under 2%", () => {
  assertNear(60 * beamWidthDeg(PARKES), 13.8, 0.05);
  assert.deepEqual([0, 0.5, 1.3].map(beamGain), [1, 0.5, 0.0175]);
  assertNear(beamGain(4), 7.4e-4, 1e-5);
});

test("a match gives the separation and the catalogue's DM", () => {
  assert.deepEqual(match(pulsar(5.0002, 121), known(3, { alias: "B0557+00" })), [
    "J0600+00",
    "matches J0600+00 (B0557+00, 3.0' from the beam's centre, DM 120) in DM and harmonic 2",
  ]);
});

test("a burst is named only by a source that can show in the beam, at its own DM", () => {
  assert.equal(isNamed(burst(121), known(5)), true);
  assert.deepEqual(match(burst(121), known(57)), [null, null]);
  assert.equal(isNamed(burst(121), known(57, { fluxMjy: 1000 })), true);
  assert.equal(isNamed(burst(121), known(0, { fluxMjy: 0.005 })), false);
  assert.equal(
    isNamed(burst(121), known(0, { fluxMjy: 0.005 }), { ...PARKES, telescope: "FAST" }),
    true,
  );
  assert.equal(isNamed(burst(121), known(5), { ...PARKES, telescope: "FAST" }), false);
  assert.equal(isNamed(burst(121), known(18)), false);
  assert.equal(isNamed(burst(121), known(18, { positionErrorDeg: 0.15 })), true);
  assert.deepEqual(match(burst(130), known(0)), [null, null]);
  assert.equal(isNamed(burst(130, 8), known(0)), true);
  assert.deepEqual(match(burst(95, 30), known(0)), [
    null,
    "its neighbour J0600+00 (0.0' from the beam's centre, DM 120) agrees in DM, but that may be chance",
  ]);
});

test("a period names a pulsar in the side lobes, but not at another DM or an odd ratio", () => {
  assert.equal(isNamed(pulsar(2.5002), known(30)), true);
  assert.deepEqual(match(pulsar(2.5002), known(600)), [null, null]);
  assert.equal(isNamed(pulsar(2.5002), known(300, { fluxMjy: 1000 })), true);
  assert.equal(isNamed(pulsar(2.5 * 7 / 5), known(10)), false);
  assert.match(
    match(pulsar(2.5, 95), known(0)).join(),
    /^,its .* agrees in period, but not in DM$/,
  );
  assert.match(match(pulsar(2.51), known(0)).join(), /^,its .* agrees in DM, but not in period$/);
});

test("a period may be off by its orbit, its slowing and the catalogue's error", () => {
  assert.equal(isNamed(pulsar(300.3), known(0, {}, { hz: 300 })), false);
  assert.equal(isNamed(pulsar(300.3), known(0, {}, { hz: 300, orbitalShift: 1e-3 })), true);
  assert.equal(isNamed(pulsar(300.3), known(0, {}, { hz: 300, errorHz: 0.2 })), true);
  assert.equal(isNamed(pulsar(29.68), known(0, {}, { hz: 30, hzPerS: -3.7e-10 })), true);
  assert.equal(isNamed(pulsar(30), known(0, {}, { hz: 30, hzPerS: -3.7e-10 })), false);
});

test("in a globular cluster the DM names nothing, and the period does", () => {
  const cluster = Array.from(
    { length: 30 },
    (_, at) => known(0, { name: `${at}` }, { hz: 101 + 13 * at }),
  );
  assert.equal(isNamed(burst(120), cluster), false);
  assert.equal(isNamed(pulsar(114 * 5 / 3), cluster), false);
  assert.equal(match(pulsar(114), cluster)[0], "1");
});

test("an ephemeris needs no position to name a period, but a burst needs one", () => {
  const own = fromPar(parsePar("mine.par", "P0 0.4\nDM 120\n"));
  assert.deepEqual(match(pulsar(2.5), own), ["mine", "matches mine (DM 120) in DM and period"]);
  assert.equal(isNamed(pulsar(2.6), own), false);
  assert.equal(isNamed(burst(120), own), false);
});

test("PRESTO's list and psrcat.db give the same sources", () => {
  const list = [
    "#;NAME;;PSRJ;RAJ;;DECJ;;F0;;F1;PEPOCH;DM;;S400;BINARY;PB;A1;ECC",
    ";;;;(hms);;(dms);;(Hz);;(s^-2);(MJD);;;(mJy);;(days);(ltsec);",
    "1;B2357-00;a;J2359-0030;23:59:50.0;0.2;-00:30:00;6;4.000000;2e-6;-1.6E-12;50000;12.5;0.3;74.2;*;*;*;*",
    "2;J0000-00;a;J0000-00;00:00:10;0;-00:31;7;208.768267;0;*;*;*;0;*;BT;1;10;0.6",
    "3;J0100+01;a;J0100+01;01:00;0;+01;0;*;0;*;*;40;0;*;*;*;*;*",
  ].join("\n");
  const database = [
    "#CATALOGUE 0.0\nPSRB B2357-00 a\nPSRJ J2359-0030\nRAJ 23:59:50.0 2 a\nDECJ -00:30:00 6 a",
    "F0 4.000000 2 a\nF1 -1.6E-12\nPEPOCH 50000 a\nDM 12.5 3 a\nS400 74.2 a\n@-----",
    "PSRJ J0000-00\nRAJ 00:00:10\nDECJ -00:31 7\nP0 0.00479 a\nBINARY BT\nPB 1\nA1 10\nECC 0.6\n@--",
    "PSRJ J0100+01\nRAJ 01:00\nDECJ +01\nDM 40\n@--\n",
  ].join("\n");
  const spreadsheet = `My list\r\n${list.replaceAll(";", ",").replace("PSRJ", '"psrj"')}`;
  for (const text of [list, database, spreadsheet]) {
    const [lone, binary, rrat, ...others] = parseCatalogue("cat", text);
    assert.deepEqual([lone.name, lone.alias, binary.alias, others], [
      "J2359-0030",
      "B2357-00",
      null,
      [],
    ]);
    assert.deepEqual([lone.dm, binary.dm, rrat.spin, rrat.positionErrorDeg], [
      12.5,
      null,
      null,
      0.5,
    ]);
    assert.deepEqual([lone.spin.hz, lone.spin.hzPerS, lone.spin.epochMjd], [4, -1.6e-12, 50000]);
    assertNear(lone.position.decDeg, -0.5, 1e-12);
    assertNear(lone.positionErrorDeg, 6 / 3600, 1e-12);
    assertNear(lone.spin.errorHz, 2e-6, 1e-12);
    assertNear(lone.dmError, 0.3, 1e-12);
    assertNear(lone.fluxMjy, 10, 0.01);
    assertNear(binary.positionErrorDeg, 7 / 60, 1e-12);
    assertNear(binary.spin.errorHz, 0.218, 0.001);
    assertNear(binary.spin.orbitalShift, 0.001454, 1e-6);
  }
  const [ecliptic] = parseCatalogue("cat", "PSRJ J0600+23\nELONG 90.000\nELAT 0.000\n");
  assertNear(ecliptic.position.decDeg, 23.439, 0.001);
  assert.throws(() => parseCatalogue("cat", "name,ra\nx,1\n"), /lists no pulsar.*psrcat\.db/);
});
