import { byId, element } from "./dom.js";
import { data } from "./state.js";

/** @typedef {import("../rows.ts").ViewerRow} Row */
/** @typedef {import("../../../candidates/labels.ts").Label} Label */

export const QUICK_LABELS = ["promising", "known", "interference", "noise", "unsure"];
const STORAGE_PREFIX = "presto-mcp:";

/** @type {Map<string, Label>} Those given in this browser. */
const ownLabels = new Map();
let isStorageWorking = true;

/** By run, not by report, so that a later report of the same search shows the label too. */
const storageKey = (row) => `${STORAGE_PREFIX}label:${row.run}:${row.ownId}`;

/** @type {<T>(use: (storage: Storage) => T) => T | undefined} */
const withStorage = (use) => {
  try {
    return use(localStorage);
  } catch {
    isStorageWorking = false;
    return undefined;
  }
};

/** @type {() => void} */
export const loadLabels = () => {
  ownLabels.clear();
  const stored = withStorage((storage) => ({ ...storage })) ?? {};
  for (const [key, text] of Object.entries(stored)) {
    if (key.startsWith(`${STORAGE_PREFIX}label:`)) ownLabels.set(key, JSON.parse(text));
  }
  byId("labeller").value = stored[`${STORAGE_PREFIX}name`] ?? "";
};

/** @type {() => void} */
export const keepName = () =>
  withStorage((storage) => storage.setItem(`${STORAGE_PREFIX}name`, byId("labeller").value));

/** @type {(row: Row) => Label | undefined} The newer of this browser's and the report's. */
export const labelOf = (row) => {
  const own = ownLabels.get(storageKey(row));
  return own && !(row.label?.labelled_at > own.labelled_at) ? own : row.label;
};

/** @type {(row: Row, changes: Partial<Label>) => void} */
export const changeLabel = (row, changes) => {
  const earlier = labelOf(row);
  // After the one it replaces, even where the server's clock is ahead of this one.
  const timeMs = Math.max(Date.now(), (Date.parse(earlier?.labelled_at) || 0) + 1);
  const label = {
    label: earlier?.label ?? "",
    note: earlier?.note ?? "",
    ...changes,
    labelled_by: byId("labeller").value.trim() || "report viewer",
    labelled_at: new Date(timeMs).toISOString(),
  };
  ownLabels.set(storageKey(row), label);
  withStorage((storage) => storage.setItem(storageKey(row), JSON.stringify(label)));
};

const labelledRows = () => data.rows.filter((row) => labelOf(row)?.label || labelOf(row)?.note);

/** @type {() => string} */
export const labelStatus = () =>
  `${labelledRows().length} of ${data.rows.length} labelled. ` +
  (isStorageWorking
    ? "Labels stay in this browser; save them to share them."
    : "This browser keeps nothing: save your labels before you close the page.");

/** Text that begins like a formula gets an apostrophe, so that no spreadsheet runs it. */
const csvCell = (value) => {
  if (typeof value !== "string") return String(value ?? "");
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
};

const CSV_COLUMNS = {
  candidate_id: (row) => row.id,
  source_run_id: (row) => row.run,
  source_candidate_id: (row) => row.ownId,
  input_file: (row) => row.file,
  label: (row) => labelOf(row).label,
  note: (row) => labelOf(row).note,
  labelled_by: (row) => labelOf(row).labelled_by,
  labelled_at: (row) => labelOf(row).labelled_at,
  verdict: (row) => row.verdict,
  snr_or_sigma: (row) => row.sigma,
  dm: (row) => row.dm,
  period_sec: (row) => row.period,
  time_sec: (row) => row.time,
  synthetic: (row) => row.synthetic === true,
};

/** @type {() => void} */
export const saveLabels = () => {
  const cells = labelledRows().map((row) => Object.values(CSV_COLUMNS).map((read) => read(row)));
  const lines = [Object.keys(CSV_COLUMNS), ...cells].map((line) => `${line.map(csvCell)}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  element("a", { href, download: "labels.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
