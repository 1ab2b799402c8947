import { quote } from "../../errors.ts";
import { formatSexagesimal, parsePosition, type SkyPosition } from "../../observation/sky.ts";
import { telescopeName } from "../../observation/telescopes.ts";
import { badFile, parseNumber, readText } from "../text.ts";

const NOTES_LABEL = "Any additional notes";
const ARTIFICIAL = "None (Artificial Data Set)";

/** PRESTO's description of a time series or its FFT. */
export interface Inf {
  name: string;
  telescope: string;
  instrument: string;
  object: string;
  position: SkyPosition | null;
  observer: string;
  /** As text, because it has more digits than a double keeps. */
  epochMjd: string;
  isBarycentred: boolean;
  numSamples: number;
  sampleTimeS: number;
  /** First and last bin of each stretch of real data; empty if there is no padding. */
  onOffPairs: [number, number][];
  band: string;
  radio: {
    beamArcsec: number;
    dm: number;
    lowChannelMhz: number;
    bandwidthMhz: number;
    numChannels: number;
    channelWidthMhz: number;
  } | null;
  /** The lines that describe another band, as they stood. */
  otherBandLines: [string, string][];
  analyst: string;
  notes: string;
  /** Set where the lines contradicted each other: it says how that was settled. */
  warning?: string;
}

type Radio = NonNullable<Inf["radio"]>;

/**
 * The total bandwidth is what writers agree on. As the channel width peasoup gives the whole band,
 * PulsarX the band over one channel too few, and sigpyproc SIGPROC's negative step.
 */
function settleBand(stated: Radio): Pick<Inf, "radio" | "warning"> {
  const { numChannels } = stated;
  const statedWidthMhz = Math.abs(stated.channelWidthMhz);
  const bandwidthMhz = Math.abs(stated.bandwidthMhz) || numChannels * statedWidthMhz;
  const impliedWidthMhz = numChannels > 0 ? bandwidthMhz / numChannels : statedWidthMhz;
  const isAtOdds = numChannels * Math.abs(statedWidthMhz - impliedWidthMhz) > impliedWidthMhz / 10;
  const channelWidthMhz = isAtOdds ? impliedWidthMhz : statedWidthMhz;
  // A band of negative width runs down from its first channel.
  const isFromTop = stated.bandwidthMhz < 0;
  const lowChannelMhz = stated.lowChannelMhz - (isFromTop ? bandwidthMhz - channelWidthMhz : 0);
  const radio = { ...stated, lowChannelMhz, bandwidthMhz, channelWidthMhz };
  if (!isAtOdds && !isFromTop) return { radio };
  const warning = `The .inf gives ${numChannels} channels of ${stated.channelWidthMhz} MHz in a ` +
    `band of ${stated.bandwidthMhz} MHz. They are taken as ${+channelWidthMhz.toPrecision(8)} ` +
    `MHz wide, from ${+lowChannelMhz.toPrecision(10)} MHz up.`;
  return { radio, warning };
}

const OTHER_BAND_LABEL =
  /^(field-of-view|central energy|energy bandpass|photometric|central wavelength|bandpass)/i;

