import { significant } from "./dom.js";

/** @typedef {{share(value: number): number, value(share: number): number, ticks: [number, string][]}} Axis */
/** @typedef {(span: [number, number]) => Axis} MakeAxis */

/** `share` is a value's place along the axis, from 0 to 1. */
const axis = ([warp, unwarp], [low, high], tickValues, label) => {
  const share = (value) => (warp(value) - low) / (high - low);
  const inside = tickValues.filter((value) => share(value) >= 0 && share(value) <= 1);
  return {
    share,
    value: (place) => unwarp(low + place * (high - low)),
    ticks: inside.map((value) => [share(value), label(value)]),
  };
};

const decades = (from, to, steps) =>
  Array.from({ length: to - from + 1 }, (_, at) => steps.map((s) => s * 10 ** (from + at))).flat();

/** @type {MakeAxis} */
export const periodAxis = (spanS) => {
  const [low, high] = spanS.map(Math.log10);
  const range = [Math.floor(low - 0.1), Math.ceil(high + 0.1)];
  const label = (s) => s < 1 ? `${significant(s * 1000, 2)} ms` : `${significant(s, 2)} s`;
  const steps = range[1] - range[0] > 2 ? [1] : [1, 2, 5];
  return axis([Math.log10, (x) => 10 ** x], range, decades(range[0], range[1], steps), label);
};

/** @type {MakeAxis} Logarithmic, yet with a place for 0. */
export const dmAxis = ([, most]) => {
  const warps = [(dm) => Math.asinh(dm / 3), (x) => 3 * Math.sinh(x)];
  const top = warps[0](Math.max(10, most) * 1.5);
  return axis(warps, [-0.05 * top, top], [0, 3, ...decades(1, 4, [1, 3])], String);
};

/** @type {MakeAxis} From 0. */
export const linearAxis = ([, most]) => {
  const end = Math.max(most * 1.03, 0.01);
  const step = decades(-3, 7, [1, 2, 5]).find((size) => end / size < 6);
  const ticks = Array.from({ length: 6 }, (_, at) => at * step);
  return axis([Number, Number], [-0.03 * end, end], ticks, (value) => significant(value, 3));
};
