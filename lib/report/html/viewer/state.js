/** @typedef {import("../rows.ts").ViewerRow} Row */

export const state = {
  /** @type {import("../rows.ts").Host} */
  host: undefined,
  /** @type {import("../rows.ts").Page} */
  page: undefined,
  /** @type {Row | undefined} One of the page's rows. */
  selected: undefined,
  /** @type {import("../rows.ts").Query} What the page answers. */
  query: {},
};
