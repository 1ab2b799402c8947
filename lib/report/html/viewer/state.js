import { byId } from "./dom.js";

/** @typedef {import("../rows.ts").ViewerRow} Row */

/** @type {{rows: Row[], pictures: string[]}} In order of interest. */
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
