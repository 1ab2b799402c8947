/** Search-mode PSRFITS from its definition, sharing no code with the reader that it tests. */
import { Buffer } from "node:buffer";
import { formatSexagesimal } from "../../lib/observation/sky.ts";

const RECORD_BYTES = 2880;

function filled(bytes, fill) {
  return Buffer.concat([bytes, Buffer.alloc(-bytes.length % RECORD_BYTES + RECORD_BYTES, fill)])
    .subarray(0, Math.ceil(bytes.length / RECORD_BYTES) * RECORD_BYTES);
}

function unit(cards) {
  const format = (value) =>
    typeof value === "string"
      ? `'${value.padEnd(8)}'`
      : (value === true ? "T" : String(value).toUpperCase()).padStart(20);
  const lines = Object.entries(cards).map(([key, value]) => `${key.padEnd(8)}= ${format(value)}`);
  return filled(Buffer.from([...lines, "END"].map((line) => line.padEnd(80)).join("")), " ");
}

/** Whole numbers of up to 16 bits, or floats at 32. */
export function packSamples(values, bits, isBigEndian) {
  const bytes = Buffer.alloc(Math.ceil(values.length * bits / 8));
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  for (let at = 0; at < values.length; at++) {
    if (bits === 32) view.setFloat32(4 * at, values[at], !isBigEndian);
    else if (bits === 16) view.setUint16(2 * at, values[at], !isBigEndian);
    else {
      const shift = isBigEndian ? 8 - bits - at * bits % 8 : at * bits % 8;
      bytes[at * bits >> 3] |= (values[at] & 2 ** bits - 1) << shift;
    }
  }
  return bytes;
}

const floats = (values) => packSamples(values, 32, true);
const doubles = (values) => Buffer.from(Float64Array.from(values).buffer).swap64();

/** A row is `{ centreS, weights, offsets, scales, stored }`; `stored` is [time][pol][channel]. */
export function encodePsrfits(header, options) {
  const { channelsMhz, polarisation, rowSamples, rows, cards, isLowBitFirst, backend = "none" } =
    options;
  const { numChannels, bitsPerSample: bits, position, start } = header;
  const numPolarisations = rows[0].stored.length / rowSamples / numChannels;
  const stepMhz = channelsMhz[1] - channelsMhz[0];
  const cellsOf = (row) => ({
    TSUBINT: ["D", doubles([rowSamples * header.sampleTimeS])],
    OFFS_SUB: ["D", doubles([row.centreS])],
    DAT_FREQ: ["D", doubles(channelsMhz)],
    DAT_WTS: ["E", floats(row.weights)],
    DAT_OFFS: ["E", floats(row.offsets)],
    DAT_SCL: ["E", floats(row.scales)],
    DATA: [{ 16: "I", 32: "E" }[bits] ?? "B", packSamples(row.stored, bits, !isLowBitFirst)],
  });
  const table = rows.map((row) => Buffer.concat(Object.values(cellsOf(row)).map(([, b]) => b)));
  const columns = Object.entries(cellsOf(rows[0])).flatMap(([name, [type, bytes]], at) => [
    [`TTYPE${at + 1}`, name],
    [`TFORM${at + 1}`, `${bytes.length / { B: 1, I: 2, E: 4, D: 8 }[type]}${type}`],
  ]);
  const primary = {
    ...{ SIMPLE: true, BITPIX: 8, NAXIS: 0, EXTEND: true, FITSTYPE: "PSRFITS", HDRVER: "6.1" },
    ...{ OBS_MODE: "SEARCH", TELESCOP: header.telescope, SRC_NAME: header.sourceName },
    ...{ OBSERVER: "none", PROJID: "none", FRONTEND: "none", BACKEND: backend, FD_POLN: "LIN" },
    ...{ "DATE-OBS": "2023-02-25T06:00:00", TRK_MODE: "TRACK", BMIN: 0.15 },
    ...{ RA: formatSexagesimal(position.raDeg / 15), DEC: formatSexagesimal(position.decDeg) },
    OBSFREQ: (channelsMhz[0] + channelsMhz.at(-1)) / 2,
    ...{ OBSBW: stepMhz * numChannels, OBSNCHAN: numChannels },
    ...{ STT_IMJD: start.day, STT_SMJD: Math.round(start.fraction * 86400), STT_OFFS: 0 },
  };
  const subint = {
    ...{ XTENSION: "BINTABLE", BITPIX: 8, NAXIS: 2, NAXIS1: table[0].length, NAXIS2: rows.length },
    ...{ PCOUNT: 0, GCOUNT: 1, TFIELDS: columns.length / 2, ...Object.fromEntries(columns) },
    ...{ EXTNAME: "SUBINT", NPOL: numPolarisations, POL_TYPE: polarisation, NBITS: bits },
    ...{ TBIN: header.sampleTimeS, NCHAN: numChannels, CHAN_BW: stepMhz, NCHNOFFS: 0 },
    ...{ NSBLK: rowSamples, NSUBOFFS: 0, ...cards },
  };
  return Buffer.concat([unit(primary), unit(subint), filled(Buffer.concat(table), 0)]);
}
