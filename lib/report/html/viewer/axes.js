import { significant } from "./dom.js";

/** @typedef {{share(value: number): number, ticks: [number, string][]}} Axis */

const extent = (values) =>
  values.reduce(([low, high], v) => [Math.min(low, v), Math.max(high, v)], [Infinity, -Infinity]);

/** `share` is a value's place along the axis, from 0 to 1. */
const axis = (warp, [low, high], tickValues, label) => {
  const share = (value) => (warp(value) - low) / (high - low);
  const inside = tickValues.filter((value) => share(value) >= 0 && share(value) <= 1);
  return { share, ticks: inside.map((value) => [share(value), label(value)]) };
};

const decades = (from, to, steps) =>
  Array.from({ length: to - from + 1 }, (_, at) => steps.map((s) => s * 10 ** (from + at))).flat();

/** @type {(periodsS: number[]) => Axis} */
export const periodAxis = (periodsS) => {
  const [low, high] = extent(periodsS.map(Math.log10));
  const range = [Math.floor(low - 0.1), Math.ceil(high + 0.1)];
  const label = (s) => s < 1 ? `${significant(s * 1000, 2)} ms` : `${significant(s, 2)} s`;
  const steps = range[1] - range[0] > 2 ? [1] : [1, 2, 5];
  return axis(Math.log10, range, decades(range[0], range[1], steps), label);
};

/** @type {(dms: number[]) => Axis} Logarithmic, yet with a place for 0. */
export const dmAxis = (dms) => {
  const warp = (dm) => Math.asinh(dm / 3);
  const top = warp(Math.max(10, extent(dms)[1]) * 1.5);
  return axis(warp, [-0.05 * top, top], [0, 3, ...decades(1, 4, [1, 3])], String);
};

/** @type {(timesS: number[]) => Axis} */
export const timeAxis = (timesS) => {
  const end = Math.max(extent(timesS)[1] * 1.03, 0.01);
  const step = decades(-3, 7, [1, 2, 5]).find((size) => end / size < 6);
  const ticks = Array.from({ length: 6 }, (_, at) => at * step);
  return axis((s) => s, [-0.03 * end, end], ticks, (s) => significant(s, 3));
};
