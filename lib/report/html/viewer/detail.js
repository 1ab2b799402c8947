import { byId, element, significant } from "./dom.js";
import { labelOf, labelStatus, QUICK_LABELS } from "./labels.js";
import { data, state } from "./state.js";

const sightingCounts = new Map();
for (const { repeats } of data.rows) {
  sightingCounts.set(repeats, (sightingCounts.get(repeats) ?? 0) + 1);
}

const withUnit = (value, scale, digits, unit) =>
  value === undefined ? "" : `${significant(value * scale, digits)} ${unit}`;

const factsOf = (row, label) =>
  Object.entries({
    "Period": withUnit(row.period, 1000, 9, "ms"),
    "Frequency": withUnit(row.period && 1 / row.period, 1, 9, "Hz"),
    "Time": withUnit(row.time, 1, 8, "s"),
    "Frame": row.frame,
    "Width": withUnit(row.width, 1000, 3, "ms"),
    "DM": withUnit(row.dm, 1, 5, "pc/cm³"),
    "Significance": `${row.sigma.toFixed(1)} σ`,
    "Acceleration": withUnit(row.acceleration, 1, 4, "m/s²"),
    "Known as": row.known,
    "Same signal as": row.repeats,
    "Weaker sightings": sightingCounts.get(row.id),
    "Label": label?.label &&
      `${label.label}, by ${label.labelled_by}, ${label.labelled_at.slice(0, 10)}`,
    "Note": label?.note,
    "Input": row.file && `${row.file}${row.synthetic ? " (synthetic)" : ""}`,
    "From": `${row.ownId} of ${row.run}`,
  }).filter(([, value]) => value);

/** @type {(onLabel: (label: string) => void) => void} */
export const setUpDetail = (onLabel) => {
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
};

const drawPicture = (row) => {
  const address = data.pictures[row.picture];
  byId("detail-link").hidden = !address;
  byId("detail-no-picture").hidden = Boolean(address);
  byId("detail-no-picture").textContent = row.isDrawable
    ? `No picture in this report. presto_view draws ${row.ownId} of ${row.run}.`
    : `No picture. ${
      row.period ? "presto_prepfold folds" : "presto_generate_candidate_waterfalls draws"
    } it.`;
  if (!address) return;
  Object.assign(byId("detail-picture"), { src: address, alt: `Diagnostic plot of ${row.id}` });
  // Browsers refuse to open an embedded image as a page.
  if (!address.startsWith("data:")) byId("detail-link").href = address;
};

/** @type {() => void} */
export const drawDetail = () => {
  const { selected: row, shown } = state;
  byId("detail-body").hidden = byId("label-note").disabled = !row;
  byId("step-back").disabled = row === shown[0];
  byId("step-on").disabled = row === shown.at(-1);
  byId("label-status").textContent = labelStatus();
  if (!row) {
    byId("detail-title").textContent = "No candidate passes the filters";
    return;
  }
  const label = labelOf(row);
  const verdict = element("span", { className: `verdict ${row.verdict}` }, row.verdict);
  byId("detail-title").replaceChildren(`${row.id} `, verdict);
  byId("detail-reasons").replaceChildren(...row.reasons.map((text) => element("li", {}, text)));
  byId("detail-facts").replaceChildren(
    ...factsOf(row, label).flatMap((
      [name, value],
    ) => [element("dt", {}, name), element("dd", {}, value)]),
  );
  byId("label-note").value = label?.note ?? "";
  for (const button of byId("label-buttons").children) {
    if (button.value) button.ariaPressed = String(button.value === label?.label);
  }
  drawPicture(row);
};
