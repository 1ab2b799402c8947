import { rollup } from "@rollup/browser";
import { createHash } from "node:crypto";
import { basename } from "path";
import pageStyle from "./page.css" with { type: "text" };
import reviewStyle from "./review.css" with { type: "text" };
import axes from "./viewer/axes.js" with { type: "text" };
import detail from "./viewer/detail.js" with { type: "text" };
import dom from "./viewer/dom.js" with { type: "text" };
import filters from "./viewer/filters.js" with { type: "text" };
import labels from "./viewer/labels.js" with { type: "text" };
import main from "./viewer/main.js" with { type: "text" };
import plot from "./viewer/plot.js" with { type: "text" };
import state from "./viewer/state.js" with { type: "text" };
import table from "./viewer/table.js" with { type: "text" };

/** Browsers hash what they have parsed, in which every line ends in LF. */
function joinLines(texts: string[]): string {
  return texts.join("\n").replaceAll("\r\n", "\n");
}

export const style: string = joinLines([pageStyle, reviewStyle]);

const MODULES: Record<string, string> = {
  axes,
  detail,
  dom,
  filters,
  labels,
  main,
  plot,
  state,
  table,
};

// A page opened from a file may not import modules, so they become one.
const viewer = await rollup({
  input: "./main.js",
  treeshake: false,
  plugins: [{
    name: "viewer",
    resolveId: (path) => basename(path, ".js"),
    load: (name) => MODULES[name],
  }],
});
export const script: string = joinLines([(await viewer.generate({})).output[0].code]);

function hashSource(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

/** Nothing runs but our script, and nothing is fetched but pictures from beside the page. */
export const securityPolicy: string = [
  "default-src 'none'",
  "img-src 'self' file: data:",
  `style-src ${hashSource(style)}`,
  `script-src ${hashSource(script)}`,
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");
