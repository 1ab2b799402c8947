import { dmAxis, linearAxis, periodAxis } from "./axes.js";
import { byId, element } from "./dom.js";
import { VERDICTS } from "./query.js";
import { state } from "./state.js";

const MARGIN = { left: 50, right: 18, top: 6, bottom: 36 };
const PICK_PIXELS = 14;
const LEAST_DRAG_PIXELS = 6;

const canvas = byId("plot");
/** `bound` names the filters that a region sets, and `unit` is theirs in seconds. */
const PANELS = [
  { key: "period", title: "Period", makeAxis: periodAxis, bound: "period_ms", unit: 1e-3 },
  { key: "time", title: "Time of burst (s)", makeAxis: linearAxis, bound: "time_s", unit: 1 },
];
let panels = [];
let dmScale;
let marks = [];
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
  const index = panels.findIndex(({ key }) => typeof row[key] === "number");
  // An unknown DM is not drawn: at 0 it would look like interference.
  if (index < 0 || typeof row.dm !== "number") return { x: NaN, y: NaN };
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

/** The bounds in force, on each panel that can still have marks. */
const drawRegion = (pen, { scale, bound, unit }, index) => {
  const { min_dm, max_dm, [`min_${bound}`]: least, [`max_${bound}`]: most } = state.query;
  const isBounded = (name) =>
    (state.query[`min_${name}`] ?? state.query[`max_${name}`]) !== undefined;
  const isEmptied = panels.some((other) => other.bound !== bound && isBounded(other.bound));
  if (isEmptied || !(isBounded("dm") || isBounded(bound))) return;
  const { left, bottom, width, height } = frameOf(index);
  const shares = (axis, values) =>
    values.map((value, end) => value >= 0 ? Math.max(0, Math.min(1, axis.share(value))) : end);
  const [x0, x1] = shares(scale, [least * unit, most * unit]).map((share) => left + share * width);
  const [y0, y1] = shares(dmScale, [min_dm, max_dm]).map((share) => bottom - share * height);
  Object.assign(pen, { fillStyle: colourOf("selected"), strokeStyle: colourOf("accent") });
  pen.fillRect(x0, y0, x1 - x0, y1 - y0);
  pen.strokeRect(x0, y0, x1 - x0, y1 - y0);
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
  if (backdrop.width === 0 || !state.page) return;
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
  if (!state.page) return;
  marks = state.page.marks.map(([key, verdict, sigma, dm, period, time]) => (
    { key, verdict: VERDICTS[verdict], sigma, dm, period, time }
  ));
  size = { width: canvas.clientWidth, height: canvas.clientHeight };
  backdrop.width = size.width * devicePixelRatio;
  backdrop.height = size.height * devicePixelRatio;
  const pen = backdrop.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (const part of [drawRegion, drawAxes]) panels.forEach((panel, at) => part(pen, panel, at));
  for (const [verdict, mark] of Object.entries(MARKS)) {
    pen.fillStyle = pen.strokeStyle = colourOf(verdict);
    pen.globalAlpha = verdict !== "strong" && marks.length > 1000 ? 0.35 : 0.9;
    for (const row of marks.filter((one) => one.verdict === verdict)) {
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

const nearestMark = (point) =>
  marks.map((row) => [distance(pointOf(row), point), row])
    .filter(([pixels]) => pixels <= PICK_PIXELS).sort(([a], [b]) => a - b)[0]?.[1];

/** On the panel that holds the middle of the drag. They are rounded outwards. */
const boundsBetween = (from, to) => {
  const middle = Math.floor((from.x + to.x) / 2 / size.width * panels.length);
  const index = Math.max(0, Math.min(panels.length - 1, middle));
  const { left, bottom, width, height } = frameOf(index);
  const { scale, bound, unit } = panels[index];
  const range = (name, values) =>
    values.sort((a, b) => a - b).map((value, end) => {
      const grain = 10 ** (Math.floor(Math.log10(Math.max(value, 0.01))) - 2);
      const rounded = (end ? Math.ceil : Math.floor)(Math.max(value, 0) / grain) * grain;
      return [`${end ? "max" : "min"}_${name}`, Number(rounded.toPrecision(4))];
    });
  return Object.fromEntries([
    ...range("dm", [from, to].map(({ y }) => dmScale.value((bottom - y) / height))),
    ...range(bound, [from, to].map(({ x }) => scale.value((x - left) / width) / unit)),
  ]);
};

/** @type {(onPick: (key: string) => void, onRegion: (bounds: object) => void) => void} */
export const setUpPlot = (onPick, onRegion) => {
  const { spans, choices } = state.host.outline;
  dmScale = dmAxis(spans.dm ?? [0, 0]);
  panels = PANELS.filter(({ key }) => spans[key])
    .map((panel) => ({ ...panel, scale: panel.makeAxis(spans[panel.key]) }));
  byId("legend").prepend(
    ...choices.verdict.map((name) => element("span", { className: `verdict ${name}` }, name)),
  );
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
    if (distance(start, end) > LEAST_DRAG_PIXELS) onRegion(boundsBetween(start, end));
    else if (nearestMark(end)) onPick(nearestMark(end).key);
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
