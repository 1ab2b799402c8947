import { quote, whichApply } from "../../errors.ts";
import { settleCoding } from "./coding_check.ts";
import { type FitsUnit, readColumns, readFitsUnits } from "./fits.ts";
import { MAX_CHANNELS } from "../../observation/observation.ts";
import { placeRows } from "./psrfits_rows.ts";
import {
  openPsrfitsSpectra,
  readRowCell,
  readStoredInRow,
  type SubintTable,
} from "./psrfits_spectra.ts";
import type { SampleCoding } from "./decoding.ts";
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

function declaredCoding(primary: FitsUnit, subint: FitsUnit, bits: number): SampleCoding {
  // Parkes's analogue filterbanks put the first channel in the lowest bit.
  const isLowBitFirst = bits === 1 && primary.text("BACKEND") === "FB_1BIT" &&
    /^parkes$/i.test(primary.text("TELESCOP"));
  const isSigned = bits === 16 || bits > 1 && subint.number("SIGNINT") === 1;
  return { bits, isSigned, isBigEndian: !isLowBitFirst };
}

function describeTable(
  path: string,
  [primary, subint]: [FitsUnit, FitsUnit],
  sizeBytes: number,
): SubintTable {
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
    coding: declaredCoding(primary, subint, bits),
    zeroOffset: Math.abs(subint.number("ZERO_OFF") ?? 0),
    gapsFromS: null,
  };
}

export async function readSubintTable(path: string, file: Deno.FsFile): Promise<SubintTable> {
  return describeTable(path, await findUnits(path, file), (await file.stat()).size);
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
  const table = describeTable(path, [primary, subint], (await file.stat()).size);
  const { numChannels, numPolarisations, rowSamples, coding: declared } = table;
  const { coding, warnings } = await settleCoding(declared, {
    ...table,
    numSamples: table.numRows * rowSamples,
    read(sample, count, coding) {
      const [row, first] = [Math.floor(sample / rowSamples), sample % rowSamples];
      const length = Math.min(count, rowSamples - first);
      return readStoredInRow({ file, path }, { ...table, coding }, row, first, length);
    },
  });
  table.coding = coding;
  const channelsMhz = await readRowCell(file, table, 0, "DAT_FREQ");
  const [firstMhz, lastMhz] = [channelsMhz[0], channelsMhz[numChannels - 1]];
  const statedStepMhz = subint.number("CHAN_BW") ?? 0;
  const stepMhz = numChannels > 1
    ? evenStepMhz(path, channelsMhz.subarray(0, numChannels))
    : statedStepMhz;
  if (statedStepMhz !== 0 && Math.abs(statedStepMhz / stepMhz - 1) > 0.01) {
    warnings.push(
      `The channels are ${stepMhz.toPrecision(6)} MHz apart by DAT_FREQ, which is used, ` +
        `but ${statedStepMhz} MHz by CHAN_BW.`,
    );
  }
  const rows = await placeRows(file, table, subint);
  table.isAscending = lastMhz > firstMhz;
  table.gapsFromS = rows.count > table.numRows ? rows.firstCentreS : null;
  const startS = ["STT_SMJD", "STT_OFFS", "BE_DELAY"].reduce(
    (s, key) => s + (primary.number(key) ?? 0),
    0,
  );
  const faults = whichApply([
    [
      numPolarisations > 1 && table.numSummed === 1 && !subint.text("POL_TYPE").startsWith("IQUV"),
      "its polarisations have no known order (the first is used)",
    ],
    [table.gapsFromS !== null, "rows are missing"],
    [!rows.isOnGrid, "its rows' times are absent or uneven"],
    [coding.isSigned && coding.bits <= 8, "its samples are signed"],
    [!coding.isSigned && coding.bits === 16, "its samples are unsigned"],
    [coding.isBigEndian !== declared.isBigEndian, "its bits are in reverse order"],
    [coding.bits > 8 && table.columns.get("DATA")!.type === "B", "its samples are stored as bytes"],
    [numChannels * coding.bits % 8 !== 0, "its spectra do not fill whole bytes"],
  ]);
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
    channelWidthMhz: Math.abs(stepMhz),
    sampleTimeS: subint.number("TBIN") ?? NaN,
    numSamples: rows.count * table.rowSamples,
    numPolarisations,
    isAscending: table.isAscending,
    blockSamples: table.rowSamples,
    losslessBits: 32,
    prestoFaults: faults.concat(
      await findCalibrationFaults(file, table),
    ),
    warnings: [...warnings, ...rows.warnings],
    open: () => openPsrfitsSpectra(path, table),
  };
  checkHeader(path, observation);
  return observation;
}
