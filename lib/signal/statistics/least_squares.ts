/** The cosines and sines that turned one row into the triangle. */
export type Rotations = [cos: number, sin: number][];

/**
 * Linear least squares by Givens rotations, a row at a time. Rows and values come divided by their
 * errors. The values are kept apart, as a vector of `size`, so that many sets can share the rows.
 */
export class LeastSquares {
  readonly #triangle: Float64Array[];

  /** A `priorWeight` of 1 says that each unknown is known to within 1 beforehand. */
  constructor(readonly size: number, priorWeight: number) {
    this.#triangle = Array.from({ length: size }, (_, at) => {
      const row = new Float64Array(size);
      row[at] = priorWeight;
      return row;
    });
  }

  addRow(given: ArrayLike<number>): Rotations {
    const row = Float64Array.from(given);
    return this.#triangle.map((upper, at) => {
      const length = Math.hypot(upper[at], row[at]);
      const [cos, sin] = [upper[at] / length, row[at] / length];
      for (let column = at; column < this.size; column++) {
        const above = upper[column];
        upper[column] = cos * above + sin * row[column];
        row[column] = cos * row[column] - sin * above;
      }
      return [cos, sin];
    });
  }

  solve(values: Float64Array): number[] {
    const unknowns = Array.from(values);
    for (let at = this.size - 1; at >= 0; at--) {
      const row = this.#triangle[at];
      for (let later = at + 1; later < this.size; later++) {
        unknowns[at] -= row[later] * unknowns[later];
      }
      unknowns[at] /= row[at];
    }
    return unknowns;
  }

  /** Of a weighted sum of the unknowns. */
  errorOf(weights: ArrayLike<number>): number {
    const rest = Array.from(weights);
    this.#triangle.forEach((row, at) => {
      rest[at] /= row[at];
      for (let later = at + 1; later < this.size; later++) rest[later] -= row[later] * rest[at];
    });
    return Math.hypot(...rest);
  }

  errors(): number[] {
    return this.#triangle.map((row, at) => this.errorOf(row.map((_, other) => +(other === at))));
  }
}

/** Adds a row's value to `values`. What it returns, squared, is the rise in chi-square. */
export function addValue(values: Float64Array, rotations: Rotations, value: number): number {
  let left = value;
  rotations.forEach(([cos, sin], at) => {
    const above = values[at];
    values[at] = cos * above + sin * left;
    left = cos * left - sin * above;
  });
  return left;
}

export function sumOfSquares(values: number[]): number {
  return values.reduce((sum, value) => sum + value * value, 0);
}
