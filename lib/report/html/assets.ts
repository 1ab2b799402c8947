import { rollup } from "@rollup/browser";
import Mustache from "mustache";
import { basename } from "path";
import darkStyle from "./dark.css" with { type: "text" };
import facts from "./facts.mustache" with { type: "text" };
import pageStyle from "./page.css" with { type: "text" };
import reviewStyle from "./review.css" with { type: "text" };
import review from "./review.mustache" with { type: "text" };
import axes from "./viewer/axes.js" with { type: "text" };
import chat_host from "./viewer/chat_host.js" with { type: "text" };
import chat_link from "./viewer/chat_link.js" with { type: "text" };
import detail from "./viewer/detail.js" with { type: "text" };
import dom from "./viewer/dom.js" with { type: "text" };
import file_host from "./viewer/file_host.js" with { type: "text" };
import filters from "./viewer/filters.js" with { type: "text" };
import labels from "./viewer/labels.js" with { type: "text" };
import labels_csv from "./viewer/labels_csv.js" with { type: "text" };
import main from "./viewer/main.js" with { type: "text" };
import plot from "./viewer/plot.js" with { type: "text" };
import query from "./viewer/query.js" with { type: "text" };
import sketch from "./viewer/sketch.js" with { type: "text" };
import state from "./viewer/state.js" with { type: "text" };
import table from "./viewer/table.js" with { type: "text" };

// deno-fmt-ignore
const MODULES: Record<string, string> = {
  axes, chat_host, chat_link, detail, dom, file_host, filters, labels, labels_csv, main, plot, query,
  sketch, state, table,
};

/** Browsers hash what they have parsed, in which every line ends in LF. */
function joinLines(...texts: string[]): string {
  return texts.join("\n").replaceAll("\r\n", "\n");
}

/** A chat names its theme; elsewhere it is the system's. */
export const style: string = joinLines(
  pageStyle,
  `@media screen and (prefers-color-scheme: dark) {${
    darkStyle.replace(":root", "$&:not([data-theme])")
  }}`,
  darkStyle.replace(":root", "$&[data-theme=dark]"),
  reviewStyle,
);

const scripts = new Map<string, string>();

/** Neither a file's page nor a chat's frame may import modules, so they become one. */
export async function viewerScript(host: "file_host" | "chat_host"): Promise<string> {
  if (scripts.has(host)) return scripts.get(host)!;
  const viewer = await rollup({
    input: `./${host}.js`,
    treeshake: false,
    plugins: [{
      name: "viewer",
      resolveId: (path) => basename(path, ".js"),
      load: (name) => MODULES[name].replace(/^\s*\/\*\*[^]*?\*\//gm, ""),
    }],
  });
  return scripts.set(host, joinLines((await viewer.generate({})).output[0].code)).get(host)!;
}

/** Slashes stay, so that ids and paths can be found in the page's source as they are. */
function escape(text: unknown): string {
  return String(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** `data` is what the script gets. No text within a script element may look like its end. */
export function fillTemplate(template: string, view: object, data: object = {}): string {
  const json = JSON.stringify(data).replaceAll("<", "\\u003c");
  return Mustache.render(template, { ...view, data: json }, { facts, review }, { escape });
}
