import { readAt, writeAll } from "../../files.ts";
import { Random } from "../../signal/statistics/random.ts";
import { CARD_BYTES, RECORD_BYTES } from "./fits.ts";
import { readSubintTable } from "./psrfits.ts";
import { readRowCell, type SubintTable } from "./psrfits_spectra.ts";

function setRowCount(headers: Uint8Array, numRows: number): void {
  const startsWith = (at: number, text: string): boolean =>
    new TextDecoder().decode(headers.subarray(at, at + text.length)) === text;
  let at = headers.length - CARD_BYTES;
  while (at > 0 && !startsWith(at, "NAXIS2  =")) at -= CARD_BYTES;
  const card = `NAXIS2  = ${String(numRows).padStart(20)}`.padEnd(CARD_BYTES);
  headers.set(new TextEncoder().encode(card), at);
}

/** Each stored value is drawn from its own channel of `source`, so the row's scales still hold. */
function shuffleData(row: Uint8Array, source: Uint8Array, table: SubintTable, seed: number): void {
  const { numChannels, numPolarisations, rowSamples, coding: { bits } } = table;
  const { offset } = table.columns.get("DATA")!;
  const spectrumBytes = numChannels * numPolarisations * bits / 8;
  const valueBytes = Math.max(1, bits / 8);
  const random = new Random(seed);
  for (let at = 0; at < rowSamples * spectrumBytes; at += valueBytes) {
    const from = Math.floor(random.uniform() * rowSamples) * spectrumBytes + at % spectrumBytes;
    for (let byte = offset; byte < offset + valueBytes; byte++) {
      row[at + byte] = source[from + byte];
    }
  }
}

/** Writes the file that would follow `path`, holding noise like its last row. Spectra fill bytes. */
export async function writePsrfitsPadding(
  path: string,
  paddingPath: string,
  numRows: number,
  signal?: AbortSignal,
): Promise<void> {
  using file = await Deno.open(path);
  const table = await readSubintTable(path, file);
  const { dataOffset, rowBytes, rowSeconds } = table;
  const headers = await readAt(file, 0, dataOffset);
  setRowCount(headers, numRows);
  const last = await readAt(file, dataOffset + (table.numRows - 1) * rowBytes, rowBytes);
  const [lastCentreS] = await readRowCell(file, table, table.numRows - 1, "OFFS_SUB");
  const lastPlace = Math.round(lastCentreS / rowSeconds - 0.5);
  const time = table.columns.get("OFFS_SUB")!;

  using padding = await Deno.create(paddingPath);
  await writeAll(padding, headers);
  const row = last.slice();
  for (let added = 1; added <= numRows; added++) {
    signal?.throwIfAborted();
    const centreS = (lastPlace + added + 0.5) * rowSeconds;
    new DataView(row.buffer).setFloat64(time.offset, centreS);
    shuffleData(row, last, table, added);
    await writeAll(padding, row);
  }
  const over = numRows * rowBytes % RECORD_BYTES;
  await writeAll(padding, new Uint8Array(over && RECORD_BYTES - over));
}
