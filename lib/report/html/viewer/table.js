import { byId, element } from "./dom.js";
import { labelOf } from "./labels.js";
import { data, state } from "./state.js";

/** @typedef {import("../rows.ts").ViewerRow} Row */

export const PAGE_ROWS = 100;
const PRINTED_ROWS = 1000;

const places = new Map(data.rows.map((row, at) => [row, at]));
const varies = (key) => data.rows.some((row) => row[key] !== data.rows[0][key]);
const occurs = (key) => data.rows.some((row) => row[key]);
const fixed = (digits, scale = 1) => (value) => (value * scale).toFixed(digits);

/** A column without `format` holds text. */
const COLUMNS = [
  { key: "id", title: "Id" },
  { key: "verdict", title: "Verdict", order: (row) => places.get(row) },
  { key: "sigma", title: "σ", format: fixed(1), startsDescending: true },
  { key: "dm", title: "DM", format: fixed(1) },
  occurs("period") && { key: "period", title: "P (ms)", format: fixed(4, 1000) },
  occurs("time") && { key: "time", title: "Time (s)", format: fixed(3) },
  { key: "label", title: "Label", read: (row) => labelOf(row)?.label || undefined },
  occurs("known") && { key: "known", title: "Known as" },
  varies("file") && { key: "file", title: "File" },
  occurs("acceleration") && { key: "acceleration", title: "a (m/s²)", format: fixed(1) },
].filter(Boolean).map((column) => ({ read: (row) => row[column.key], ...column }));

/** @type {(rows: Row[]) => Row[]} Rows without the value come last either way. */
export const sortRows = (rows) => {
  const { order, read } = COLUMNS.find(({ key }) => key === state.sort.key);
  const sign = state.sort.isDescending ? -1 : 1;
  const { compare } = new Intl.Collator("en", { numeric: true });
  return rows.map((row) => [(order ?? read)(row), row]).sort(([a], [b]) => {
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return sign * (typeof a === "string" ? compare(a, b) : a - b);
  }).map(([, row]) => row);
};

/** @type {(onSort: () => void) => void} */
export const setUpTable = (onSort) => {
  for (const { key, title, format, startsDescending = false } of COLUMNS) {
    const onclick = () => {
      const isDescending = state.sort.key === key ? !state.sort.isDescending : startsDescending;
      state.sort = { key, isDescending };
      onSort();
    };
    const button = element("button", { onclick }, title);
    const heading = element("th", { scope: "col", className: format ? "" : "text" }, button);
    heading.dataset.key = key;
    byId("candidates").tHead.rows[0].append(heading);
  }
};

const tableRow = (row) => {
  const cells = COLUMNS.map(({ key, read, format }) => {
    const value = read(row);
    const kind = key === "verdict" ? `text verdict ${value}` : "text";
    const text = value === undefined ? "" : format?.(value) ?? value;
    return element("td", { className: format ? "" : kind }, text);
  });
  const made = element("tr", { ariaCurrent: row === state.selected ? "true" : null }, ...cells);
  made.dataset.id = row.id;
  return made;
};

/** Scrolls the table alone: the page must stay where the reader has it. */
const revealSelected = () => {
  const frame = byId("table-window");
  const row = frame.querySelector("[aria-current]")?.getBoundingClientRect();
  if (!row) return;
  const { top } = frame.getBoundingClientRect();
  const above = top + byId("candidates").tHead.offsetHeight - row.top;
  const below = row.bottom - top - frame.clientHeight;
  frame.scrollTop += above > 0 ? -above : Math.max(0, below);
};

/** @type {(isForPrint?: boolean) => void} The page is always that of the selected row. */
export const drawTable = (isForPrint = false) => {
  const { shown, selected, sort, region } = state;
  const page = Math.max(0, Math.floor(shown.indexOf(selected) / PAGE_ROWS));
  const pageCount = Math.ceil(shown.length / PAGE_ROWS);
  const rows = isForPrint
    ? shown.slice(0, PRINTED_ROWS)
    : shown.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS);
  byId("candidates").tBodies[0].replaceChildren(...rows.map(tableRow));
  const direction = sort.isDescending ? "descending" : "ascending";
  for (const heading of byId("candidates").tHead.rows[0].cells) {
    heading.ariaSort = heading.dataset.key === sort.key ? direction : null;
  }
  byId("shown-count").textContent = `${shown.length} of ${data.rows.length} shown` +
    (region ? ", within the region dragged on the plot" : "") +
    (isForPrint && shown.length > rows.length ? `; the first ${rows.length} are printed` : "");
  byId("pager").hidden = pageCount < 2;
  byId("page-number").textContent = `Page ${page + 1} of ${pageCount}`;
  byId("page-back").disabled = page === 0;
  byId("page-on").disabled = page >= pageCount - 1;
  revealSelected();
};
