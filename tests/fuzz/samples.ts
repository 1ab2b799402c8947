// A small valid file of each format. Those in tests/fixtures/fuzz are PRESTO's or NumPy's, of simulations.
import { encode as encodePng } from "fast-png";
import { encodeMask } from "../../lib/formats/presto/mask.ts";
import { newPfd, writePfd } from "../../lib/formats/folds/pfd.ts";
import { formatProfile } from "../../lib/formats/folds/profile.ts";
import { formatGroups } from "../../lib/formats/pulses/pulse_groups.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { encodeSigprocHeader } from "../../lib/formats/raw/sigproc_header.ts";
import { sigprocFields } from "../../lib/formats/raw/sigproc_writer.ts";
import { formatSinglepulse } from "../../lib/formats/pulses/singlepulse.ts";
import { writeBurstSpd } from "../../lib/formats/pulses/spd_cut.ts";
import { formatWeights } from "../../lib/formats/presto/weights.ts";
import { DEFAULT_SIMULATION, simulateCounts } from "../../lib/search/simulation/simulated_file.ts";
import { encodePsrfits } from "../support/psrfits_writer.ts";
import { writeSeries } from "../support/series.ts";
import { mjdOf } from "../../lib/observation/epoch.ts";

const GRID = { numChannels: 8, channelWidthMhz: 32, sampleTimeS: 1e-3, numSamples: 4096 };
const HEADER = { ...DEFAULT_SIMULATION, ...GRID };
const BURST = { timeS: 2, dm: 50, widthS: 0.004, snr: 30 };
const EVENTS = [40, 45, 50, 55, 60].map((dm) => (
  { dm, sigma: 20 - Math.abs(dm - 50), timeS: 2, sample: 2000, widthSamples: 4 }
));
const FIXTURES = [
  "series_ACCEL_0",
  "series_ACCEL_0.cand",
  "series_ACCEL_0.txtcand",
  "series.bestprof",
  "pickled.spd",
];

const bytesOf = (...arrays) =>
  Uint8Array.from(arrays.flatMap((array) => [...new Uint8Array(array.buffer)]));
const filled = (length, value) => Float64Array.from({ length }, (_, at) => value(at));

function psrfits() {
  const next = simulateCounts(HEADER);
  const [ones, zeros] = [filled(8, () => 1), filled(8, () => 0)];
  const rows = [0.5, 1.5, 2.5, 3.5].map((at) => (
    { centreS: at * 0.256, weights: ones, offsets: zeros, scales: ones, stored: next(256) }
  ));
  const channelsMhz = filled(8, (at) => HEADER.topChannelMhz - 32 * at);
  return encodePsrfits(HEADER, { channelsMhz, polarisation: "AA+BB", rowSamples: 256, rows });
}

/** Two polarisations of 4 bits in a rising band, with a row missing. */
function unusualPsrfits() {
  const rows = [0.5, 1.5, 3.5].map((at) => ({
    ...{ centreS: at * 0.256, weights: filled(8, () => 1) },
    ...{ offsets: filled(16, () => 3), scales: filled(16, () => 0.5) },
    stored: filled(256 * 16, (at) => at * at % 13),
  }));
  const table = { channelsMhz: filled(8, (at) => 1308 + 32 * at), rowSamples: 256, rows };
  return encodePsrfits({ ...HEADER, bitsPerSample: 4 }, { ...table, polarisation: "AABB" });
}

/** Two bits, with a table of frequencies and a key of its writer's own. */
function unusualFilterbank() {
  const table = [1308, 1340, 1372].map((mhz) => ["fchannel", mhz]);
  const fields = sigprocFields({ ...HEADER, numChannels: 3, bitsPerSample: 2 }).set("nifs", 2);
  const head = encodeSigprocHeader([
    ...[...fields, ["gain", 0.5], ["FREQUENCY_START", null], ...table, ["FREQUENCY_END", null]],
  ]);
  return bytesOf(head, Uint8Array.from(filled(1536, (at) => at * at % 251)));
}

function fold() {
  const spin = { frequencyHz: 10, frequencyDerivativeHzS: 0 };
  const cube = {
    ...{ numParts: 4, numSubbands: 2, numBins: 16, sampleTimeS: 1e-3, ...spin },
    sums: filled(128, (at) => 6400 + 8 * Math.sin(at * at) + (at % 16 === 5 ? 90 : 0)),
    counts: filled(8, () => 1024),
    means: filled(8, () => 100),
    variances: filled(8, () => 1),
    subbandMhz: Float64Array.of(1404, 1532),
  };
  const names = { fileName: "a.pfd", dataFile: "a.fil" };
  return newPfd({ cube, best: { dm: 5, ...spin }, header: HEADER, ...names });
}

