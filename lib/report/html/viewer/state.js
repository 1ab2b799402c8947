import { byId } from "./dom.js";

/** @typedef {import("../rows.ts").ViewerRow} Row */

/**
 * Rows are in order of interest. `covered` has the highest DM and the length of each search.
 * @type {{rows: Row[], pictures: string[], covered: {dm: number, time: number}[]}}
 */
export const data = JSON.parse(byId("data").textContent);

export const state = {
  /** @type {Row[]} Filtered and sorted. */
  shown: [],
  /** @type {Row | undefined} */
  selected: undefined,
  sort: { key: "verdict", isDescending: false },
  /** @type {((row: Row) => boolean) | null} The region dragged out on the plot. */
  region: null,
};
