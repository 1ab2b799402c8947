import { drawDetail } from "./detail.js";
import { byId, showError, withStorage } from "./dom.js";
import { drawFilters, readFilters, setUpFilters, withoutRegion, writeFilters } from "./filters.js";
import { drawLabels, giveLabel, settleLabels, setUpLabels, STORAGE_PREFIX } from "./labels.js";
import { drawPlot, drawSelection, setUpPlot } from "./plot.js";
import { keyOf, QUICK_LABELS } from "./query.js";
import { state } from "./state.js";
import { drawTable, setUpTable } from "./table.js";

/** What the reader asks for is done in order, so that a label never lands on the wrong row. */
let acting = Promise.resolve();
const inOrder = (action) => acting = acting.then(action).catch(showError);

const viewKey = () => `${STORAGE_PREFIX}view:${state.host.id}`;
const selectedKey = () => state.selected && keyOf(state.selected);

const draw = () => {
  drawTable();
  drawDetail();
  drawLabels();
  drawSelection();
};

const select = (row) => {
  state.selected = row;
  draw();
  const view = { ...state.query, from: selectedKey() };
  withStorage(() => sessionStorage.setItem(viewKey(), JSON.stringify(view)));
};

const showPage = (query, page) => {
  Object.assign(state, { query, page });
  drawFilters();
  drawPlot();
  select(page.rows[page.at - page.offset]);
};

/** Filters and sorts anew, and stays with the selected row if it is still shown. */
const load = async (query, place = { from: selectedKey() }) => {
  await settleLabels();
  showPage(query, await state.host.list({ ...query, ...place }));
};

/** A page is not filtered anew, so that a slip of the finger can be put right. */
const step = (count) => {
  const { rows, offset, matching } = state.page;
  const at = rows.indexOf(state.selected) + count;
  if (rows[at]) return select(rows[at]);
  if (offset + at < 0 || offset + at >= matching) return;
  return load(state.query, { from: selectedKey(), step: count });
};

const turnPage = (count) => {
  const { rows, pageRows } = state.page;
  const place = count > 0
    ? { from: keyOf(rows.at(-1)), step: 1 }
    : { from: keyOf(rows[0]), step: -pageRows };
  return load(state.query, place);
};

const filterBy = (filters, place) => {
  const { sort, descending } = state.query;
  return load({ ...filters, sort, descending }, place);
};

const setFilters = (filters, place) => {
  writeFilters(filters);
  return filterBy(readFilters(), place);
};

const goTo = async (from) => {
  const row = state.page.rows.find((one) => keyOf(one) === from);
  if (row) return select(row);
  await load(state.query, { from });
  if (selectedKey() !== from) await setFilters({}, { from });
};

/** @type {(key: string) => Promise<void>} Filters that hide the row are taken off. */
export const reveal = (key) => inOrder(() => goTo(key));

const onLabel = (label) => inOrder(() => giveLabel(label));
const [stepOn, stepBack] = [1, -1].map((count) => () => inOrder(() => step(count)));

const KEYS = {
  ...{ j: stepOn, k: stepBack, ArrowRight: stepOn, ArrowLeft: stepBack },
  n: () => byId("label-note").focus(),
  z: () => byId("detail-figure").classList.toggle("enlarged"),
  0: () => onLabel(""),
  ...Object.fromEntries(QUICK_LABELS.map((label, at) => [at + 1, () => onLabel(label)])),
};
const TABLE_KEYS = { ArrowDown: stepOn, ArrowUp: stepBack };

const onKey = (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") byId("detail-figure").classList.remove("enlarged");
  // A number has no use for a letter, nor a list of choices for any of our keys.
  const isTyping = target.matches("input:not([type=checkbox])") &&
    !(target.type === "number" && /^[a-z]$/.test(key));
  if (isTyping) {
    if (key !== "Escape" && key !== "Enter") return;
    event.preventDefault();
    return target.blur();
  }
  const action = KEYS[key] ?? state.host.keys?.[key] ??
    (target.closest("#table-window") && TABLE_KEYS[key]);
  if (!action) return;
  event.preventDefault();
  if (target.closest("#filters")) target.blur();
  // Nobody should step through, or label, what is out of sight.
  byId("detail").scrollIntoView({ block: "nearest" });
  action();
};

const listenToControls = () => {
  const clicks = {
    "reset-filters": () => setFilters(state.host.firstQuery ?? {}),
    "clear-region": () => setFilters(withoutRegion(state.query)),
    "page-back": () => turnPage(-1),
    "page-on": () => turnPage(1),
    "step-back": () => step(-1),
    "step-on": () => step(1),
  };
  for (const [id, action] of Object.entries(clicks)) byId(id).onclick = () => inOrder(action);
  let typedCount = 0;
  byId("filters").oninput = () => {
    const count = ++typedCount;
    inOrder(() => count === typedCount && filterBy(readFilters()));
  };
  byId("candidates").tBodies[0].onclick = ({ target }) => {
    const key = target.closest("tr")?.dataset.key;
    if (key) reveal(key);
  };
  byId("detail-picture").onclick = KEYS.z;
  addEventListener("keydown", onKey);
};

/** @type {(host: import("../rows.ts").Host) => Promise<void>} */
export const start = (host) =>
  inOrder(async () => {
    state.host = host;
    setUpFilters();
    setUpTable((order) => inOrder(() => load({ ...state.query, ...order })));
    setUpLabels(draw, onLabel);
    setUpPlot(
      reveal,
      (bounds) => inOrder(() => setFilters({ ...withoutRegion(state.query), ...bounds })),
    );
    const kept = withStorage(() => JSON.parse(sessionStorage.getItem(viewKey())));
    const { from, ...query } = kept ?? host.firstQuery ?? {};
    writeFilters(query);
    if (host.firstPage && !kept) showPage(query, host.firstPage);
    else await load(query, { from });
    listenToControls();
    document.body.dataset.ready = "true";
  });
