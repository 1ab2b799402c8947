// The viewer in a report: all rows are in the page, and labels stay in the browser.
import { byId, withStorage } from "./dom.js";
import { settleLabels, STORAGE_PREFIX, UNSIGNED } from "./labels.js";
import { saveLabels } from "./labels_csv.js";
import { reveal, start } from "./main.js";
import { keyOf, outline, runQuery } from "./query.js";
import { sketch } from "./sketch.js";
import { state } from "./state.js";
import { drawTable } from "./table.js";

const PAGE_ROWS = 100;
const PRINTED_ROWS = 1000;
const PARTS = [["label", "labelled_by", "labelled_at"], ["note", "noted_by", "noted_at"]];

const { id, rows, covered, hasRepeats } = JSON.parse(byId("data").textContent);
const rowsByKey = new Map(rows.map((row) => [keyOf(row), row]));
/** By run, not by report, so that a later report of the same search shows the label too. */
const LABEL_PREFIX = `${STORAGE_PREFIX}label:`;
/** What was given in this browser, by key. */
const own = new Map();
let isKept = true;

/** Of a label and of a note, the newer of this browser's and the report's counts. */
const takeOwn = (key, given) => {
  own.set(key, given);
  const row = rowsByKey.get(key);
  const person = { ...row.opinions?.person };
  for (const part of PARTS) {
    const [text, , at] = part;
    if (given[text] === undefined || given[at] < person[at]) continue;
    for (const name of part) person[name] = given[name];
  }
  row.opinions = { ...row.opinions, person };
  return person;
};

const loadOwn = () => {
  const stored = withStorage(() => ({ ...localStorage }));
  isKept = stored !== undefined;
  for (const key of rowsByKey.keys()) {
    const given = withStorage(() => JSON.parse(stored[LABEL_PREFIX + key] ?? "null"));
    // The first release signed a note with its label.
    const signed = given?.note ? { noted_by: given.labelled_by, noted_at: given.labelled_at } : {};
    if (given) takeOwn(key, { ...signed, ...given });
  }
};

const keepOwn = (key, given) => {
  isKept &&=
    withStorage(() => localStorage[LABEL_PREFIX + key] = JSON.stringify(given)) !== undefined;
  return takeOwn(key, given);
};

const store = (row, change, name) => {
  const given = { ...own.get(keyOf(row)) };
  for (const [text, by, at] of PARTS.filter(([text]) => text in change)) {
    // After the one it replaces, even where the server's clock is ahead of this one.
    const timeMs = Math.max(Date.now(), (Date.parse(row.opinions?.person?.[at]) || 0) + 1);
    Object.assign(given, {
      [text]: change[text],
      [by]: name,
      [at]: new Date(timeMs).toISOString(),
    });
  }
  return keepOwn(keyOf(row), given);
};

const sign = (name) => {
  for (const [key, given] of own) {
    const unsigned = PARTS.filter(([, by]) => given[by] === UNSIGNED).map(([, by]) => [by, name]);
    if (unsigned.length > 0) keepOwn(key, { ...given, ...Object.fromEntries(unsigned) });
  }
};

const detail = (row) => {
  const tool = row.isOfSearch
    ? "presto_view"
    : row.period
    ? "presto_prepfold"
    : "presto_generate_candidate_waterfalls";
  return {
    ...row,
    picture: row.picture ?? (row.dm === undefined ? undefined : sketch(row)),
    caption: row.picture ? "" : `This report has not drawn it; ${tool} can.`,
    runAddress: byId(`run-${row.run}`) && `#run-${encodeURIComponent(row.run)}`,
  };
};

const save = () => settleLabels().then(() => saveLabels(rows));

const listenToPage = () => {
  byId("save-labels").onclick = save;
  addEventListener("click", (event) => {
    const { dataset, hash } = event.target.closest("a") ?? {};
    if (hash?.startsWith("#run-")) byId(decodeURIComponent(hash.slice(1))).open = true;
    // A source's id is the key of one of its candidates.
    const row = dataset?.id
      ? rows.find((one) => one.id === dataset.id)
      : rowsByKey.get(event.target.closest("#sources tr")?.cells[0].textContent);
    if (!row || !getSelection().isCollapsed) return;
    event.preventDefault();
    reveal(keyOf(row)).then(() => byId("detail").scrollIntoView());
  });
  // Another tab has given a label.
  addEventListener("storage", () => {
    loadOwn();
    if (state.selected) reveal(keyOf(state.selected));
  });
  addEventListener("beforeprint", () => {
    for (const part of document.querySelectorAll("#warnings, #coverage details")) part.open = true;
    const query = { ...state.query, from: undefined };
    drawTable(runQuery(rows, query, { pageRows: PRINTED_ROWS, marks: 0 }).rows);
  });
  addEventListener("afterprint", () => drawTable());
};

loadOwn();
listenToPage();
start({
  ...{ id, detail, store, sign, keys: { s: save } },
  outline: outline(rows, covered),
  firstQuery: { best_only: hasRepeats },
  list: (query) => runQuery(rows, query, { pageRows: PAGE_ROWS, marks: Infinity }),
  keeping: () =>
    isKept
      ? "Kept in this browser; save them for presto_import_labels."
      : "This browser keeps nothing: save your labels before you close the page.",
});
