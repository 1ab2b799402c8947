import { byId, element, significant } from "./dom.js";
import { keyOf } from "./query.js";
import { state } from "./state.js";

const KEPT_DETAILS = 12;
const RETRY_MS = 5000;

/** What the host has told of each row, by key, the newest last. */
const details = new Map();
let isLoading = false;

const withUnit = (value, scale, digits, unit) =>
  value === undefined ? "" : `${significant(value * scale, digits)} ${unit}`;

const opinionFacts = (whose, { label, labelled_by, labelled_at, note, noted_by } = {}) => ({
  [`${whose} label`]: label && `${label}, by ${labelled_by}, ${labelled_at.slice(0, 10)}`,
  [`${whose} note`]: note && `${note} (by ${noted_by ?? labelled_by})`,
});

const factsOf = (row, { frame, runAddress }) =>
  Object.entries({
    ...opinionFacts("A person's", row.opinions?.person),
    ...opinionFacts("A model's", row.opinions?.model),
    "Period": withUnit(row.period, 1000, 9, "ms"),
    "Frequency": withUnit(row.period && 1 / row.period, 1, 9, "Hz"),
    "Time": withUnit(row.time, 1, 8, "s"),
    "Frame": frame,
    "Width": withUnit(row.width, 1000, 3, "ms"),
    "DM": withUnit(row.dm, 1, 5, "pc/cm³"),
    "Significance": `${row.sigma.toFixed(1)} σ`,
    "Acceleration": withUnit(row.acceleration, 1, 4, "m/s²"),
    "Known as": row.known,
    "Input": row.file && `${row.file}${row.synthetic ? " (synthetic)" : ""}`,
    "Run": runAddress ? element("a", { href: runAddress }, row.run) : row.run,
    "Id in that run": row.ownId,
  }).filter(([, value]) => value);

const listInto = (id, texts) =>
  byId(id).replaceChildren(...texts.map((text) => element("li", {}, text)));

const drawPicture = (row, { picture, caption = "" }) => {
  const frame = Object.assign(byId("detail-picture"), {
    hidden: !picture,
    ariaLabel: `Plot of ${row.id}`,
  });
  byId("detail-caption").textContent = caption;
  if (typeof picture === "string") frame.src = picture;
  else if (picture) {
    Object.assign(frame, { width: picture.width, height: picture.height });
    frame.getContext("2d").drawImage(picture, 0, 0);
  }
};

/** One at a time, so that a key held down asks only for where it ends, and then for the next. */
const loadDetails = async () => {
  const { selected, page: { rows }, host } = state;
  const row = [selected, rows[rows.indexOf(selected) + 1]]
    .find((one) => one && !details.has(keyOf(one)));
  if (!row || isLoading) return;
  isLoading = true;
  try {
    details.set(keyOf(row), await host.detail(row));
  } catch (error) {
    details.set(keyOf(row), { caption: `It could not be loaded. ${error.message}` });
    setTimeout(() => details.delete(keyOf(row)), RETRY_MS);
  }
  isLoading = false;
  if (details.size > KEPT_DETAILS) details.delete(details.keys().next().value);
  if (state.selected && keyOf(state.selected) === keyOf(row)) drawDetail();
  else loadDetails();
};

/** @type {() => void} */
export const drawDetail = () => {
  const { selected: row, page: { rows, offset, matching } } = state;
  const at = offset + rows.indexOf(row);
  byId("detail-body").hidden = !row;
  byId("step-back").disabled = at <= 0;
  byId("step-on").disabled = at >= matching - 1;
  if (!row) {
    byId("detail-title").textContent = "No candidate passes the filters";
    return;
  }
  const detail = details.get(keyOf(row)) ?? { caption: "Loading…" };
  const verdict = element("span", { className: `verdict ${row.verdict}` }, row.verdict);
  byId("detail-title").replaceChildren(`${row.id} `, verdict);
  listInto("detail-reasons", [...detail.reasons ?? row.reasons, ...row.ofSource ?? []]);
  byId("detail-facts").replaceChildren(
    ...factsOf(row, detail).flatMap((
      [name, value],
    ) => [element("dt", {}, name), element("dd", {}, value)]),
  );
  byId("detail-commands").hidden = !detail.commands?.length;
  byId("detail-commands").querySelector("pre").textContent = detail.commands?.join("\n") ?? "";
  drawPicture(row, detail);
  loadDetails();
};
