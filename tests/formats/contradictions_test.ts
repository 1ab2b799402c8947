import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { formatInf, parseInf } from "../../lib/formats/presto/inf.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { encodeSigprocHeader } from "../../lib/formats/raw/sigproc_header.ts";
import { sigprocFields } from "../../lib/formats/raw/sigproc_writer.ts";
import { mjdOf } from "../../lib/observation/epoch.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { assertNear } from "../support/assertions.ts";
import { makeHome } from "../support/home.ts";
import { encodePsrfits, packSamples } from "../support/psrfits_writer.ts";
import { SERIES_INF } from "../support/series.ts";
import { publicDataTest, publicFile, test } from "../support/tiers.ts";

const [CHANNELS, SAMPLES, ROW_SAMPLES] = [256, 1024, 128];
const HEADER = {
  ...DEFAULT_SIMULATION,
  numChannels: CHANNELS,
  channelWidthMhz: 1,
  sampleTimeS: 1e-3,
};

/** `level(noise, channel, sample)`, rounded and clipped as a recorder does. */
function record(bits, isSigned, level) {
  const [random, least] = [new Random(3), isSigned ? -(2 ** (bits - 1)) : 0];
  return new Float32Array(CHANNELS * SAMPLES).map((_, at) => {
    const value = Math.round(level(random.gaussian(), at % CHANNELS, Math.floor(at / CHANNELS)));
    return Math.max(least, Math.min(least + 2 ** bits - 1, value)) + 0;
  });
}

function filterbank(values, bits, { mark, isReversed = false }) {
  const fields = [
    ...sigprocFields({ ...HEADER, bitsPerSample: bits }),
    ...mark ? [["signed", mark]] : [],
  ];
  return Buffer.concat([encodeSigprocHeader(fields), packSamples(values, bits, isReversed)]);
}

function psrfits(
  values,
  bits,
  { mark = 0, isReversed, cards, places = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5] },
) {
  const all = (value) => new Array(CHANNELS).fill(value);
  const rows = places.map((place, row) => ({
    ...{ centreS: place * ROW_SAMPLES * 1e-3, weights: all(1), offsets: all(0), scales: all(1) },
    stored: values.subarray(row * ROW_SAMPLES * CHANNELS, (row + 1) * ROW_SAMPLES * CHANNELS),
  }));
  return encodePsrfits({ ...HEADER, bitsPerSample: bits }, {
    ...{ channelsMhz: all(0).map((_, at) => 1500 - at), polarisation: "AA+BB", rows },
    ...{ rowSamples: ROW_SAMPLES, isLowBitFirst: isReversed, cards: { SIGNINT: mark, ...cards } },
  });
}

async function readBack(bytes) {
  await using home = await makeHome();
  const observation = await readObservation(home.path("data", await home.write("data", bytes)));
  using spectra = await observation.open();
  return { ...observation, values: await spectra.read(0, observation.numSamples) };
}

const noise = (mean, sigma) => (value) => mean + sigma * value;
const sloping = (low, high, sigma) => (value, channel) =>
  low + (high - low) * channel / CHANNELS + sigma * value;
const rippling = (mean, depth, sigma) => (value, channel) =>
  mean + depth * Math.sin(channel / 5) + sigma * value;
/** A flat band, in which each channel has some of its neighbour's noise. */
function leaking(mean) {
  let before = 0;
  return (value) => mean + 0.3 * before + (before = value);
}
const SIGNED = { isSigned: true };

// Name, writer, bits, levels, how they are stored and marked, and the warning. None: an honest file.
const CODINGS = [
  ["SIGPROC's own +1", filterbank, 8, noise(96, 24), { mark: 1 }, /read as unsigned/],
  ["+1, and only a tail past 127", filterbank, 8, noise(75, 20), { mark: 1 }, /read as unsigned/],
  ["+1 on a sloping band", filterbank, 8, sloping(40, 140, 10), { mark: 1 }, /read as unsigned/],
  ["signed, unmarked", filterbank, 8, noise(0, 3), SIGNED, /read as signed/],
  ["signed 16-bit, unmarked", filterbank, 16, noise(0, 900), SIGNED, /read as signed/],
  ["signed 4-bit, unmarked", psrfits, 4, noise(0, 2), SIGNED, /read as signed/],
  ["unsigned under SIGNINT", psrfits, 8, noise(128, 12), { mark: 1 }, /read as unsigned/],
  ["unsigned 16-bit", psrfits, 16, noise(32768, 900), {}, /read as unsigned/],
  [
    "sigpyproc's 4-bit order",
    filterbank,
    4,
    rippling(8, 3, 1.5),
    { isReversed: true },
    /high bits/,
  ],
  [
    "sigpyproc's 2-bit order",
    filterbank,
    2,
    rippling(1.5, 0.4, 1),
    { isReversed: true },
    /high bits/,
  ],
  ["1-bit, low bit first", psrfits, 1, leaking(0.5), { isReversed: true }, /low bits/],
  ["signed, marked -1", filterbank, 8, noise(0, 20), { ...SIGNED, mark: -1 }],
  ["signed 2-bit", psrfits, 2, noise(-0.5, 1), { ...SIGNED, mark: 1 }],
  ["clipped at both ends", filterbank, 8, noise(128, 300), {}],
  ["only 0 and 255", filterbank, 8, (value) => 1e6 * value, {}],
  ["a band from 0 to 255", filterbank, 8, sloping(-10, 270, 6), {}],
  ["4 bits driven hard", psrfits, 4, noise(7.5, 9), {}],
  [
    "a low level and one huge burst",
    filterbank,
    8,
    (value, _, at) => (at < 9 ? 247 : 9) + 3 * value,
    {},
  ],
  [
    "a low level and a huge pulsar",
    filterbank,
    8,
    (value, _, at) => 9 + 3 * value + (at % 50 ? 0 : 900),
    {},
  ],
  ["a rippling 2-bit band", filterbank, 2, rippling(1.5, 0.4, 1), {}],
  [
    "odd and even channels apart",
    filterbank,
    4,
    (value, channel) => 6 + 3 * (channel % 2) + value,
    {},
  ],
];

