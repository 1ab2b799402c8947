import { element } from "./dom.js";

/** Text that begins like a formula gets an apostrophe, so that no spreadsheet runs it. */
const csvCell = (value) => {
  if (typeof value !== "string") return String(value ?? "");
  const inert = /^(\s*[=+\-@＝＋－＠]|[\t\r])/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
};

const ofPerson = (...names) =>
  Object.fromEntries(names.map((name) => [name, (row) => row.opinions.person?.[name]]));

const COLUMNS = {
  candidate_id: (row) => row.id,
  source_run_id: (row) => row.run,
  source_candidate_id: (row) => row.ownId,
  input_file: (row) => row.file,
  ...ofPerson("label", "note", "labelled_by", "labelled_at"),
  verdict: (row) => row.verdict,
  snr_or_sigma: (row) => row.sigma,
  dm: (row) => row.dm,
  period_sec: (row) => row.period,
  time_sec: (row) => row.time,
  synthetic: (row) => row.synthetic === true,
  ...ofPerson("noted_by", "noted_at"),
  model_label: (row) => row.opinions.model?.label,
};

/** @type {(rows: import("../rows.ts").ViewerRow[]) => void} A cleared label has its row too. */
export const saveLabels = (rows) => {
  const cells = rows.filter(({ opinions }) => opinions?.person || opinions?.model?.label)
    .map((row) => Object.values(COLUMNS).map((read) => read(row)));
  const lines = [Object.keys(COLUMNS), ...cells].map((line) => `${line.map(csvCell)}\n`);
  // By the byte-order mark a spreadsheet knows that it is UTF-8.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  element("a", { href, download: "labels.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
};
