import { byId, element } from "./dom.js";
import { state } from "./state.js";

/** @typedef {import("../rows.ts").Query} Query */

/** Each field is named after its part of the query. */
const fields = [...byId("filters").elements].filter(({ name }) => name);
const BOUNDS = /^m(in|ax)_(dm|period|time)/;

/** @type {() => Query} */
export const readFilters = () =>
  Object.fromEntries(
    fields.filter((field) => field.type === "checkbox" ? field.checked : field.value !== "").map((
      { name, type, value },
    ) => [name, type === "checkbox" || (type === "number" ? Number(value) : value)]),
  );

/** @type {(query: Query) => void} */
export const writeFilters = (query) => {
  for (const field of fields) {
    if (field.type === "checkbox") field.checked = Boolean(query[field.name]);
    else field.value = query[field.name] ?? "";
  }
};

/** @type {(query: Query) => Query} Without the bounds that a region on the plot sets. */
export const withoutRegion = (query) =>
  Object.fromEntries(Object.entries(query).filter(([name]) => !BOUNDS.test(name)));

/** @type {() => void} */
export const drawFilters = () => {
  byId("clear-region").disabled = !Object.keys(state.query).some((name) => BOUNDS.test(name));
};

/** @type {() => void} */
export const setUpFilters = () => {
  const { choices, spans, sources, total } = state.host.outline;
  for (const [name, values] of Object.entries(choices)) {
    byId(`filter-${name}`).append(...values.map((value) => element("option", { value }, value)));
  }
  for (const key of ["period", "time"]) byId(`range-${key}`).hidden = !spans[key];
  byId("best-only").hidden = sources === total;
};
