import { byId, element, showError, withStorage } from "./dom.js";
import { keyOf, QUICK_LABELS } from "./query.js";
import { state } from "./state.js";

/** Stands for the name until one is typed. */
export const UNSIGNED = "report viewer";
export const STORAGE_PREFIX = "presto-mcp:";
const NOTE_PAUSE_MS = 800;

/** @type {{row: import("../rows.ts").ViewerRow, note: string, timer: number} | null} */
let typing = null;
/** Changes reach the host in the order in which they were made. */
let storing = Promise.resolve();
let onStored;

const personName = () => byId("labeller").value.trim() || UNSIGNED;

const inTurn = (work) => {
  storing = storing.then(work).then(() => showError(), (error) => {
    showError(new Error(`That was not stored. ${error.message}`));
  }).then(onStored);
};

/** It shows only once the host has it. */
const store = (row, change) => {
  const name = personName();
  inTurn(async () => {
    const before = row.opinions?.person;
    const person = await state.host.store(row, change, name);
    state.page.labelled += Boolean(person.label) - Boolean(before?.label);
    for (const same of [row, ...state.page.rows.filter((one) => keyOf(one) === keyOf(row))]) {
      same.opinions = { ...same.opinions, person };
    }
  });
};

/** @type {() => Promise<void>} Stores a note that is still being typed, and waits for all. */
export const settleLabels = () => {
  if (typing) {
    clearTimeout(typing.timer);
    store(typing.row, { note: typing.note });
    typing = null;
  }
  return storing;
};

/** @type {(label: string) => void} An empty one clears it. */
export const giveLabel = (label) => state.selected && store(state.selected, { label });

/** @type {() => void} */
export const drawLabels = () => {
  const { selected, page, host } = state;
  const { label, note = "" } = selected?.opinions?.person ?? {};
  const field = byId("label-note");
  field.disabled = !selected;
  const key = selected ? keyOf(selected) : "";
  if (document.activeElement !== field || field.dataset.key !== key) field.value = note;
  field.dataset.key = key;
  for (const button of byId("label-buttons").children) {
    if (button.value) button.ariaPressed = String(button.value === label);
  }
  byId("label-status").textContent =
    `${page.labelled} of ${host.outline.total} labelled by a person. ${host.keeping()}`;
};

/** @type {(redraw: () => void, onLabel: (label: string) => void) => void} */
export const setUpLabels = (redraw, onLabel) => {
  onStored = redraw;
  const button = (key, value, text) =>
    element(
      "button",
      { value, onclick: () => onLabel(value) },
      element("kbd", {}, key),
      ` ${text}`,
    );
  byId("label-buttons").append(
    ...QUICK_LABELS.map((label, at) => button(String(at + 1), label, label)),
    button("0", "", "clear"),
  );
  byId("label-note").oninput = ({ target }) => {
    clearTimeout(typing?.timer);
    const timer = setTimeout(settleLabels, NOTE_PAUSE_MS);
    typing = { row: state.selected, note: target.value, timer };
  };
  byId("label-note").onblur = settleLabels;
  addEventListener("beforeunload", settleLabels);
  const nameKey = `${STORAGE_PREFIX}name`;
  byId("labeller").value = withStorage(() => localStorage.getItem(nameKey)) ?? "";
  byId("labeller").onchange = ({ target }) => {
    withStorage(() => localStorage.setItem(nameKey, target.value));
    const name = personName();
    if (name !== UNSIGNED) inTurn(() => state.host.sign(name));
  };
};
