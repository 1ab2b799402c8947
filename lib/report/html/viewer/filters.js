import { byId, element } from "./dom.js";
import { labelOf, QUICK_LABELS } from "./labels.js";
import { data, state } from "./state.js";

/** @typedef {import("../rows.ts").ViewerRow} Row */

const UNLABELLED = "(none)";

const addOptions = (id, values) =>
  byId(id).append(
    ...[...new Set(values)].map((value) => element("option", { value }, value.replace("_", " "))),
  );

/** @type {() => void} */
export const setUpFilters = () => {
  addOptions("filter-verdict", data.rows.map((row) => row.verdict));
  addOptions("filter-type", data.rows.map((row) => row.type));
  const given = data.rows.flatMap((row) => labelOf(row)?.label || []);
  addOptions("filter-label", [UNLABELLED, ...QUICK_LABELS, ...given]);
  byId("repeats").hidden = !data.rows.some((row) => row.repeats);
};

const wordsOf = (row) =>
  [row.id, row.file, row.known, row.run, labelOf(row)?.label, labelOf(row)?.note, ...row.reasons]
    .join(" ").toLowerCase();

/** @type {() => Row[]} */
export const filterRows = () => {
  const [text, verdict, type, label, sigma, dmLow, dmHigh] = [
    "text",
    "verdict",
    "type",
    "label",
    "sigma",
    "dm-low",
    "dm-high",
  ].map((name) => byId(`filter-${name}`).value);
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const tests = [
    !byId("filter-repeats").checked && ((row) => !row.repeats),
    verdict && ((row) => row.verdict === verdict),
    type && ((row) => row.type === type),
    label && ((row) => (labelOf(row)?.label || UNLABELLED) === label),
    sigma && ((row) => row.sigma >= Number(sigma)),
    dmLow && ((row) => row.dm >= Number(dmLow)),
    dmHigh && ((row) => row.dm <= Number(dmHigh)),
    words.length > 0 && ((row) => words.every((word) => wordsOf(row).includes(word))),
    state.region,
  ].filter(Boolean);
  return data.rows.filter((row) => tests.every((test) => test(row)));
};
