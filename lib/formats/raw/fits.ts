import { readAt } from "../../files.ts";
import { badFile, parseNumber } from "../text.ts";

export const RECORD_BYTES = 2880;
export const CARD_BYTES = 80;
const MAX_HEADER_RECORDS = 200;
const MAX_UNITS = 64;
// deno-fmt-ignore
const TYPE_BYTES: Record<string, number> = {
  X: 1 / 8, L: 1, A: 1, B: 1, I: 2, J: 4, E: 4, K: 8, D: 8, C: 8, P: 8, M: 16, Q: 16,
};

/** One header and the place of its data. */
export class FitsUnit {
  constructor(readonly cards: Map<string, string>, readonly dataOffset: number) {}

  text(key: string): string {
    return this.cards.get(key) ?? "";
  }

  /** Null where the card is absent or, as PSRFITS templates leave it, `*`. */
  number(key: string): number | null {
    return parseNumber(this.cards.get(key));
  }

  get dataBytes(): number {
    const axes = Math.min(this.number("NAXIS") ?? 0, 999);
    let count = axes > 0 ? 1 : 0;
    for (let axis = 1; axis <= axes; axis++) count *= this.number(`NAXIS${axis}`) ?? 0;
    return Math.abs(this.number("BITPIX") ?? 8) / 8 * (count + (this.number("PCOUNT") ?? 0));
  }
}

export interface FitsColumn {
  offset: number;
  lengthBytes: number;
  type: string;
}

export function isFits(head: Uint8Array): boolean {
  return new TextDecoder().decode(head.subarray(0, 9)) === "SIMPLE  =";
}

function cardValue(field: string): string {
  const quoted = /^\s*'((?:[^']|'')*)'/.exec(field);
  return (quoted ? quoted[1].replaceAll("''", "'") : field.split("/")[0]).trim();
}

async function readUnit(path: string, file: Deno.FsFile, offset: number): Promise<FitsUnit> {
  const cards = new Map<string, string>();
  for (let index = 1; index <= MAX_HEADER_RECORDS; index++) {
    const record = await readAt(file, offset + (index - 1) * RECORD_BYTES, RECORD_BYTES);
    if (record.length < RECORD_BYTES) throw badFile(path, "is cut or damaged inside a FITS header");
    const text = new TextDecoder("latin1").decode(record);
    for (let at = 0; at < RECORD_BYTES; at += CARD_BYTES) {
      const key = text.slice(at, at + 8).trim();
      if (key === "END") return new FitsUnit(cards, offset + index * RECORD_BYTES);
      if (text[at + 8] === "=") cards.set(key, cardValue(text.slice(at + 9, at + CARD_BYTES)));
    }
  }
  const maxCards = MAX_HEADER_RECORDS * RECORD_BYTES / CARD_BYTES;
  throw badFile(path, `has a FITS header that does not end within ${maxCards} cards`);
}

/** The headers in order, skipping the data between them. */
export async function* readFitsUnits(path: string, file: Deno.FsFile): AsyncGenerator<FitsUnit> {
  const { size } = await file.stat();
  for (let offset = 0, count = 0; offset < size; count++) {
    if (count === MAX_UNITS) {
      throw badFile(path, `has over ${MAX_UNITS - 2} tables before its data`);
    }
    const unit = await readUnit(path, file, offset);
    yield unit;
    if (!(unit.dataBytes >= 0)) throw badFile(path, "has a FITS table of impossible size");
    offset = unit.dataOffset + Math.ceil(unit.dataBytes / RECORD_BYTES) * RECORD_BYTES;
  }
}

export function readColumns(path: string, table: FitsUnit): Map<string, FitsColumn> {
  const columns = new Map<string, FitsColumn>();
  let offset = 0;
  for (let index = 1; index <= (table.number("TFIELDS") ?? 0); index++) {
    const [, repeat, type] = /^(\d*)([A-Z])/.exec(table.text(`TFORM${index}`)) ?? [];
    if (!TYPE_BYTES[type]) throw badFile(path, `has no valid type for its table column ${index}`);
    const lengthBytes = Math.ceil(Number(repeat || 1) * TYPE_BYTES[type]);
    columns.set(table.text(`TTYPE${index}`), { offset, lengthBytes, type });
    offset += lengthBytes;
  }
  if (offset !== table.number("NAXIS1")) {
    throw badFile(path, "has columns that do not fill its rows");
  }
  return columns;
}

/** A cell of a floating-point column; none if the column is absent or of another type. */
export async function readFloatCell(
  file: Deno.FsFile,
  rowOffset: number,
  column: FitsColumn | undefined,
  maxCount: number,
): Promise<Float64Array> {
  if (column?.type !== "E" && column?.type !== "D") return new Float64Array();
  const width = TYPE_BYTES[column.type];
  const length = Math.min(column.lengthBytes, maxCount * width);
  const bytes = await readAt(file, rowOffset + column.offset, length);
  const view = new DataView(bytes.buffer);
  return new Float64Array(Math.floor(bytes.length / width))
    .map((_, at) => width === 4 ? view.getFloat32(4 * at) : view.getFloat64(8 * at));
}