/** Lines are found by their labels, so order, case and spacing do not matter as they do to PRESTO. */
export function parseInf(path: string, text: string): Inf {
  const [body, notes = ""] = text.split(new RegExp(`^[ \\t]*${NOTES_LABEL}:?`, "im"));
  const lines = body.split("\n").flatMap((line): [string, string][] => {
    // Older labels hold "(1=yes, 0=no)".
    const plain = line.replace(/\(1\s*=\s*yes.{0,3}0\s*=\s*no\)/i, "");
    const at = plain.indexOf("=");
    if (at < 0 || plain.trimStart().startsWith("#")) return [];
    return [[plain.slice(0, at).trim().replace(/\s+/g, " "), plain.slice(at + 1).trim()]];
  });
  const all = (label: string): string[] =>
    lines.filter(([found]) => found.toLowerCase().startsWith(label.toLowerCase())).map((
      [, value],
    ) => value);
  const field = (label: string, fallback = "unset"): string => all(label)[0] || fallback;
  function number(label: string, fallback?: number, least = 0): number {
    const [given] = all(label);
    const value = given === undefined ? fallback : parseNumber(given);
    if (typeof value === "number" && value >= least) return value;
    const cause = given === undefined
      ? `lacks the line "${label}"`
      : `has ${quote(given)} for "${label}"`;
    throw badFile(path, `is no whole .inf file: it ${cause}`);
  }
  const [numSamples, sampleTimeS] = [
    number("Number of bins"),
    number("Width of each time series bin"),
  ];
  if (!Number.isSafeInteger(numSamples) || numSamples === 0 || sampleTimeS === 0) {
    throw badFile(path, `describes ${numSamples} samples of ${sampleTimeS} s`);
  }
  // peasoup writes SIGPROC's number for it.
  const telescope = field("Telescope").replace(/^\d+$/, (id) => telescopeName(Number(id)));
  const band = field("Type of observation", "Radio");
  const isRadio = /^radio/i.test(band) && telescope !== ARTIFICIAL;
  const epochMjd = number("Epoch of observation", 0);
  const epochText = field("Epoch of observation");
  const pairs = all("On/Off bin pair").map((pair) => pair.split(",").map(parseNumber));
  if (pairs.some((pair) => pair.length !== 2 || pair.includes(null))) {
    throw badFile(path, "has an On/Off line that is not two numbers");
  }
  const settled = !isRadio ? { radio: null } : settleBand({
    beamArcsec: parseNumber(field("Beam diameter")) ?? 0,
    dm: number("Dispersion measure"),
    lowChannelMhz: number("Central freq"),
    bandwidthMhz: number("Total bandwidth", undefined, -Infinity),
    numChannels: number("Number of channels"),
    channelWidthMhz: number("Channel bandwidth", undefined, -Infinity),
  });
  if (settled.radio && settled.radio.lowChannelMhz < 0) {
    throw badFile(path, "describes a band that reaches below 0 MHz");
  }
  return {
    name: field("Data file name"),
    telescope,
    instrument: field("Instrument"),
    object: field("Object"),
    position: parsePosition(field("J2000 Right"), field("J2000 Declination")),
    observer: field("Data observed by"),
    epochMjd: /^\d+\.\d+$/.test(epochText) ? epochText : epochMjd.toFixed(15),
    isBarycentred: number("Barycent", 0) !== 0,
    numSamples,
    sampleTimeS,
    onOffPairs: pairs as [number, number][],
    band: isRadio ? "Radio" : band,
    ...settled,
    otherBandLines: lines.filter(([label]) => OTHER_BAND_LABEL.test(label)),
    analyst: field("Data analyzed by"),
    notes: notes.trim(),
  };
}

export async function readInf(path: string): Promise<Inf> {
  return parseInf(path, await readText(path));
}

/** In the order and spacing that PRESTO's C reader needs. */
export function formatInf(inf: Inf): string {
  type Line = [string, string | number];
  const { radio, position } = inf;
  const isReal = inf.telescope !== ARTIFICIAL;
  const source: Line[] = [
    ["Instrument used", inf.instrument],
    ["Object being observed", inf.object],
    ["J2000 Right Ascension (hh:mm:ss.ssss)", formatSexagesimal((position?.raDeg ?? 0) / 15)],
    ["J2000 Declination     (dd:mm:ss.ssss)", formatSexagesimal(position?.decDeg ?? 0)],
    ["Data observed by", inf.observer],
    ["Epoch of observation (MJD)", inf.epochMjd],
    ["Barycentered?           (1 yes, 0 no)", Number(inf.isBarycentred)],
  ];
  const band: Line[] = !radio ? inf.otherBandLines : [
    ["Beam diameter (arcsec)", radio.beamArcsec],
    ["Dispersion measure (cm-3 pc)", radio.dm],
    ["Central freq of low channel (MHz)", radio.lowChannelMhz],
    ["Total bandwidth (MHz)", radio.bandwidthMhz],
    ["Number of channels", radio.numChannels],
    ["Channel bandwidth (MHz)", radio.channelWidthMhz],
  ];
  const lines: Line[] = [
    ["Data file name without suffix", inf.name],
    ["Telescope used", inf.telescope],
    ...isReal ? source : [],
    ["Number of bins in the time series", inf.numSamples],
    ["Width of each time series bin (sec)", inf.sampleTimeS],
    ["Any breaks in the data? (1 yes, 0 no)", Number(inf.onOffPairs.length > 0)],
    ...inf.onOffPairs.map(([on, off], at): Line => [
      `On/Off bin pair #${String(at + 1).padStart(3)}`,
      `${String(on).padEnd(11)}, ${off}`,
    ]),
    ...isReal ? [["Type of observation (EM band)", inf.band] as Line, ...band] : [],
    ["Data analyzed by", inf.analyst],
  ];
  // PRESTO reads these into buffers of fixed size.
  const fit = (value: string | number, length: number): string =>
    String(value).replace(/[^\n -~]/g, "_").slice(0, length);
  const body = lines.map(([label, value], at) =>
    ` ${label.padEnd(39)}=  ${fit(value, at ? 39 : 190)}\n`
  );
  return `${body.join("")} ${NOTES_LABEL}:\n    ${fit(inf.notes, 450)}\n\n`;
}

/** How many samples are data; PRESTO pads a series to a length that suits the FFT. */
export function realSamples({ onOffPairs, numSamples }: Inf): number {
  const lastStretch = onOffPairs.findLast(([on, off]) => off > on);
  return lastStretch ? Math.min(lastStretch[1] + 1, numSamples) : numSamples;
}
