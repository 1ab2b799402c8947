import { quote } from "../../errors.ts";
import { badFile, parseNumber, readText, rowsOf, wordsOf } from "../text.ts";

const MAX_BANDS = 200_000;
const LAYOUT = "Each line is `frequency width [harmonics [grow [barycentric]]]` in Hz, " +
  "`B frequency width`, or `P pulsar harmonics`.";

/** A range of Fourier frequencies to blank. */
export interface ZapBand {
  frequencyHz: number;
  /** The whole width, centred on the frequency. */
  widthHz: number;
  /** True for a pulsar's frequency; interference is topocentric. */
  isBarycentric: boolean;
}

/** A .birds file or a .zaplist: a zaplist is a list of birds without harmonics. */
export interface Birds {
  /** Every harmonic written out, in order of frequency. */
  bands: ZapBand[];
  /** Named pulsars, whose frequencies only PRESTO's catalogue knows. */
  pulsars: { name: string; numHarmonics: number }[];
}

function isCount(value: number | null): value is number {
  return Number.isInteger(value) && value! >= 1 && value! <= MAX_BANDS;
}

function parseBands(line: string): ZapBand[] | null {
  const isMarked = /^b/i.test(line);
  const numbers = wordsOf(line.slice(Number(isMarked))).map(parseNumber);
  if (numbers.length < 2 || numbers.length > 5 || numbers.includes(null)) return null;
  const [frequencyHz, widthHz, count = 1, grows = 0, barycentric = 0] = numbers as number[];
  const isInRange = frequencyHz > 0 && frequencyHz < 1e9 && widthHz >= 0 && widthHz < 1e9;
  if (!isInRange || !isCount(count)) return null;
  return Array.from({ length: count }, (_, at) => ({
    frequencyHz: frequencyHz * (at + 1),
    widthHz: grows ? widthHz * (at + 1) : widthHz,
    isBarycentric: isMarked || barycentric !== 0,
  }));
}

function parsePulsar(line: string): Birds["pulsars"][number] | null {
  const [, name, count] = line.match(/^p(?:sr)?\s+([\w+.-]{1,20})\s+(\S+)$/i) ?? [];
  const numHarmonics = parseNumber(count);
  return isCount(numHarmonics)
    ? { name: name.replace(/^[bj]/, (c) => c.toUpperCase()), numHarmonics }
    : null;
}

export function parseBirds(path: string, text: string): Birds {
  const { bands, pulsars }: Birds = { bands: [], pulsars: [] };
  for (const { line, lineNumber } of rowsOf(text)) {
    const [pulsar, lineBands] = [parsePulsar(line), parseBands(line)];
    if (!pulsar && !lineBands) {
      throw badFile(path, `has ${quote(line)} on line ${lineNumber}, which is no birdie`, LAYOUT);
    }
    if (pulsar) pulsars.push(pulsar);
    for (const band of lineBands ?? []) bands.push(band);
    if (bands.length > MAX_BANDS) throw badFile(path, `lists over ${MAX_BANDS} birdies`, LAYOUT);
  }
  if (bands.length + pulsars.length === 0) throw badFile(path, "lists no birdie", LAYOUT);
  return { bands: bands.sort((a, b) => a.frequencyHz - b.frequencyHz), pulsars };
}

export async function readBirds(path: string): Promise<Birds> {
  return parseBirds(path, await readText(path));
}

function plain(value: number): string {
  return String(Number(value.toPrecision(14)));
}

/** As zapbirds and accelsearch read it. */
export function formatZaplist(bands: ZapBand[]): string {
  const lines = bands.map(({ frequencyHz, widthHz, isBarycentric }) =>
    `${isBarycentric ? "B" : " "} ${plain(frequencyHz)} ${plain(widthHz)}\n`
  );
  return `# Frequency (Hz) and width (Hz). B marks a barycentric frequency.\n${lines.join("")}`;
}

/** The lines of a .birds file that makezaplist.py looks up in PRESTO's catalogue. */
export function formatPulsarLines(pulsars: Birds["pulsars"]): string {
  return pulsars.map(({ name, numHarmonics }) => `P ${name} ${numHarmonics}\n`).join("");
}
