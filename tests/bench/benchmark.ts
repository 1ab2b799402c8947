/**
 * A benchmark is a file NAME.bench.ts in this folder, whose default export is
 *
 *   { title, needs?, run({ isReduced, cache, bareSeries, bits }) }
 *
 * `needs` is as in tests/support/tiers.ts. `run` gives rows made by `atLeast`, `atMost` and
 * `holds`. With `isReduced` it works on small data, to show that it runs: the figures mean nothing.
 */

/** `detail` gives the measurements that the figure comes from. */
export function atLeast(what, value, target, { unit = "x", detail = "" } = {}) {
  const [figure, goal] = [`${brief(value)} ${unit}`, `>= ${target} ${unit}`];
  return { what, figure, goal, isMet: value >= target, detail };
}

export function atMost(what, value, target, { unit = "x", detail = "" } = {}) {
  const [figure, goal] = [`${brief(value)} ${unit}`, `<= ${target} ${unit}`];
  return { what, figure, goal, isMet: value <= target, detail };
}

export function holds(what, isMet, detail = "") {
  return { what, figure: isMet ? "yes" : "no", goal: "yes", isMet, detail };
}

/** A figure without a target. */
export function noted(what, figure, detail = "") {
  return { what, figure, goal: "", isMet: true, detail };
}

export function brief(value) {
  return Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(3));
}

/** "1.2 s against 3.4 s" */
export function against(ours, theirs, unit = "s") {
  return `${brief(ours)} ${unit} against ${brief(theirs)} ${unit}`;
}

export async function timed(work) {
  const startMs = performance.now();
  const value = await work();
  return { seconds: (performance.now() - startMs) / 1000, value };
}

/** The median seconds of each piece of work. They take turns, so that drift hits all alike. */
export async function medianSeconds(rounds, ...works) {
  const times = works.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [at, work] of works.entries()) times[at].push((await timed(work)).seconds);
  }
  return times.map((seconds) => seconds.sort((a, b) => a - b)[rounds >> 1]);
}
