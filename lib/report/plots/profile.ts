import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import { type Fact, rangeOf } from "./numbers.ts";
import type { Axis, Panel } from "./panel.ts";
import type { Box } from "./svg.ts";

export const PHASE_AXIS: Axis = { range: [0, 2], label: "Phase (turns)" };

/** Two turns, so that a pulse at the edge is seen whole. */
export function twoTurns(profile: ArrayLike<number>): Float64Array {
  return new Float64Array(2 * profile.length).map((_, at) => profile[at % profile.length]);
}

export function profilePanel(
  figure: Figure,
  place: Box,
  x: Axis,
  values: number[],
  label: string,
): Panel {
  const phases = twoTurns(values).map((_, at) => (at + 0.5) / values.length);
  return figure.panel(place, x, { range: rangeOf(values), label })
    .line(phases, twoTurns(values), { isStepped: true });
}

export function drawProfile(
  profile: ArrayLike<number>,
  facts: Fact[] = [],
  options: PlotOptions = {},
): Promise<Plot> {
  const figure = new Figure(620, "Pulse profile", options);
  const [low, high] = rangeOf(Array.from(profile), 0);
  const values = Array.from(profile, (value) => (value - low) / (high - low));
  const place = box(90, 90, facts.length ? 740 : 1080, 460);
  profilePanel(figure, place, PHASE_AXIS, values, "Intensity (relative to the peak)");
  figure.facts(box(855, 90, 335, 460), facts);
  const peak = (values.indexOf(Math.max(...values)) + 0.5) / values.length;
  const told = facts.map(([label, value]) => ` ${label}: ${value}.`).join("");
  return figure.finish(
    `Profile of ${values.length} bins, peaking at phase ${peak.toFixed(2)}.${told}`,
  );
}
