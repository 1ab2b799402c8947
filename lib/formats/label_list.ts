import { CsvError, type Info, parse } from "csv-parse/sync";
import { quote } from "../errors.ts";
import { badFile, readText, UNDECODED } from "./text.ts";

/** One row. What its file does not say is absent; an empty text with a time was cleared. */
export interface ListedLabel {
  line: number;
  run_id: string;
  candidate_id: string;
  label?: string;
  labelled_by?: string;
  labelled_at?: string;
  note?: string;
  noted_by?: string;
  noted_at?: string;
}

type Cells = Record<string, string | undefined>;
type Reading = Omit<ListedLabel, "line">;
type Refuse = (cause: string, remedy: string) => never;

/** A column that marks the header, and the separator beside it. */
const HEADER =
  /^(?:.*([,;\t]) *"?(?:source_run_id|classification)\b| *"?(?:source_run_id|classification)"? *([,;\t])).*$/im;
const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:?\d\d)$/;
/** How the pictures that we hand to CandyJar are named. */
const PICTURE_NAME = /(\d{8}T\d{6}Z-[A-Z2-7]{6})_([\w-]+)\.png$/;
const CANDYJAR_LABELS = new Map(Object.entries({
  T1_CAND: "promising",
  T2_CAND: "unsure",
  KNOWN_PSR: "known",
  NB_PSR: "known",
  RFI: "interference",
  NOISE: "noise",
}));

function readCandyJarRow({ png, png_path, classification = "" }: Cells, refuse: Refuse): Reading[] {
  if (["UNCAT", ""].includes(classification.toUpperCase())) return [];
  const label = CANDYJAR_LABELS.get(classification.toUpperCase()) ??
    refuse(`the class ${quote(classification)}`, `Use ${[...CANDYJAR_LABELS.keys()].join(", ")}.`);
  const picture = png ?? png_path ?? "";
  const [, run_id, candidate_id] = PICTURE_NAME.exec(picture) ??
    refuse(`the picture ${quote(picture)}`, "Only candidates exported from here can be found.");
  return [{ run_id, candidate_id, label }];
}

function readViewerRow(cells: Cells, refuse: Refuse): Reading[] {
  const time = (text?: string): string | undefined => {
    if (!text) return undefined;
    if (ISO_TIME.test(text) && Date.parse(text)) return new Date(text).toISOString();
    return refuse(
      `the time ${quote(text)}`,
      "Write it as 2026-01-31T12:00:00Z, or empty the cell.",
    );
  };
  // candidates.csv shows a model's label where no person gave one. Only a change to it is a person's.
  const ofModel = cells.label_given_by === "model";
  const { label, labelled_by, labelled_at } = !ofModel
    ? cells
    : cells.label === cells.model_label
    ? {} as Cells
    : { label: cells.label } as Cells;
  const { note, noted_by = labelled_by, noted_at = note && labelled_at } = cells;
  const reading = {
    ...(label || labelled_at) && { label, labelled_by, labelled_at: time(labelled_at) },
    // In candidates.csv, a note without an author was typed into the file.
    ...cells.label_note && cells.noted_by === "" && { note: cells.label_note },
    ...(note || noted_at) && { note, noted_by, noted_at: time(noted_at) },
  };
  const texts = Object.values(reading);
  if (texts.some((text) => text?.includes(UNDECODED))) {
    refuse(`letters that cannot be read (${UNDECODED})`, "Nothing was stored.");
  }
  const { source_run_id: run_id = "", source_candidate_id: candidate_id = "" } = cells;
  return texts.length > 0 ? [{ run_id, candidate_id, ...reading }] : [];
}

function parseRows(path: string, text: string): { record: Cells; info: Info }[] {
  const header = HEADER.exec(text);
  const remedy = "Give the labels.csv that the viewer saved, or CandyJar's classification.";
  if (!header) throw badFile(path, "has no column source_run_id or classification", remedy);
  function columns(written: string[]): string[] {
    const names = written.map((name) => name.trim().toLowerCase());
    const needed = names.includes("source_run_id") ? ["source_candidate_id", "label"] : [];
    const missing = needed.find((name) => !names.includes(name));
    if (missing) throw badFile(path, `has no column ${missing}`, remedy);
    return names;
  }
  try {
    return parse(text, {
      columns,
      delimiter: header[1] ?? header[2],
      from_line: text.slice(0, header.index).split("\n").length,
      ...{ info: true, trim: true, skip_empty_lines: true, relax_column_count_less: true },
      // We put an apostrophe before what a spreadsheet would run.
      cast: (cell) => cell.replace(/^'(?=\s*[=+\-@＝＋－＠]|[\t\n])/, ""),
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw badFile(path, `is no whole CSV file (${error.message})`, "Mend that line.");
  }
}

/** The viewer's labels.csv, a report's candidates.csv, or what CandyJar saves. */
export async function readLabelList(path: string): Promise<ListedLabel[]> {
  return parseRows(path, await readText(path)).flatMap(({ record, info: { lines: line } }) => {
    const read = "source_run_id" in record ? readViewerRow : readCandyJarRow;
    const refuse: Refuse = (cause, remedy) => {
      throw badFile(path, `has ${cause} at line ${line}`, remedy);
    };
    return read(record, refuse).map((reading) => ({ line, ...reading }));
  });
}
