import { quote } from "../errors.ts";
import { type FitsUnit, readColumns, readFitsUnits } from "./fits.ts";
import { checkHeader, MAX_CHANNELS, type Observation } from "./observation.ts";
import { openPsrfitsSpectra, readRowCell, type SubintTable } from "./psrfits_spectra.ts";
import { parsePosition } from "./sky.ts";
import { badFile } from "./text.ts";

const SECONDS_PER_DAY = 86_400;

async function findUnits(path: string, file: Deno.FsFile): Promise<[FitsUnit, FitsUnit]> {
  let primary: FitsUnit | undefined;
  for await (const unit of readFitsUnits(path, file)) {
    primary ??= unit;
    const mode = primary.text("OBS_MODE");
    if (primary.text("FITSTYPE") !== "PSRFITS") throw badFile(path, "is FITS but not PSRFITS");
    if (mode !== "SEARCH" && mode !== "SRCH") {
      throw badFile(
        path,
        `is fold-mode PSRFITS (OBS_MODE ${quote(mode)}), which holds profiles and no time series`,
        "Give search-mode data; PSRCHIVE reads folded archives.",
      );
    }
    if (unit.text("EXTNAME") === "SUBINT") return [primary, unit];
  }
  throw badFile(path, "is cut before its SUBINT table");
}

function describeTable(path: string, subint: FitsUnit, sizeBytes: number): SubintTable {
  const count = (key: string, most: number): number => {
    const value = subint.number(key) ?? NaN;
    if (Number.isInteger(value) && value >= 1 && value <= most) return value;
    throw badFile(path, `has an impossible header: ${key} is ${quote(subint.text(key))}`);
  };
  if (subint.number("NAXIS2") === 0) throw badFile(path, "holds no samples: its table has no rows");
  const [numRows, rowBytes] = [count("NAXIS2", 2 ** 31), count("NAXIS1", 2 ** 32)];
  const wholeRows = Math.floor((sizeBytes - subint.dataOffset) / rowBytes);
  if (wholeRows < numRows) throw badFile(path, `is cut: it holds ${wholeRows} of ${numRows} rows`);
  const [numChannels, numPolarisations] = [count("NCHAN", MAX_CHANNELS), count("NPOL", 4)];
  const [bits, rowSamples] = [count("NBITS", 32), count("NSBLK", 2 ** 30)];
  const columns = readColumns(path, subint);
  if (
    (columns.get("DATA")?.lengthBytes ?? 0) * 8 < rowSamples * numChannels * numPolarisations * bits
  ) {
    throw badFile(path, "has a DATA column too small for the samples that its header declares");
  }
  const isSum = subint.text("POL_TYPE").startsWith("AABB") || numPolarisations === 2;
  return {
    dataOffset: subint.dataOffset,
    rowBytes,
    numRows,
    rowSamples,
    rowSeconds: rowSamples * (subint.number("TBIN") ?? NaN),
    columns,
    numChannels,
    numPolarisations,
    numSummed: isSum ? Math.min(2, numPolarisations) : 1,
    isAscending: false,
    coding: { bits, isSigned: bits === 16 || subint.number("SIGNINT") === 1, isBigEndian: true },
    zeroOffset: Math.abs(subint.number("ZERO_OFF") ?? 0),
    gapsFromS: null,
  };
}

/** Where the rows lie in time, counted in rows from the observation's start. */
async function placeRows(
  file: Deno.FsFile,
  table: SubintTable,
  subint: FitsUnit,
): Promise<{ first: number; count: number; firstCentreS: number }> {
  const [firstCentreS = 0] = await readRowCell(file, table, 0, "OFFS_SUB");
  const [lastCentreS = 0] = await readRowCell(file, table, table.numRows - 1, "OFFS_SUB");
  const spanned = Math.round((lastCentreS - firstCentreS) / table.rowSeconds) + 1;
  // Writers that do not fill OFFS_SUB leave zeros or nonsense; then rows are taken as contiguous.
  const isUsable = firstCentreS > 0 && spanned >= table.numRows && spanned <= 2 * table.numRows;
  const first = isUsable
    ? Math.round(firstCentreS / table.rowSeconds - 0.5)
    : subint.number("NSUBOFFS");
  return { first: first ?? 0, count: isUsable ? spanned : table.numRows, firstCentreS };
}

/** Reads the headers and two rows' small columns, however large the file. */
export async function readPsrfits(path: string): Promise<Observation> {
  using file = await Deno.open(path);
  const [primary, subint] = await findUnits(path, file);
  const table = describeTable(path, subint, (await file.stat()).size);
  const { numChannels, numPolarisations, coding } = table;
  const channelsMhz = await readRowCell(file, table, 0, "DAT_FREQ");
  const [firstMhz, lastMhz] = [channelsMhz[0], channelsMhz[numChannels - 1]];
  const rows = await placeRows(file, table, subint);
  table.isAscending = lastMhz > firstMhz;
  table.gapsFromS = rows.count > table.numRows ? rows.firstCentreS : null;
  const startS = ["STT_SMJD", "STT_OFFS", "BE_DELAY"].reduce(
    (s, key) => s + (primary.number(key) ?? 0),
    0,
  );
  const faults: [boolean, string][] = [
    [numPolarisations > 1 && table.numSummed === 1, "it holds Stokes parameters (I is used)"],
    [coding.isSigned && coding.bits === 8, "its 8-bit samples are signed"],
    [numChannels * coding.bits % 8 !== 0, "its spectra do not fill whole bytes"],
  ];
  const observation: Observation = {
    path,
    format: "PSRFITS",
    sourceName: primary.text("SRC_NAME"),
    telescope: primary.text("TELESCOP").replace(/^ARECIBO 305m$/, "Arecibo") || "Unknown",
    position: parsePosition(primary.text("RA"), primary.text("DEC")),
    startMjd: (primary.number("STT_IMJD") ?? 0) +
      (startS + rows.first * table.rowSeconds) / SECONDS_PER_DAY,
    bitsPerSample: coding.bits,
    numChannels,
    topChannelMhz: Math.max(firstMhz, lastMhz),
    channelWidthMhz: Math.abs(
      numChannels > 1 ? (lastMhz - firstMhz) / (numChannels - 1) : subint.number("CHAN_BW") ?? 0,
    ),
    sampleTimeS: subint.number("TBIN") ?? NaN,
    numSamples: rows.count * table.rowSamples,
    numPolarisations,
    isAscending: table.isAscending,
    blockSamples: table.rowSamples,
    losslessBits: 32,
    prestoFaults: faults.filter(([applies]) => applies).map(([, fault]) => fault),
    warnings: table.gapsFromS === null
      ? []
      : [`${rows.count - table.numRows} missing rows are filled in.`],
    open: () => openPsrfitsSpectra(path, table),
  };
  checkHeader(path, observation);
  return observation;
}
