import { dmAxis, periodAxis, timeAxis } from "./axes.js";
import { byId } from "./dom.js";
import { data, state } from "./state.js";

/** @typedef {import("../rows.ts").ViewerRow} Row */

const MARGIN = { left: 50, right: 18, top: 6, bottom: 36 };
const PICK_PIXELS = 14;
const LEAST_DRAG_PIXELS = 6;

const canvas = byId("plot");
const valuesOf = (key, holders) => holders.flatMap((holder) => holder[key] ?? []);
/** The axes span what was searched, so that the empty part of it shows too. */
const spanOf = (key) => valuesOf(key, [...data.rows, ...data.covered]);
const dmScale = dmAxis(spanOf("dm"));
const panels = [
  { key: "period", title: "Period", makeAxis: periodAxis },
  { key: "time", title: "Time of burst (s)", makeAxis: timeAxis },
].filter(({ key }) => valuesOf(key, data.rows).length > 0)
  .map(({ key, title, makeAxis }) => ({ key, title, scale: makeAxis(spanOf(key)) }));
/** The axes and marks, so that stepping draws only the ring on top of them. */
const backdrop = document.createElement("canvas");
let size = { width: 0, height: 0 };

const frameOf = (index) => {
  const width = size.width / panels.length;
  return {
    left: index * width + MARGIN.left,
    bottom: size.height - MARGIN.bottom,
    width: width - MARGIN.left - MARGIN.right,
    height: size.height - MARGIN.top - MARGIN.bottom,
  };
};

const pointOf = (row) => {
  const index = panels.findIndex(({ key }) => row[key] !== undefined);
  // An unknown DM is not drawn: at 0 it would look like interference.
  if (index < 0 || row.dm === undefined) return { x: NaN, y: NaN };
  const { left, bottom, width, height } = frameOf(index);
  return {
    x: left + width * panels[index].scale.share(row[panels[index].key]),
    y: bottom - height * dmScale.share(row.dm),
  };
};

const radiusOf = (row) => Math.min(9, 1.2 + Math.max(0, 2 * Math.log2(Math.max(row.sigma, 1) / 3)));
const colourOf = (name) => getComputedStyle(canvas).getPropertyValue(`--${name}`);

const drawAxes = (pen, { title, scale }, index) => {
  const { left, bottom, width, height } = frameOf(index);
  const [ruleColour, textColour] = [colourOf("rule"), colourOf("quiet")];
  const gridLine = (x, y, across, down, text, textX, textY) => {
    pen.fillStyle = ruleColour;
    pen.fillRect(x, y, across, down);
    pen.fillStyle = textColour;
    pen.fillText(text, textX, textY);
  };
  Object.assign(pen, { font: "11px system-ui, sans-serif", textBaseline: "middle" });
  pen.textAlign = "right";
  for (const [share, text] of dmScale.ticks) {
    const y = Math.round(bottom - share * height);
    gridLine(left, y, width, 0.5, text, left - 5, y);
  }
  pen.textAlign = "center";
  const labelEvery = Math.ceil(scale.ticks.length * 44 / width);
  for (const [at, [share, text]] of scale.ticks.entries()) {
    const x = Math.round(left + share * width);
    gridLine(x, MARGIN.top, 0.5, height, at % labelEvery ? "" : text, x, bottom + 11);
  }
  pen.strokeStyle = textColour;
  pen.strokeRect(left, MARGIN.top, width, height);
  pen.fillText(title, left + width / 2, bottom + 27);
  pen.rotate(-Math.PI / 2);
  pen.fillText("DM (pc/cm³)", -(bottom - height / 2), left - 41);
  pen.rotate(Math.PI / 2);
};

const circle = (pen, x, y, r) => pen.arc(x, y, r, 0, 2 * Math.PI);
const trace = (pen, x, y, r, corners) =>
  corners.forEach(([dx, dy]) => pen.lineTo(x + dx * r, y + dy * r));

/** Shapes differ as well as colours. The last is drawn on top. */
const MARKS = {
  interference: (pen, x, y, r) =>
    trace(pen, x, y, 0.8 * r, [[-1, -1], [1, 1], [0, 0], [-1, 1], [1, -1]]),
  weak: circle,
  unvetted: (pen, x, y, r) => trace(pen, x, y, r, [[0, -1], [1, 0], [0, 1], [-1, 0], [0, -1]]),
  strong: circle,
};

/** @type {(dragged?: {x: number, y: number}[]) => void} */
export const drawSelection = (dragged) => {
  if (backdrop.width === 0) return;
  const pen = canvas.getContext("2d");
  Object.assign(canvas, { width: backdrop.width, height: backdrop.height });
  pen.drawImage(backdrop, 0, 0);
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { strokeStyle: colourOf("ink"), lineWidth: 1.5 });
  if (state.selected) {
    const { x, y } = pointOf(state.selected);
    circle(pen, x, y, radiusOf(state.selected) + 4);
    pen.stroke();
  }
  const [from, to] = dragged ?? [];
  if (dragged) pen.strokeRect(from.x, from.y, to.x - from.x, to.y - from.y);
};

/** @type {() => void} */
export const drawPlot = () => {
  size = { width: canvas.clientWidth, height: canvas.clientHeight };
  backdrop.width = size.width * devicePixelRatio;
  backdrop.height = size.height * devicePixelRatio;
  const pen = backdrop.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  panels.forEach((panel, index) => drawAxes(pen, panel, index));
  for (const [verdict, mark] of Object.entries(MARKS)) {
    pen.fillStyle = pen.strokeStyle = colourOf(verdict);
    pen.globalAlpha = verdict !== "strong" && state.shown.length > 1000 ? 0.35 : 0.9;
    for (const row of state.shown.filter((shown) => shown.verdict === verdict)) {
      const { x, y } = pointOf(row);
      pen.beginPath();
      mark(pen, x, y, radiusOf(row));
      if (verdict === "strong") pen.fill();
      else pen.stroke();
    }
  }
  drawSelection();
};

const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

const nearestRow = (point) =>
  state.shown.map((row) => [distance(pointOf(row), point), row])
    .filter(([pixels]) => pixels <= PICK_PIXELS).sort(([a], [b]) => a - b)[0]?.[1];

const rowsBetween = (from, to) =>
  new Set(data.rows.filter((row) => {
    const { x, y } = pointOf(row);
    return (x - from.x) * (x - to.x) <= 0 && (y - from.y) * (y - to.y) <= 0;
  }));

/** @type {(onPick: (row: Row) => void, onRegion: (rows: Set<Row>) => void) => void} */
export const setUpPlot = (onPick, onRegion) => {
  const pointAt = (event) => ({ x: event.offsetX, y: event.offsetY });
  let start = null;
  canvas.onpointerdown = (event) => {
    start = pointAt(event);
    canvas.setPointerCapture(event.pointerId);
  };
  canvas.onpointermove = (event) => start && drawSelection([start, pointAt(event)]);
  canvas.onpointerup = (event) => {
    if (!start) return;
    const end = pointAt(event);
    if (distance(start, end) > LEAST_DRAG_PIXELS) onRegion(rowsBetween(start, end));
    else onPick(nearestRow(end) ?? state.selected);
  };
  canvas.onlostpointercapture = () => {
    start = null;
    drawSelection();
  };
  new ResizeObserver(drawPlot).observe(canvas);
  for (const query of ["(prefers-color-scheme: dark)", "print"]) {
    matchMedia(query).addEventListener("change", drawPlot);
  }
};
