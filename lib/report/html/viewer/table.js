import { byId, element } from "./dom.js";
import { keyOf, labelOf } from "./query.js";
import { state } from "./state.js";

const fixed = (digits, scale = 1) => (value) => (value * scale).toFixed(digits);
const labelText = (row) =>
  row.opinions?.person?.label || (labelOf(row) && `${labelOf(row)} (model)`);

/** A column without `format` holds text. */
let columns = [];

const columnsOf = ({ spans, has, sharedName }) =>
  [
    { key: "source", title: "Id", read: (row) => row.id },
    sharedName && {
      key: "file",
      title: "File",
      read: ({ file }) => file?.slice(sharedName[0], file.length - sharedName[1]) || file,
    },
    { key: "verdict", title: "Verdict" },
    { key: "kind", title: "Kind" },
    { key: "sigma", title: "σ", format: fixed(1), startsDescending: true },
    { key: "dm", title: "DM", format: fixed(1) },
    spans.period && { key: "period", title: "P (ms)", format: fixed(3, 1000) },
    spans.time && { key: "time", title: "Time (s)", format: fixed(2) },
    { key: "label", title: "Label", read: labelText },
    has.known && { key: "known", title: "Known as" },
    has.acceleration && { key: "acceleration", title: "a (m/s²)", format: fixed(1) },
  ].filter(Boolean).map((column) => ({ read: (row) => row[column.key], ...column }));

/** @type {(onSort: (order: {sort: string, descending: boolean}) => void) => void} */
export const setUpTable = (onSort) => {
  columns = columnsOf(state.host.outline);
  for (const { key, title, format, startsDescending = false } of columns) {
    const onclick = () => {
      const { sort = "source", descending } = state.query;
      onSort({ sort: key, descending: sort === key ? !descending : startsDescending });
    };
    const button = element("button", { onclick }, title);
    const heading = element("th", { scope: "col", className: format ? "" : "text" }, button);
    heading.dataset.key = key;
    byId("candidates").tHead.rows[0].append(heading);
  }
};

const tableRow = (row, at, rows) => {
  const cells = columns.map(({ key, read, format }) => {
    const value = read(row);
    if (format) return element("td", {}, value === undefined ? "" : format(value));
    const className = key === "verdict" ? `text verdict ${value}` : `text ${key}`;
    const title = key === "file" ? row.file : value;
    return element("td", { className, title: title ?? "" }, element("bdi", {}, value ?? ""));
  });
  const made = element("tr", {
    ariaCurrent: row === state.selected ? "true" : null,
    className: row.source === rows[at - 1]?.source ? "same-source" : "",
  }, ...cells);
  Object.assign(made.dataset, { id: row.id, key: keyOf(row) });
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

/** @type {(printed?: import("../rows.ts").ViewerRow[]) => void} */
export const drawTable = (printed) => {
  const { page: { rows, matching, offset, pageRows, marks }, query, host } = state;
  const [page, pageCount] = [offset / pageRows, Math.ceil(matching / pageRows)];
  byId("candidates").tBodies[0].replaceChildren(...(printed ?? rows).map(tableRow));
  const direction = query.descending ? "descending" : "ascending";
  for (const heading of byId("candidates").tHead.rows[0].cells) {
    heading.ariaSort = heading.dataset.key === (query.sort ?? "source") ? direction : null;
  }
  byId("shown-count").textContent = `${matching} of ${host.outline.total} shown` +
    (marks.length < matching ? `; the first ${marks.length} are plotted` : "") +
    (printed?.length < matching ? `; the first ${printed.length} are printed` : "");
  byId("pager").hidden = pageCount < 2;
  byId("page-number").textContent = `Page ${page + 1} of ${pageCount}`;
  byId("page-back").disabled = page === 0;
  byId("page-on").disabled = page >= pageCount - 1;
  revealSelected();
};
