import { invalidArgument, quote } from "../../errors.ts";
import type { Par } from "../../formats/timing/par.ts";
import { SECONDS_PER_DAY } from "../../signal/constants.ts";
import {
  observedPeriodRangeS,
  observedPeriodS,
  orbitalPhase,
  radialVelocityKmS,
  velocityAmplitudeKmS,
  velocityCurve,
} from "../../signal/motion/orbit.ts";
import { box, Figure, type Plot, type PlotOptions } from "./figure.ts";
import {
  type Fact,
  figures,
  type Range,
  rangeOf,
  tellFacts,
  timeText,
  timeUnit,
} from "./numbers.ts";
import { RED } from "./svg.ts";

/** `mjd` marks where in the orbit an observation began. */
export function drawOrbit(par: Par, mjd: number | null, options: PlotOptions = {}): Promise<Plot> {
  const { orbit, periodS } = par;
  if (!orbit) {
    throw invalidArgument(
      `the ephemeris of ${quote(par.name)} has no orbit to draw`,
      "An orbit needs PB (or FB0) and A1; presto_inspect_file shows what the file holds.",
    );
  }
  const figure = new Figure(700, `Orbit of ${par.name}`, options);
  const { phases, velocitiesKmS } = velocityCurve(orbit);
  const shiftS = (velocityKmS: number): number => observedPeriodS(periodS, velocityKmS) - periodS;
  const { name, perSecond } = timeUnit(shiftS(velocityAmplitudeKmS(orbit)));
  const phase = mjd === null ? null : orbitalPhase(orbit, mjd);
  const views: [string, (velocityKmS: number) => number][] = [
    ["Radial velocity (km/s)", (velocityKmS) => velocityKmS],
    [`Observed − spin period (${name})`, (velocityKmS) => shiftS(velocityKmS) * perSecond],
  ];
  for (const [at, [label, of]] of views.entries()) {
    const x = { range: [0, 1] as Range, label: at ? "Orbital phase from periastron" : undefined };
    const values = velocitiesKmS.map(of);
    const panel = figure.panel(box(100, 80 + 285 * at, 690, 270), x, {
      range: rangeOf(values),
      label,
    })
      .markY(0).line(phases, values, { width: 2 });
    if (phase === null) continue;
    panel.markX(phase).dots([{
      x: phase,
      y: of(radialVelocityKmS(orbit, phase)),
      radius: 5,
      colour: RED,
    }]);
  }
  const [shortestS, longestS] = observedPeriodRangeS(periodS, orbit);
  const facts: Fact[] = [
    ["Orbital period", `${figures(orbit.periodS / SECONDS_PER_DAY, 7)} d`],
    ["Velocity K", `${figures(velocityAmplitudeKmS(orbit), 5)} km/s`],
    ["Shortest period", timeText(shortestS, 9)],
    ["Longest period", timeText(longestS, 9)],
    ["Spin period", timeText(periodS, 9)],
    ["a sin i", `${figures(orbit.semiMajorAxisLtS, 6)} lt-s`],
    ["Eccentricity", figures(orbit.eccentricity)],
    ["Periastron at", `${figures(orbit.periastronDeg)}°`],
  ];
  if (phase !== null) facts.push(["Observation", `phase ${phase.toFixed(3)} (red)`]);
  figure.facts(box(825, 80, 360, 500), facts, 135);
  const told = tellFacts(facts.slice(0, 4));
  return figure.finish(
    `Radial velocity and observed period over the orbit of ${par.name}: ${told}.`,
  );
}
