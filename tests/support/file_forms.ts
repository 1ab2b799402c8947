/** One simulated observation in every form in which observers have their files. */
import { Buffer } from "node:buffer";
import { encodeSigprocHeader } from "../../lib/formats/raw/sigproc_header.ts";
import { sigprocFields } from "../../lib/formats/raw/sigproc_writer.ts";
import { countsFor, DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { channelMhz } from "../../lib/signal/dedispersion/dispersion.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { simulate } from "../../lib/signal/simulation/simulation.ts";
import { encodePsrfits, packSamples } from "./psrfits_writer.ts";
import { mjdOf } from "../../lib/observation/epoch.ts";

export const PULSAR = { periodS: 0.0731, dm: 80, snr: 40, widthS: 0.003 };
const GRID = { numChannels: 32, channelWidthMhz: 8, sampleTimeS: 0.001, numSamples: 16384 };
const ROW_SAMPLES = 512;

/**
 * Counts as [time][polarisation][channel] in the file's order. Two hands share the signal and
 * differ in noise; what follows them, or follows Stokes I, is a loud hum that must not be read.
 */
function storedCounts(header, { polarisation = "AA+BB", isAscending, isSigned }) {
  const { numChannels, numSamples, bitsPerSample: bits } = header;
  const sky = simulate({ ...header, signals: [PULSAR] })(numSamples);
  const numPolarisations = { "AA+BB": 1, AABB: 2 }[polarisation] ?? 4;
  const numSummed = polarisation.startsWith("AABB") ? 2 : 1;
  const { mean, sigma } = countsFor(bits);
  const toCount = (value) =>
    bits === 32
      ? mean + sigma * value
      : Math.max(0, Math.min(2 ** bits - 1, Math.round(mean + sigma * value))) -
        (isSigned ? 2 ** (bits - 1) : 0);
  const stored = new Float32Array(sky.length * numPolarisations);
  const random = new Random(7);
  for (let at = 0; at < sky.length; at++) {
    const [sample, channel] = [Math.floor(at / numChannels), at % numChannels];
    const place = sample * numPolarisations * numChannels +
      (isAscending ? numChannels - 1 - channel : channel);
    const apart = numSummed === 2 ? random.gaussian() : 0;
    for (let hand = 0; hand < numPolarisations; hand++) {
      const shared = (sky[at] + (hand ? -apart : apart)) / Math.sqrt(numSummed);
      stored[place + hand * numChannels] = toCount(hand < numSummed ? shared : Math.sin(sample));
    }
  }
  return { stored, numPolarisations, numSummed };
}

/** What a reader must give: [time][channel from the top]. */
function totalOf(values, { numChannels }, { numPolarisations, numSummed, isAscending }) {
  return new Float32Array(values.length / numPolarisations).map((_, at) => {
    const channel = isAscending ? numChannels - 1 - at % numChannels : at % numChannels;
    const place = (at - at % numChannels) * numPolarisations + channel;
    return values[place] + (numSummed === 2 ? values[place + numChannels] : 0);
  });
}

function channelsOf(header, isAscending) {
  const mhz = Array.from({ length: header.numChannels }, (_, at) => channelMhz(header, at));
  return isAscending ? mhz.reverse() : mhz;
}

/** `spans` are the first and the end sample of each file; `keys` change the header. */
function sigproc(header, options) {
  const { isAscending, isSigned, keys = {}, hasTable, spans = [[0, header.numSamples]] } = options;
  const { stored, ...layout } = storedCounts(header, options);
  const width = header.numChannels * layout.numPolarisations;
  const flagged = (value) =>
    stored.map((count, at) => at % width === options.flagged ? value : count);
  const [written, read] = [flagged(NaN), flagged(0)];
  const channelsMhz = channelsOf(header, isAscending);
  const band = hasTable
    ? [["FREQUENCY_START", null], ...channelsMhz.map((mhz) => ["fchannel", mhz])]
      .concat([["FREQUENCY_END", null]])
    : [["fch1", channelsMhz[0]], ["foff", channelsMhz[1] - channelsMhz[0]]];
  const contents = spans.map(([first, end]) => {
    const { fch1: _first, foff: _step, ...fields } = {
      ...Object.fromEntries(sigprocFields(header)),
      tstart: mjdOf(header.start) + first * header.sampleTimeS / 86400,
      nifs: layout.numPolarisations,
      ...isSigned && { signed: 1 },
      ...keys,
    };
    return Buffer.concat([
      encodeSigprocHeader([...Object.entries(fields), ...band]),
      packSamples(written.subarray(first * width, end * width), header.bitsPerSample, false),
    ]);
  });
  return { contents, samples: totalOf(read, header, { ...layout, isAscending }), spans };
}

/** From the row `scaledFrom` on, each row and channel has its own scale and offset. */
function psrfits(header, options) {
  const { isAscending, polarisation = "AA+BB", scaledFrom = Infinity, cards, timeInRow = 0.5 } =
    options;
  const { spans = [[0, header.numSamples]], hasTimes = true, isOneFile = false } = options;
  const { numChannels, sampleTimeS } = header;
  const { stored: counts, ...layout } = storedCounts(header, options);
  const width = numChannels * layout.numPolarisations;
  const values = new Float32Array(counts.length);
  const rows = Array.from({ length: header.numSamples / ROW_SAMPLES }, (_, row) => {
    const isScaled = row >= scaledFrom;
    const column = (value) => Array.from({ length: width }, (_, at) => value(at));
    // The stored level wanders from row to row, and the offsets put that right.
    const shifts = column((at) => isScaled ? (row + at) % 5 * 8 : 0);
    const scales = column(() => isScaled && row % 2 === 0 ? 2 : 1);
    const offsets = shifts.map((shift, at) => -shift * scales[at]);
    const weights = column((at) => scaledFrom === 0 && at === 5 ? 0 : 1).slice(0, numChannels);
    const first = row * ROW_SAMPLES * width;
    const stored = counts.slice(first, first + ROW_SAMPLES * width).map((count, at) => {
      const [scale, shift] = [scales[at % width], shifts[at % width]];
      // Halves go to the even number, so that rounding adds no level of its own.
      const level = scale === 1 ? count : count % 2 ? 2 * Math.round(count / 4) : count / 2;
      values[first + at] = (level - (cards?.ZERO_OFF ?? 0)) * scale * weights[at % numChannels];
      return level + shift;
    });
    if (options.flagged) scales[options.flagged] = NaN;
    const centreS = hasTimes ? (row + timeInRow) * ROW_SAMPLES * sampleTimeS : 0;
    return { centreS, weights, offsets, scales, stored };
  });
  const parts = spans.map(([first, end]) => rows.slice(first / ROW_SAMPLES, end / ROW_SAMPLES));
  const table = { ...options, channelsMhz: channelsOf(header, isAscending), polarisation };
  const contents = (isOneFile ? [parts.flat()] : parts)
    .map((part) => encodePsrfits(header, { ...table, rowSamples: ROW_SAMPLES, rows: part }));
  return { contents, samples: totalOf(values, header, { ...layout, isAscending }), spans };
}

const HALVES = [[0, 7168], [7168, 16384]];
const WITH_GAP = [[0, 7168], [8192, 16384]];
const COPIED = { isCopied: true };

// Name, writer, changes to the header, and options. `isCopied`: PRESTO would misread it as it is.
const FORMS = [
  ...[1, 2, 4, 8, 16, 32].map((bits) => [`${bits}-bit`, sigproc, { bitsPerSample: bits }]),
  ["ascending", sigproc, {}, { isAscending: true, ...COPIED }],
  ["two polarisations", sigproc, {}, { polarisation: "AABB", ...COPIED }],
  ["four polarisations", sigproc, { bitsPerSample: 4 }, { polarisation: "AABBCRCI", ...COPIED }],
  ["37 channels", sigproc, { numChannels: 37 }],
  ["33 channels of 2 bits", sigproc, { numChannels: 33, bitsPerSample: 2 }, COPIED],
  ["signed", sigproc, {}, { isSigned: true, ...COPIED }],
  ["unsigned, marked +1", sigproc, {}, { keys: { signed: 1 }, ...COPIED }],
  ["a channel of NaN", sigproc, { bitsPerSample: 32 }, { flagged: 9, ...COPIED }],
  ["extra keys", sigproc, {}, { keys: { period: 0.1, beam_gain: 2.5, note: "x y" }, ...COPIED }],
  ["frequency table", sigproc, {}, { hasTable: true, ...COPIED }],
  ["unknown telescope", sigproc, { telescope: "Unknown" }, { keys: { telescope_id: 77 } }],
  ["very short", sigproc, { numSamples: 2300 }],
  ["two files", sigproc, {}, { spans: HALVES }],
  ["two files with a gap", sigproc, {}, { spans: WITH_GAP, ...COPIED }],
  ["long name", sigproc, {}, { fileName: `Nançay ${"relevé d'été ".repeat(13)}_DM7.00.FIL` }],
  ["PSRFITS scaled and weighted", psrfits, {}, { scaledFrom: 0 }],
  ["PSRFITS scaled late", psrfits, {}, { scaledFrom: 3, ...COPIED }],
  ["PSRFITS with a scale of NaN", psrfits, {}, { scaledFrom: 0, flagged: 5, ...COPIED }],
  ["PSRFITS 2-bit", psrfits, { bitsPerSample: 2 }, { cards: { ZERO_OFF: 1.5 }, fileName: "a.SF" }],
  ["PSRFITS 4-bit AABBCRCI", psrfits, { bitsPerSample: 4 }, { polarisation: "AABBCRCI" }],
  ["PSRFITS 16-bit AABB", psrfits, { bitsPerSample: 16 }, { polarisation: "AABB", isSigned: true }],
  ["PSRFITS IQUV", psrfits, {}, { polarisation: "IQUV", scaledFrom: 0 }],
  ["PSRFITS 32-bit ascending", psrfits, { bitsPerSample: 32 }, { isAscending: true }],
  ["PSRFITS signed", psrfits, {}, { isSigned: true, cards: { SIGNINT: 1 }, ...COPIED }],
  ["PSRFITS signed 4-bit", psrfits, { bitsPerSample: 4 }, {
    isSigned: true,
    cards: { SIGNINT: 1 },
    ...COPIED,
  }],
  ["PSRFITS of Parkes's 1-bit filterbank", psrfits, { bitsPerSample: 1, telescope: "PARKES" }, {
    backend: "FB_1BIT",
    isLowBitFirst: true,
  }],
  ["PSRFITS timed at the rows' ends", psrfits, {}, { timeInRow: 1, ...COPIED }],
  ["PSRFITS missing rows", psrfits, {}, { spans: WITH_GAP, isOneFile: true, ...COPIED }],
  ["PSRFITS without times", psrfits, {}, { hasTimes: false, ...COPIED }],
  ["PSRFITS two files", psrfits, {}, { spans: HALVES }],
];

/** `write(home)` gives the files' names, last first, the samples, and the spans that were recorded. */
export const FILE_FORMS = FORMS.map(([name, encode, changes, options = {}]) => {
  const header = { ...DEFAULT_SIMULATION, ...GRID, ...changes };
  async function write(home) {
    const { contents, ...truth } = encode(header, options);
    const suffix = encode === psrfits ? "fits" : "fil";
    const files = await Promise.all(
      contents.map((bytes, at) =>
        home.write(options.fileName ?? `${name} ${at + 1}.${suffix}`, bytes)
      ),
    );
    return { files: files.reverse(), ...truth };
  }
  return { name, header, isCopied: options.isCopied ?? false, write };
});