function contents() {
  const polyco = (mjd) =>
    `1234+56 24-Feb-23 0.00 ${mjd} 50.0 -0.421-11.151\n -219.8 26.9 gbt 60 3 1400.0\n 1D-9 2e-4 3e-6\n`;
  return {
    "a.fits": psrfits(),
    "unusual.fits": unusualPsrfits(),
    "unusual.fil": unusualFilterbank(),
    "series.fil": bytesOf(
      encodeSigprocHeader(sigprocFields({ ...HEADER, numChannels: 1, bitsPerSample: 32 })),
      Float32Array.from(filled(1024, (at) => Math.sin(at * at))),
    ),
    "a.png": encodePng({ width: 8, height: 8, data: Uint8Array.from(filled(256, (at) => at)) }),
    "a.zapchans": "2\n4:6,0\n",
    "a.mask": encodeMask({
      ...{ timeSigma: 10, frequencySigma: 4, startMjd: mjdOf(HEADER.start), intervalS: 1.024 },
      ...{ lowChannelMhz: 1308, channelWidthMhz: 32, numChannels: 8, intervalSamples: 1024 },
      ...{ zappedChannels: Int32Array.of(2), zappedIntervals: Int32Array.of(3) },
      intervals: [Int32Array.of(2), Int32Array.of(2, 5), Int32Array.of(2), "all"],
    }),
    "a.stats": bytesOf(
      Int32Array.of(8, 4, 1024, 5, 2),
      Float32Array.from(filled(96, (at) => 10 + Math.sin(at))),
    ),
    "a.par": "PSRJ J1234+5645\nRAJ 12:34:00\nDECJ -00:45:00\nF0 200 1 1d-9\nF1 -1e-15\n" +
      "PEPOCH 60000\nDM 50\nBINARY BT\nPB 0.1\nA1 2\nECC 0.1\nT0 60000\nOM 30\nOMDOT 2\n",
    "ell1.par": "PSR B1234+56\nELONG 150.5\nELAT 50.5\nP0 0.005\nP1 1e-20\nPEPOCH 60000\nDM 5\n" +
      "UNITS TCB\nBINARY ELL1\nFB0 1e-4\nA1 2\nTASC 60000\nEPS1 1e-5\nEPS2 2e-5\n",
    "a.polycos": [60_000, 60_000.04].map(polyco).join(""),
    "a.birds": "# mains\n60.0 0.1 3 1 0\n 28.7 0.02\n",
    "a.zaplist": "B 29.946 0.01\n 50 0.5\n",
    "a.weights": formatWeights(8, [2, 3]),
    "a.prof": formatProfile(filled(16, (at) => Math.exp(-((at - 5) ** 2)))),
    "a.gaussians": "const = 0.0\nphas1 = 0.5\nfwhm1 = 0.05\nampl1 = 1.0\n",
    "series.singlepulse": formatSinglepulse(EVENTS),
    "groups.txt": formatGroups([{ rank: 6, events: EVENTS }]),
    "a.tim": "FORMAT 1\na 1400.0 60000.123456789 2.5 gbt\na 1400.0 60000.223456789 2.5 gbt\n",
    "a.periods": "MJD,P,error\n60000.1,0.0047,2e-9\n60001.3,0.0047001,2e-9,-3.2,0.5\n",
    "a.events": "0.5\n1.25\n2.75\n",
    "ddplan.txt": "  Low DM    High DM     dDM  DownSamp   #DMs  WorkFract\n" +
      "    0.000    100.000    0.50       1     200    1\n" +
      "fold.pfd 1400.0 60000.123456789 2.5\nAmount complete = 50%\n",
    "orbits.cand": bytesOf(Float64Array.of(4096, 4.096, 0, 64, 10, 20, 2, 7.5, 0.027, 0.5)),
    "orbits.txt": "1 7.5 0.5 0.027 0 0 0 0 0 0 0 harmonic of 2\n",
    "candidates.json": JSON.stringify({
      ...{ format_version: 1, engine: "builtin", input_files: ["a.fil"], candidates: [] },
      coverage: {
        ...{ dm_low: 0, dm_high: 9, num_dms: 2, seconds_searched: 4, pct_masked: 0 },
        ...{ frame: "topocentric", not_searched: [] },
      },
    }),
  };
}

/** Fills a home's data folder, and gives each file's bytes by name. */
export async function writeSamples(home) {
  const path = (name) => home.path("data", name);
  await home.simulate("a.fil", { ...GRID, signals: [BURST] });
  await writeBurstSpd(path("a.spd"), await readObservation(path("a.fil")), BURST);
  await writePfd(path("a.pfd"), fold());
  for (const [seed, stem] of ["series", "other"].entries()) {
    await writeSeries(home, stem, { numSamples: 4096, seed });
    await Deno.copyFile(path(`${stem}.dat`), path(`${stem}.fft`));
  }
  for (const [name, content] of Object.entries(contents())) await home.write(name, content);
  for (const name of FIXTURES) {
    await Deno.copyFile(new URL(`../fixtures/fuzz/${name}`, import.meta.url), path(name));
  }
  const names = [...Deno.readDirSync(home.path("data"))].map(({ name }) => name).sort();
  return new Map(names.map((name) => [name, Deno.readFileSync(path(name))]));
}
