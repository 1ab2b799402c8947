import { quote } from "../../errors.ts";
import { type FitsUnit, readColumns, readFitsUnits } from "./fits.ts";
import { MAX_CHANNELS } from "../../observation/observation.ts";
import { openPsrfitsSpectra, readRowCell, type SubintTable } from "./psrfits_spectra.ts";
import { parsePosition } from "../../observation/sky.ts";
import { badFile } from "../text.ts";
import { epochAfter, epochOf } from "../../observation/epoch.ts";
import type { Recording } from "../recording.ts";
import { checkHeader, evenStepMhz } from "./header_checks.ts";

const PROBED_ROWS = 8;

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

export async function readSubintTable(path: string, file: Deno.FsFile): Promise<SubintTable> {
  const [, subint] = await findUnits(path, file);
  return describeTable(path, subint, (await file.stat()).size);
}

/** Where the rows lie in time, counted in rows from the observation's start. */
async function placeRows(
  file: Deno.FsFile,
  table: SubintTable,
  subint: FitsUnit,
): Promise<{ first: number; count: number; firstCentreS: number; isOnGrid: boolean }> {
  const [firstCentreS = 0] = await readRowCell(file, table, 0, "OFFS_SUB");
  const [lastCentreS = 0] = await readRowCell(file, table, table.numRows - 1, "OFFS_SUB");
  const spanned = Math.round((lastCentreS - firstCentreS) / table.rowSeconds) + 1;
  // Writers that do not fill OFFS_SUB leave zeros or nonsense; then rows are taken as contiguous.
  const isUsable = firstCentreS > 0 && spanned >= table.numRows && spanned <= 2 * table.numRows;
  const [firstPlace, lastPlace] = [firstCentreS, lastCentreS].map((s) =>
    s / table.rowSeconds - 0.5
  );
  const first = isUsable ? Math.round(firstPlace) : subint.number("NSUBOFFS") ?? 0;
  // PRESTO cuts the first row's place to a whole number, and pads wherever a row is a sample late.
  const isOnGrid = isUsable && table.columns.get("OFFS_SUB")?.type === "D" &&
    Math.trunc(firstPlace + 1e-7) === first &&
    [firstPlace, lastPlace].every((at) => Math.abs(at - Math.round(at)) * table.rowSamples < 0.4);
  return { first, count: isUsable ? spanned : table.numRows, firstCentreS, isOnGrid };
}

/** Why PRESTO would misapply the scales, offsets and weights, judged from rows all along the file. */
async function findCalibrationFaults(file: Deno.FsFile, table: SubintTable): Promise<string[]> {
  const { numRows, columns, numChannels, numPolarisations } = table;
  const faults = new Set<string>();
  for (const [name, neutral] of [["DAT_SCL", 1], ["DAT_OFFS", 0], ["DAT_WTS", 1]] as const) {
    const cells: Float64Array[] = [];
    for (let probe = 0; probe <= PROBED_ROWS; probe++) {
      cells.push(
        await readRowCell(file, table, Math.round(probe * (numRows - 1) / PROBED_ROWS), name),
      );
    }
    const isNeutral = (cell: Float64Array): boolean => cell.every((value) => value === neutral);
    // It leaves out, for the whole file, a column that changes nothing in the first row.
    if (isNeutral(cells[0]) && !cells.every(isNeutral)) {
      faults.add(`its ${name} begins after row 1`);
    }
    if (!cells.every((cell) => cell.every(Number.isFinite))) {
      faults.add(`its ${name} is not all numbers`);
    }
    if (
      name !== "DAT_WTS" && columns.has(name) && cells[0].length < numChannels * numPolarisations
    ) {
      faults.add("its polarisations share their scales");
    }
  }
  return [...faults];
}

/** Reads the headers and a few rows' small columns, however large the file. */
export async function readPsrfits(path: string): Promise<Recording> {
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
    [
      numPolarisations > 1 && table.numSummed === 1 && !subint.text("POL_TYPE").startsWith("IQUV"),
      "its polarisations have no known order (the first is used)",
    ],
    [table.gapsFromS !== null, "rows are missing"],
    [!rows.isOnGrid, "its rows' times are absent or uneven"],
    [coding.isSigned && coding.bits <= 8, "its samples are signed"],
    [coding.bits > 8 && table.columns.get("DATA")!.type === "B", "its samples are stored as bytes"],
    [numChannels * coding.bits % 8 !== 0, "its spectra do not fill whole bytes"],
  ];
  const observation: Recording = {
    files: [path],
    format: "PSRFITS",
    sourceName: primary.text("SRC_NAME"),
    telescope: primary.text("TELESCOP").replace(/^ARECIBO 305m$/, "Arecibo") || "Unknown",
    position: parsePosition(primary.text("RA"), primary.text("DEC")),
    beam: primary.number("IBEAM") ?? null,
    start: epochAfter(
      epochOf(primary.number("STT_IMJD") ?? 0),
      startS + rows.first * table.rowSeconds,
    ),
    frame: "topocentric",
    dedispersedDm: numChannels > 1 ? null : 0,
    summedChannels: 1,
    bitsPerSample: coding.bits,
    numChannels,
    topChannelMhz: Math.max(firstMhz, lastMhz),
    channelWidthMhz: Math.abs(
      numChannels > 1
        ? evenStepMhz(path, channelsMhz.subarray(0, numChannels))
        : subint.number("CHAN_BW") ?? 0,
    ),
    sampleTimeS: subint.number("TBIN") ?? NaN,
    numSamples: rows.count * table.rowSamples,
    numPolarisations,
    isAscending: table.isAscending,
    blockSamples: table.rowSamples,
    losslessBits: 32,
    prestoFaults: faults.filter(([applies]) => applies).map(([, fault]) => fault).concat(
      await findCalibrationFaults(file, table),
    ),
    warnings: table.gapsFromS === null
      ? []
      : [`${rows.count - table.numRows} missing rows are filled in.`],
    open: () => openPsrfitsSpectra(path, table),
  };
  checkHeader(path, observation);
  return observation;
}
