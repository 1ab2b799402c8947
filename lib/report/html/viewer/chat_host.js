// The viewer as an MCP App: the server has the rows, draws the pictures and stores the labels.
import { listen, notify, request } from "./chat_link.js";
import { byId, element, showError } from "./dom.js";
import { settleLabels, UNSIGNED } from "./labels.js";
import { start } from "./main.js";
import { drawPlot } from "./plot.js";
import { keyOf } from "./query.js";
import { state } from "./state.js";

const APPS_REVISION = "2026-01-26";
const TOLD_LABELS = 50;

const { version, toolPrefix } = JSON.parse(byId("data").textContent);
const root = document.documentElement;
/** Each holds a row, what was given to it in this viewer, and the part of that without a name. */
const given = new Map();
let runIds;
let canTell = false;

const contentOf = ({ isError, content, structuredContent }) => {
  if (isError) throw new Error(content.map(({ text }) => text).join(" "));
  return structuredContent;
};

const callTool = async (name, args) =>
  contentOf(await request("tools/call", { name: toolPrefix + name, arguments: args }));

const list = (query) => callTool("review_page", { run_ids: runIds, ...query });
const idsOf = (row) => ({ run_id: row.run, candidate_id: row.ownId });

/** Some hosts allow an image no address at all, so pictures are painted on a canvas. */
const detail = async (row) => {
  const { picture, ...rest } = await callTool("review_detail", idsOf(row));
  const bytes = Uint8Array.from(atob(picture), (letter) => letter.charCodeAt(0));
  return { ...rest, picture: await createImageBitmap(new Blob([bytes])) };
};

/** Each such message replaces the last, so it tells of all. */
const tellModel = () => {
  const lines = [...given.values()].slice(-TOLD_LABELS)
    .map(({ row, change }) => JSON.stringify({ ...idsOf(row), ...change }));
  const text = `The user has judged ${given.size} candidate(s) in the viewer. These labels and ` +
    `notes are stored, an empty one was cleared, and ${toolPrefix}list_sources has all. ` +
    `The latest:\n${lines.join("\n")}`;
  request("ui/update-model-context", { content: [{ type: "text", text }] })
    .catch(() => canTell = false);
};

const store = async (row, change, name) => {
  // To the server an empty argument is an absent one.
  const clear = Object.keys(change).filter((part) => change[part] === "");
  const { person } = await callTool("review_label", { ...idsOf(row), ...change, clear, name });
  const earlier = given.get(keyOf(row));
  const unsigned = { ...earlier?.unsigned, ...change };
  if (name !== UNSIGNED) { for (const part in change) delete unsigned[part]; }
  given.delete(keyOf(row));
  given.set(keyOf(row), { row, change: { ...earlier?.change, ...change }, unsigned });
  if (canTell) tellModel();
  return person;
};

const sign = async (name) => {
  for (const { row, unsigned } of [...given.values()]) {
    if (Object.keys(unsigned).length === 0) continue;
    const person = await store(row, unsigned, name);
    const shown = state.page.rows.find((one) => keyOf(one) === keyOf(row));
    if (shown) shown.opinions = { ...shown.opinions, person };
  }
};

const follow = ({ theme, displayMode, availableDisplayModes }) => {
  if (theme) root.dataset.theme = theme;
  if (displayMode) root.dataset.mode = displayMode;
  if (availableDisplayModes) byId("enlarge").hidden = !availableDisplayModes.includes("fullscreen");
  if (state.page) drawPlot();
};

const open = async (result) => {
  if (state.host) return;
  const { headline, warnings = [] } = contentOf(result);
  byId("headline").textContent = headline;
  byId("notices").append(...warnings.map((text) => element("p", { className: "notice" }, text)));
  const first = await list({});
  if (first.outline.total === 0) return;
  byId("review").hidden = false;
  await start({
    ...{ id: String(runIds), outline: first.outline, firstPage: first, list, detail, store, sign },
    keeping: () => canTell ? "Stored at once, and the model is told." : "Stored at once.",
  });
};

listen({
  "ui/notifications/tool-input": (input) => runIds = input.arguments?.run_ids,
  "ui/notifications/tool-result": (result) => open(result).catch(showError),
  "ui/notifications/tool-cancelled": () => showError(new Error("The call was cancelled.")),
  "ui/notifications/host-context-changed": follow,
  "ui/resource-teardown": settleLabels,
  ping: () => {},
});

byId("enlarge").onclick = () =>
  request("ui/request-display-mode", {
    mode: root.dataset.mode === "fullscreen" ? "inline" : "fullscreen",
  }).then(({ mode }) => follow({ displayMode: mode }), showError);

request("ui/initialize", {
  appInfo: { name: "presto-mcp", version },
  appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  protocolVersion: APPS_REVISION,
}).then(({ hostCapabilities, hostContext = {} }) => {
  canTell = Boolean(hostCapabilities.updateModelContext);
  follow(hostContext);
  notify("ui/notifications/initialized");
  new ResizeObserver(() =>
    notify("ui/notifications/size-changed", { height: document.body.offsetHeight })
  ).observe(document.body);
}, showError);
