import { readHead } from "../files.ts";
import { isBestprofText } from "./folds/bestprof.ts";
import { isGzip, plainName, readContent } from "./gzip.ts";
import { findRawFormat, RAW_NAME } from "./raw/formats.ts";
import { isGroupsText } from "./pulses/pulse_groups.ts";
import { statsBytes } from "./presto/rfi_stats.ts";
import { isTimText } from "./timing/toa_line.ts";
import { badFile, decodeText, rowsOf, SAVE_AS_UTF8 } from "./text.ts";

const HEAD_BYTES = 64 * 1024;

interface Sample {
  head: Uint8Array;
  view: DataView;
  sizeBytes: number;
  /** Empty for a binary file. */
  text: string;
  /** Whole lines that are neither blank nor comments, as their words. */
  rows: string[][];
}

function ints({ view }: Sample, offset: number, count: number, isLittleEndian = true): number[] {
  if (offset + 4 * count > view.byteLength) return new Array(count).fill(-1);
  return Array.from({ length: count }, (_, at) => view.getInt32(offset + 4 * at, isLittleEndian));
}

function isPfd(sample: Sample): boolean {
  return [true, false].some((isLittleEndian) => {
    const counts = ints(sample, 0, 13, isLittleEndian);
    const firstName = sample.head.subarray(52, 52 + counts[12]);
    return counts.every((count, at) => count >= (at < 3 ? 0 : 1) && count < 2 ** 20) &&
      firstName.every((code) => code >= 32);
  });
}

function isMask(sample: Sample): boolean {
  if (!ints(sample, 48, 3).every((count) => count > 0 && count < 2 ** 26)) return false;
  const [timeSigma, frequencySigma, mjd] = [0, 8, 16].map((at) => sample.view.getFloat64(at, true));
  return [timeSigma, frequencySigma].every((sigma) => sigma > 0.01 && sigma < 1e6) && mjd < 1e6;
}

function isStats(sample: Sample): boolean {
  const [numChannels, numIntervals] = ints(sample, 0, 2);
  return numChannels > 0 && sample.sizeBytes === statsBytes(numChannels, numIntervals);
}

function startsWith(magic: string): (sample: Sample) => boolean {
  return ({ head }) => [...magic].every((letter, at) => head[at] === letter.charCodeAt(0));
}

function holds(pattern: RegExp): (sample: Sample) => boolean {
  return ({ text }) => pattern.test(text);
}

function allRows(pattern: RegExp): (sample: Sample) => boolean {
  return ({ rows }) => rows.length > 0 && rows.every((words) => pattern.test(words.join(" ")));
}

/** Birdies may have five columns too, but theirs end in a flag where an event has its width. */
function isSinglepulse(sample: Sample): boolean {
  return /^#\s*DM\s+Sigma/im.test(sample.text) ||
    (allRows(/^[\d.]+ \S+ [\d.]+ \d+ [1-9]\d*$/)(sample) && sample.rows.some((row) => +row[3] > 1));
}

