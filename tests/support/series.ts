import { formatInf } from "../../lib/formats/presto/inf.ts";
import { readFloats } from "../../lib/formats/presto/series.ts";
import { Random } from "../../lib/signal/statistics/random.ts";

export const SERIES_INF = {
  name: "series",
  telescope: "GBT",
  instrument: "unset",
  object: "SYNTHETIC",
  position: { raDeg: 188.5, decDeg: 56.75 },
  observer: "unset",
  epochMjd: "60100.000000000000000",
  isBarycentred: false,
  numSamples: 2 ** 16,
  sampleTimeS: 1e-3,
  onOffPairs: [],
  band: "Radio",
  radio: {
    beamArcsec: 500,
    dm: 50,
    lowChannelMhz: 1280,
    bandwidthMhz: 256,
    numChannels: 64,
    channelWidthMhz: 4,
  },
  otherBandLines: [],
  analyst: "unset",
  notes: "",
};

/** How fast the GBT recedes from that position on that date, over c, by PRESTO 6's barycentring. */
export const SERIES_VELOCITY = 5.7944e-5;

/** A Gaussian pulse of unit height at every whole turn. */
export function pulseAt(turns, widthTurns = 0.08) {
  return Math.exp(-4 * Math.LN2 * ((turns - Math.round(turns)) / widthTurns) ** 2);
}

/** Puts a .dat of unit noise plus `signal(seconds)`, and its .inf, in a home's data folder. */
export async function writeSeries(home, stem, { signal = () => 0, seed = 1, ...changes } = {}) {
  const inf = { ...SERIES_INF, ...changes, name: stem };
  const random = new Random(seed);
  const samples = new Float32Array(inf.numSamples)
    .map((_, at) => 100 + random.gaussian() + signal((at + 0.5) * inf.sampleTimeS));
  await home.write(`${stem}.inf`, formatInf(inf));
  return await home.write(`${stem}.dat`, new Uint8Array(samples.buffer));
}

/** The same, transformed by PRESTO; gives the path of the .fft. */
export async function writeSpectrum(server, stem, options) {
  const input_file = await writeSeries(server.home, stem, options);
  const fft = await server.run("realfft", { input_file });
  return fft.product(fft.result.fft_file);
}

/** The highest power within two bins of a frequency, over that of unit noise. */
export async function powerNear(path, frequencyHz, { numSamples, sampleTimeS } = SERIES_INF) {
  const bin = Math.round(frequencyHz * numSamples * sampleTimeS);
  const parts = await readFloats(path, 2 * (bin - 2), 10);
  const powers = [0, 2, 4, 6, 8].map((at) => parts[at] ** 2 + parts[at + 1] ** 2);
  return Math.max(...powers) / numSamples;
}

/** Text as a Windows editor saves it: with a byte-order mark, CRLF and tabs. */
export function asSavedOnWindows(text) {
  return `\ufeff${text.replaceAll("\n", "\r\n").replaceAll(" ", "\t")}`;
}