for (const [name, write, bits, level, storage, warning] of CODINGS) {
  test(`the recorded samples come back: ${name}`, async () => {
    const recorded = record(bits, storage.isSigned, level);
    const { values, warnings, prestoFaults } = await readBack(write(recorded, bits, storage));
    assert.equal(values.findIndex((value, at) => value !== recorded[at]), -1);
    assert.match(warnings.join(), warning ?? /^$/);
    // PRESTO does not read SIGNINT, so a wrong one does it no harm.
    if (warning && !name.includes("SIGNINT")) assert.notDeepEqual(prestoFaults, []);
  });
}

test("2-bit samples that may have the other sign are doubted, and not turned", async () => {
  const recorded = record(2, false, noise(1.5, 4));
  const { values, warnings } = await readBack(filterbank(recorded, 2, {}));
  assert.equal(values.findIndex((value, at) => value !== recorded[at]), -1);
  assert.match(warnings.join(), /driven too hard, or they are signed/);
});

test("PSRFITS row times and channel widths are checked against each other", async () => {
  const recorded = record(8, false, noise(128, 12));
  for (
    const [places, cards, firstRow, numRows, warning] of [
      [[8.5, 9.5], { NSUBOFFS: 8 }, 8, 2, /^$/],
      [[1, 2], {}, 0, 2, /end of each row/],
      [[9, 10], {}, 8, 2, /end of each row/],
      [[9, 11], { NSUBOFFS: 8 }, 8, 3, /end of each row.*1 missing/],
      [[0, 2], {}, 0, 3, /start of each row.*1 missing/],
      [[8, 9], { NSUBOFFS: 8 }, 8, 2, /start of each row/],
      [[0.7, 1.7], {}, 0, 2, /0.20 of a row/],
      [[4.5, 5.5], { NSUBOFFS: 8 }, 4, 2, /NSUBOFFS has 8/],
      [[0.5, 1.5], { TBIN: 0.002 }, 0, 2, /0.128000 s by TSUBINT/],
      [[0.5, 1.5], { CHAN_BW: -256 }, 0, 2, /-256 MHz by CHAN_BW/],
    ]
  ) {
    const found = await readBack(psrfits(recorded, 8, { places, cards }));
    assertNear(
      (mjdOf(found.start) - mjdOf(HEADER.start)) * 86400,
      firstRow * 0.128,
      1e-5,
      `${places}`,
    );
    assert.deepEqual([found.numSamples, found.channelWidthMhz], [numRows * ROW_SAMPLES, 1]);
    assert.match(found.warnings.join(), warning);
  }
});

test("a .inf gives one band, whichever program wrote it", () => {
  const written = (radio, telescope = "GBT") =>
    parseInf(
      "a.inf",
      formatInf({ ...SERIES_INF, telescope, radio: { ...SERIES_INF.radio, ...radio } }),
    );
  for (
    const [writer, inf, isWarned] of [
      ["PRESTO", written({}), false],
      ["peasoup", written({ channelWidthMhz: 256 }, "6"), true],
      ["PulsarX", written({ channelWidthMhz: 256 / 63 }), true],
      ["sigpyproc", written({ channelWidthMhz: -4 }), false],
      [
        "from the top",
        written({ lowChannelMhz: 1532, bandwidthMhz: -256, channelWidthMhz: -4 }),
        true,
      ],
      ["no total", written({ bandwidthMhz: 0 }), false],
    ]
  ) {
    assert.deepEqual([inf.radio, inf.telescope, "warning" in inf], [
      SERIES_INF.radio,
      "GBT",
      isWarned,
    ], writer);
  }
  assert.throws(() => written({ bandwidthMhz: -9000 }), /below 0 MHz/);
});

publicDataTest("no real file is doubted", async () => {
  const empty = ["test_16bit.fil", "empty.fits"];
  for (const folder of ["fil", "psrfits"]) {
    for await (const { name } of Deno.readDir(publicFile(folder))) {
      if (empty.includes(name)) continue;
      assert.deepEqual((await readObservation(publicFile(`${folder}/${name}`))).warnings, [], name);
    }
  }
  for await (const { name } of Deno.readDir(publicFile("timeseries"))) {
    if (!name.endsWith(".inf")) continue;
    const text = await Deno.readTextFile(publicFile(`timeseries/${name}`));
    assert.equal(parseInf(name, text).warning, undefined, name);
  }
});
