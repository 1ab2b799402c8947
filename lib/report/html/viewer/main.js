import { drawDetail, setUpDetail } from "./detail.js";
import { byId } from "./dom.js";
import { filterRows, setUpFilters } from "./filters.js";
import { changeLabel, keepName, loadLabels, QUICK_LABELS, saveLabels } from "./labels.js";
import { drawPlot, drawSelection, setUpPlot } from "./plot.js";
import { data, state } from "./state.js";
import { drawTable, PAGE_ROWS, setUpTable, sortRows } from "./table.js";

const rowsById = new Map(data.rows.map((row) => [row.id, row]));

const select = (row) => {
  state.selected = row;
  drawTable();
  drawDetail();
  drawSelection();
};

/** Filters and sorts anew, and stays with `wanted` if it is still shown. */
const refresh = (wanted) => {
  state.shown = sortRows(filterRows());
  drawPlot();
  select(state.shown.includes(wanted) ? wanted : state.shown[0]);
};

const step = (count) => {
  const at = state.shown.indexOf(state.selected) + count;
  select(state.shown[Math.max(0, Math.min(state.shown.length - 1, at))]);
};

const turnPage = (count) =>
  step(count * PAGE_ROWS - state.shown.indexOf(state.selected) % PAGE_ROWS);

/** The list is not filtered anew, so that a slip of the finger can be put right. */
const giveLabel = (label) => {
  if (!state.selected) return;
  changeLabel(state.selected, { label });
  step(0);
};

const resetFilters = (wanted) => {
  byId("filters").reset();
  state.region = null;
  byId("filter-repeats").checked = Boolean(wanted?.repeats);
  refresh(wanted);
};

const KEYS = {
  j: () => step(1),
  k: () => step(-1),
  ArrowRight: () => step(1),
  ArrowLeft: () => step(-1),
  n: () => byId("label-note").focus(),
  s: saveLabels,
  0: () => giveLabel(""),
  ...Object.fromEntries(QUICK_LABELS.map((label, at) => [at + 1, () => giveLabel(label)])),
};
const TABLE_KEYS = { ArrowDown: KEYS.j, ArrowUp: KEYS.k };

const onKey = (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (target.matches("input:not([type=checkbox]), select")) {
    if (key === "Escape" || (key === "Enter" && target.matches("input"))) target.blur();
    return;
  }
  const action = KEYS[key] ?? (target.closest("#table-window") && TABLE_KEYS[key]);
  if (!action) return;
  event.preventDefault();
  // Nobody should step through, or label, what is out of sight.
  byId("detail").scrollIntoView({ block: "nearest" });
  action();
};

const onCardClick = (event) => {
  const row = rowsById.get(event.target.closest("a")?.dataset.id);
  if (!row) return;
  event.preventDefault();
  if (state.shown.includes(row)) select(row);
  else resetFilters(row);
  byId("detail").scrollIntoView();
};

const listenToControls = () => {
  byId("filters").oninput = () => refresh(state.selected);
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("reset-filters").onclick = () => resetFilters(state.selected);
  byId("candidates").tBodies[0].onclick = ({ target }) =>
    select(rowsById.get(target.closest("tr")?.dataset.id) ?? state.selected);
  byId("step-back").onclick = KEYS.k;
  byId("step-on").onclick = KEYS.j;
  byId("page-back").onclick = () => turnPage(-1);
  byId("page-on").onclick = () => turnPage(1);
  byId("save-labels").onclick = saveLabels;
  byId("labeller").oninput = keepName;
  byId("label-note").oninput = ({ target }) => changeLabel(state.selected, { note: target.value });
  byId("label-note").onchange = drawDetail;
  byId("gallery")?.addEventListener("click", onCardClick);
};

const listenToWindow = () => {
  addEventListener("keydown", onKey);
  // Another tab has given a label.
  addEventListener("storage", () => {
    loadLabels();
    step(0);
  });
  addEventListener("beforeprint", () => {
    for (const part of document.querySelectorAll("#warnings, #coverage details")) part.open = true;
    drawTable(true);
  });
  addEventListener("afterprint", () => drawTable());
};

loadLabels();
setUpFilters();
setUpTable(() => refresh());
setUpDetail(giveLabel);
setUpPlot(select, (rows) => {
  state.region = (row) => rows.has(row);
  refresh(state.selected);
});
listenToControls();
listenToWindow();
refresh();
document.body.dataset.ready = "true";
