import type { MeasuredPeriod } from "../../formats/timing/periods.ts";
import { SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../../signal/constants.ts";
import { findPeak } from "../../signal/folding/pulse_matcher.ts";
import { eccentricAnomaly } from "../../signal/motion/orbit.ts";
import { type Elements, middleMjd, spanDays } from "./elements.ts";

const TURN = 2 * Math.PI;
const TABLE_STEPS = 2048;
const TRIALS_PER_ALIAS = 10;
const SHORTEST_ORBIT_DAYS = 0.01;
// Periods times trials. Each of the two scans then takes a few seconds at most.
const BUDGET = 4e7;
const MOST_MINIMA = 300;
// Eccentricities, with how many times of periastron each needs.
const ECCENTRIC_SHAPES = [[0.2, 8], [0.4, 12], [0.6, 20], [0.75, 32], [0.87, 48]];

/** The velocity is a sum of two curves, whose weights give K and omega. */
interface Shape {
  eccentricity: number;
  /** The orbital phase at the middle of the data. */
  phase: number;
  /** Both curves over one orbit and a step, then their slopes per orbit. */
  curves: Float64Array[];
}

function shapesOf(eccentricity: number, count: number): Shape[] {
  const curves = [0, 1, 2, 3].map(() => new Float64Array(TABLE_STEPS + 2));
  for (let step = 0; step < TABLE_STEPS + 2; step++) {
    const anomaly = eccentricAnomaly(step / TABLE_STEPS, eccentricity);
    const [radius, minor] = [
      1 - eccentricity * Math.cos(anomaly),
      Math.sqrt(1 - eccentricity ** 2),
    ];
    const [cos, sin] = [Math.cos(anomaly) - eccentricity, minor * Math.sin(anomaly)]
      .map((side) => side / radius);
    const rate = TURN * minor / radius ** 2;
    [cos + eccentricity, -sin, -sin * rate, -cos * rate].forEach((y, at) => curves[at][step] = y);
  }
  return Array.from({ length: count }, (_, at) => ({ eccentricity, phase: at / count, curves }));
}

/** Tries every orbital frequency. At each, the best orbit of a given shape is a linear fit. */
export class OrbitScan {
  readonly shortestDays: number;
  /** Orbital frequencies this far apart gain one orbit over the data. */
  readonly aliasStepPerDay: number;
  readonly #middleMjd: number;
  readonly #meanS: number;
  readonly #stepPerDay: number;
  readonly #circle = shapesOf(0, 1)[0];
  /** Days from the middle; velocity over c and its weight; the same for its change per day. */
  readonly #rows: number[][];
  /** Of the circle, at each trial frequency from one step up. */
  readonly #chi2s: Float64Array;
  #amplitudes = [0, 0, 0];

  constructor(periods: MeasuredPeriod[]) {
    const weight = periods.reduce((sum, { errorS }) => sum + errorS ** -2, 0);
    this.#meanS = periods.reduce((sum, one) => sum + one.periodS / one.errorS ** 2, 0) / weight;
    this.#middleMjd = middleMjd(periods);
    const perDay = SECONDS_PER_DAY / SPEED_OF_LIGHT_M_S;
    this.#rows = periods.map(({ mjd, periodS, errorS, acceleration }) => [
      ...[mjd - this.#middleMjd, periodS / this.#meanS - 1, (this.#meanS / errorS) ** 2],
      ...acceleration
        ? [-acceleration.mS2 * perDay, (acceleration.errorMS2 * perDay) ** -2]
        : [0, 0],
    ]);
    this.aliasStepPerDay = 1 / Math.max(spanDays(periods), SHORTEST_ORBIT_DAYS);
    this.#stepPerDay = this.aliasStepPerDay / TRIALS_PER_ALIAS;
    const count = Math.min(1 / SHORTEST_ORBIT_DAYS / this.#stepPerDay, BUDGET / periods.length);
    this.shortestDays = 1 / (count * this.#stepPerDay);
    this.#chi2s = new Float64Array(Math.ceil(count))
      .map((_, at) => this.#fit((at + 1) * this.#stepPerDay, this.#circle));
  }

  /** Gives chi-square, and leaves the offset and the two weights in `#amplitudes`. */
  #fit(perDay: number, { phase, curves }: Shape): number {
    const first = curves[0], second = curves[1], firstSlope = curves[2], secondSlope = curves[3];
    let total = 0, a = 0, b = 0, aa = 0, ab = 0, bb = 0, ay = 0, by = 0, yy = 0;
    for (const row of this.#rows) {
      const orbits = phase + perDay * row[0], place = (orbits - Math.floor(orbits)) * TABLE_STEPS;
      const at = place | 0, share = place - at;
      for (let column = 1; column <= 3 && row[column + 1] > 0; column += 2) {
        const y = row[column], weight = row[column + 1], scale = column === 1 ? 1 : perDay;
        const us = column === 1 ? first : firstSlope, ws = column === 1 ? second : secondSlope;
        const u = scale * (us[at] + share * (us[at + 1] - us[at]));
        const w = scale * (ws[at] + share * (ws[at + 1] - ws[at]));
        if (column === 1) total += weight, a += weight * u, b += weight * w;
        aa += weight * u * u, ab += weight * u * w, bb += weight * w * w;
        ay += weight * u * y, by += weight * w * y, yy += weight * y * y;
      }
    }
    // The velocities have a mean of zero, so the offset leaves their sums as they are.
    aa -= a * a / total, ab -= a * b / total, bb -= b * b / total;
    const determinant = aa * bb - ab * ab;
    if (!(determinant > 1e-10 * aa * bb && aa + bb > 1e-10 * total)) return yy;
    const cos = (ay * bb - by * ab) / determinant, sin = (by * aa - ay * ab) / determinant;
    this.#amplitudes = [-(cos * a + sin * b) / total, cos, sin];
    return yy - cos * ay - sin * by;
  }

  #polished(trial: number, shape: Shape): { elements: Elements; chi2: number } {
    const step = this.#stepPerDay;
    const perDay = findPeak((tried) => -this.#fit(tried, shape), (trial + 1) * step, step / 2, 2);
    const chi2 = this.#fit(perDay, shape);
    const [[offset, cos, sin], { eccentricity, phase }] = [this.#amplitudes, shape];
    const [omega, speed] = [Math.atan2(sin, cos), Math.hypot(cos, sin) / (1 + offset)];
    const nodeOrbits = -phase - omega / TURN;
    const elements: Elements = [
      this.#meanS * (1 + offset),
      1 / perDay,
      speed * Math.sqrt(1 - eccentricity ** 2) * SECONDS_PER_DAY / perDay / TURN,
      this.#middleMjd + (nodeOrbits - Math.round(nodeOrbits)) / perDay,
      eccentricity * Math.sin(omega),
      eccentricity * Math.cos(omega),
    ];
    return { elements, chi2 };
  }

  #bestMinima(chi2s: Float64Array, shapeAt: (trial: number) => Shape): Elements[] {
    const isMinimum = (at: number): boolean =>
      chi2s[at] < (chi2s[at - 1] ?? Infinity) && chi2s[at] <= (chi2s[at + 1] ?? Infinity);
    return [...chi2s.keys().filter(isMinimum)].sort((a, b) => chi2s[a] - chi2s[b])
      .slice(0, MOST_MINIMA).map((trial) => this.#polished(trial, shapeAt(trial)))
      .sort((a, b) => a.chi2 - b.chi2).map(({ elements }) => elements);
  }

  /** Best first, as are the next. */
  circularOrbits(): Elements[] {
    return this.#bestMinima(this.#chi2s, () => this.#circle);
  }

  /**
   * A list for each eccentricity, since a wrong one can suit the right frequency best. Where the
   * budget does not reach all frequencies, it goes to those that suit a circle best.
   */
  eccentricOrbits(): Elements[][] {
    const numShapes = ECCENTRIC_SHAPES.reduce((sum, [, count]) => sum + count, 0);
    const limit = this.#chi2s.toSorted()[Math.floor(BUDGET / numShapes / this.#rows.length)] ??
      Infinity;
    return ECCENTRIC_SHAPES.map(([eccentricity, count]) => {
      const [shapes, bestShapes] = [shapesOf(eccentricity, count), new Map<number, Shape>()];
      const chi2s = this.#chi2s.map((circular, trial) => {
        if (circular >= limit) return Infinity;
        const all = shapes.map((shape) => this.#fit((trial + 1) * this.#stepPerDay, shape));
        bestShapes.set(trial, shapes[all.indexOf(Math.min(...all))]);
        return Math.min(...all);
      });
      return this.#bestMinima(chi2s, (trial) => bestShapes.get(trial)!);
    });
  }
}
