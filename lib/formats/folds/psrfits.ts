import { Buffer } from "node:buffer";
import type { Epoch } from "../../observation/epoch.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import { CARD_BYTES, RECORD_BYTES } from "../raw/fits.ts";

const HIGHEST_STORED = 32_000;

/** One part of a fold. Its profiles begin at `offsetS` in every channel, so they are not dedispersed. */
export interface Subintegration {
  offsetS: number;
  lengthS: number;
  periodS: number;
  /** Lowest channel first; null for one that is blank. */
  profiles: (Float64Array | null)[];
}

export interface FoldArchive {
  sourceName: string;
  telescope: string;
  /** Sexagesimal. */
  ra: string;
  dec: string;
  start: Epoch;
  dm: number;
  numBins: number;
  channelsMhz: number[];
  channelWidthMhz: number;
  subintegrations: Subintegration[];
}

function padded(bytes: Buffer, fill: string | number): Buffer {
  return Buffer.concat([
    bytes,
    Buffer.alloc((RECORD_BYTES - bytes.length % RECORD_BYTES) % RECORD_BYTES, fill),
  ]);
}

function header(cards: Record<string, string | number | boolean>): Buffer {
  const lines = Object.entries(cards).map(([key, value]) =>
    `${key.padEnd(8)}= ` +
    (typeof value === "string"
      ? `'${value.replace(/[^ -~]|'/g, "_").slice(0, 60).padEnd(8)}'`
      : (value === true ? "T" : String(value).toUpperCase()).padStart(20))
  );
  return padded(
    Buffer.from([...lines, "END"].map((line) => line.padEnd(CARD_BYTES)).join("")),
    " ",
  );
}

/** By name: the FITS type of a cell, and its numbers. */
function cellsOf(
  { channelsMhz, numBins }: FoldArchive,
  row: Subintegration,
): Record<string, [string, Buffer]> {
  const doubles = (
    values: number[],
  ): [string, Buffer] => [
    `${values.length}D`,
    Buffer.from(Float64Array.from(values).buffer).swap64(),
  ];
  const floats = (
    values: number[],
  ): [string, Buffer] => [
    `${values.length}E`,
    Buffer.from(Float32Array.from(values).buffer).swap32(),
  ];
  const profiles = row.profiles.map((profile) => profile ?? new Float64Array(numBins));
  const scales = profiles.map((profile) =>
    Math.max(...profile.map(Math.abs)) / HIGHEST_STORED || 1
  );
  const stored = Int16Array.from(
    profiles.flatMap((profile, at) =>
      Array.from(profile, (value) => Math.round(value / scales[at]))
    ),
  );
  return {
    TSUBINT: doubles([row.lengthS]),
    OFFS_SUB: doubles([row.offsetS]),
    PERIOD: doubles([row.periodS]),
    DAT_FREQ: doubles(channelsMhz),
    DAT_WTS: floats(row.profiles.map((profile) => profile ? 1 : 0)),
    DAT_OFFS: floats(scales.map(() => 0)),
    DAT_SCL: floats(scales),
    DATA: [`${stored.length}I`, Buffer.from(stored.buffer).swap16()],
  };
}

/** PSRFITS in fold mode, in total intensity. Each row has its own period in place of a predictor. */
export function encodeFoldArchive(archive: FoldArchive): Uint8Array {
  const { start, channelsMhz, channelWidthMhz, numBins, subintegrations, ra, dec } = archive;
  const rows = subintegrations.map((row) => cellsOf(archive, row));
  const data = Buffer.concat(rows.flatMap((row) => Object.values(row).map(([, bytes]) => bytes)));
  const columns = Object.entries(rows[0]);
  const [seconds, numChannels] = [start.fraction * SECONDS_PER_DAY, channelsMhz.length];
  return Buffer.concat([
    header({
      ...{ SIMPLE: true, BITPIX: 8, NAXIS: 0, EXTEND: true, HDRVER: "6.1", FITSTYPE: "PSRFITS" },
      ...{ TELESCOP: archive.telescope, FRONTEND: "unknown", FD_POLN: "LIN", BACKEND: "unknown" },
      ...{ OBS_MODE: "PSR", OBSFREQ: (channelsMhz[0] + channelsMhz.at(-1)!) / 2 },
      ...{ OBSBW: numChannels * channelWidthMhz, OBSNCHAN: numChannels },
      ...{ SRC_NAME: archive.sourceName, COORD_MD: "J2000", EQUINOX: 2000, RA: ra, DEC: dec },
      ...{ STT_CRD1: ra, STT_CRD2: dec },
      ...{ STT_IMJD: start.day, STT_SMJD: Math.floor(seconds), STT_OFFS: seconds % 1 },
    }),
    header({
      ...{ XTENSION: "BINTABLE", BITPIX: 8, NAXIS: 2, NAXIS1: data.length / rows.length },
      ...{ NAXIS2: rows.length, PCOUNT: 0, GCOUNT: 1, TFIELDS: columns.length },
      ...Object.fromEntries(
        columns.flatMap((
          [name, [form]],
          at,
        ) => [[`TTYPE${at + 1}`, name], [`TFORM${at + 1}`, form]]),
      ),
      [`TDIM${columns.length}`]: `(${numBins},${numChannels},1)`,
      ...{
        EXTNAME: "SUBINT",
        EPOCHS: "VALID",
        INT_TYPE: "TIME",
        INT_UNIT: "SEC",
        SCALE: "FluxDen",
      },
      ...{ POL_TYPE: "INTEN", NPOL: 1, TBIN: subintegrations[0].periodS / numBins, NBIN: numBins },
      ...{
        NBITS: 1,
        NSBLK: 1,
        NCHAN: numChannels,
        CHAN_BW: channelWidthMhz,
        DM: archive.dm,
        RM: 0,
      },
    }),
    padded(data, 0),
  ]);
}