/** The first that fits wins. A name decides only where the content cannot. */
const KINDS = {
  raw: { fits: ({ head }) => findRawFormat(head) !== undefined, name: RAW_NAME },
  png: { fits: startsWith("\x89PNG"), name: /\.png$/ },
  postscript: { fits: startsWith("%!PS") },
  spd: { fits: startsWith("PK\x03\x04"), name: /\.spd$/ },
  stats: { fits: isStats, name: /\.stats$/ },
  pfd: { fits: isPfd, name: /\.pfd$/ },
  mask: { fits: isMask, name: /\.mask$/ },
  accel: { fits: holds(/^Cand\s+Sigma\s+Power/m), name: /accel_\d+(_jerk_\d+)?$/ },
  bestprof: { fits: ({ text }) => isBestprofText(text), name: /\.bestprof$/ },
  inf: { fits: holds(/^[ \t]*Number of bins in the time series/im), name: /\.inf$/ },
  groups: { fits: ({ text }) => isGroupsText(text), name: /\.groups$/ },
  singlepulse: { fits: isSinglepulse, name: /\.singlepulse$/ },
  par: { fits: holds(/^[ \t]*[FP]0[ \t]+[-+\d.]/im), name: /\.par$/ },
  polycos: { fits: holds(/^\s*\S+\s+\d+-[a-z]{3}-\d+\s+[\d.]+\s+[\d.]+\s/i), name: /\.polycos$/ },
  toas: { fits: ({ text }) => isTimText(text), name: /\.(tim|toa)$/ },
  profile: { fits: holds(/^[ \t]*fwhm\w*[ \t]*=/im), name: /\.(prof|gaussians)$/ },
  events: { fits: allRows(/^[-+]?[\d.]+([ed][-+]?\d+)?$/i), name: /\.events$/ },
  birds: {
    fits: allRows(/^(p(sr)? \S+ \d+|b? ?(?!0 )[\d.][-+\d.ed]*( [-+\d.ed]+){1,4})$/i),
    name: /\.(birds|zaplist)$/,
  },
  // These have no header.
  weights: { name: /\.weights$/ },
  channels: { name: /\.(zapchans|ignorechan)$/ },
  dat: { name: /\.dat$/ },
  fft: { name: /\.fft$/ },
  cand: { name: /(?<!_bin\d+)\.cand$/ },
} satisfies Record<string, { fits?(sample: Sample): boolean; name?: RegExp }>;

export type FileKind = keyof typeof KINDS;

/** Text that may be nothing but numbers, and then looks like birdies or event times. */
const BARE_TABLES: (FileKind | undefined)[] = [
  "birds",
  "events",
  "singlepulse",
  "toas",
  "profile",
  "weights",
  "channels",
];

async function readSample(path: string): Promise<Sample> {
  const head = await readContent(path, HEAD_BYTES);
  if (!head) throw badFile(path, "is a cut or damaged gzip file");
  const isPacked = isGzip(await readHead(path, 2));
  const size = isPacked ? head.length : (await Deno.stat(path)).size;
  const decoded = decodeText(head);
  const text = decoded.includes("\0") ? "" : decoded;
  const wholeLines = size >= HEAD_BYTES ? text.slice(0, text.lastIndexOf("\n") + 1) : text;
  const rows = Array.from(rowsOf(wholeLines), ({ words }) => words);
  if (isPacked && size > 0 && text === "") {
    throw badFile(
      path,
      "is a compressed archive or binary file, and only text and PostScript are read compressed",
      "Unpack it first, with tar xzf or gunzip.",
    );
  }
  return { head, view: new DataView(head.buffer, 0, head.length), sizeBytes: size, text, rows };
}

/** `name` is the one by which the user knows the file. Only its first 64 kB are read. */
export async function findFileKind(path: string, name: string): Promise<FileKind> {
  const sample = await readSample(path);
  const kinds = Object.entries(KINDS) as [FileKind, { fits?(s: Sample): boolean; name?: RegExp }][];
  const named = kinds.find(([, kind]) => kind.name?.test(plainName(name).toLowerCase()))?.[0];
  // An empty list says that there were no events, or no bad channels.
  if (sample.sizeBytes === 0 && named !== "singlepulse" && named !== "channels") {
    throw badFile(name, "is empty", "If it is a cloud placeholder, download it first.");
  }
  const found = kinds.find(([, kind]) => kind.fits?.(sample))?.[0];
  const isNameBetter = (found === "birds" || found === "events") && BARE_TABLES.includes(named);
  const kind = isNameBetter ? named : found ?? named;
  if (kind) return kind;
  throw badFile(
    name,
    "is in no format that is known here",
    "Known are raw data, PRESTO's products, and .par, .birds, .zaplist, .tim and .events files. " +
      SAVE_AS_UTF8,
  );
}
