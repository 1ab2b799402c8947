// Boxcars that follow a sweep through some of a waterfall's rows.

/** The rows from `first` up to `end`. */
export interface Stretch {
  first: number;
  end: number;
}

/** Times are in bins of the plane. */
export interface Track extends Stretch {
  dm: number;
  /** At the top of the band. */
  startBin: number;
  widthBins: number;
  snr: number;
}

/** Rows of unit noise, dedispersed at `dm`, with the delay of each at DM 1. */
export interface Plane {
  rows: Float32Array[];
  binsPerDm: number[];
  dm: number;
}

const WIDTH_GROWTH = 1.1;

/** The mean delay of a stretch at DM 1. A change of DM turns a track about that point. */
export function pivotOf({ binsPerDm }: Plane, { first, end }: Stretch): number {
  return binsPerDm.slice(first, end).reduce((sum, bins) => sum + bins, 0) / (end - first);
}

/** The sweep across a stretch at DM 1. */
export function spanOf({ binsPerDm }: Plane, { first, end }: Stretch): number {
  return binsPerDm[end - 1] - binsPerDm[first];
}

/** Of values with unit noise, the neighbours that together have the highest S/N. */
export function brightestStretch(
  snrs: number[],
  least: number,
  most = snrs.length,
): Stretch & { snr: number } {
  let best = { first: 0, end: snrs.length, snr: -Infinity };
  for (let first = 0; first < snrs.length; first++) {
    for (let end = first + 1, sum = 0; end <= Math.min(snrs.length, first + most); end++) {
      const snr = (sum += snrs[end - 1]) / Math.sqrt(end - first);
      if (end - first >= least && snr > best.snr) best = { first, end, snr };
    }
  }
  return best;
}

export function jointSnr(snrs: number[]): number {
  return snrs.reduce((sum, snr) => sum + snr, 0) / Math.sqrt(Math.max(1, snrs.length));
}

export class TrackFinder {
  /** Of each row, the sums up to each bin. */
  readonly #sums: Float64Array[];

  constructor(readonly plane: Plane) {
    this.#sums = plane.rows.map((row) => {
      const sums = new Float64Array(row.length + 1);
      for (let bin = 0; bin < row.length; bin++) sums[bin + 1] = sums[bin] + row[bin];
      return sums;
    });
  }

  #shift(row: number, dm: number): number {
    return Math.round((dm - this.plane.dm) * this.plane.binsPerDm[row]);
  }

  /** The running sum of a stretch's rows at a DM, at `count` bin edges. */
  sumsAlong({ first, end }: Stretch, dm: number, fromBin: number, count: number): Float64Array {
    const total = new Float64Array(count);
    for (let row = first; row < end; row++) {
      const sums = this.#sums[row], from = fromBin + this.#shift(row, dm), last = sums.length - 1;
      for (let at = 0; at < count; at++) total[at] += sums[Math.max(0, Math.min(last, from + at))];
    }
    return total;
  }

  /** The track's S/N in each row of the plane, also outside its stretch. */
  rowSnrs({ dm, startBin, widthBins }: Track): number[] {
    return this.#sums.map((sums, row) => {
      const upTo = (bin: number): number => sums[Math.max(0, Math.min(sums.length - 1, bin))];
      const start = startBin + this.#shift(row, dm);
      return (upTo(start + widthBins) - upTo(start)) / Math.sqrt(widthBins);
    });
  }

  /** The best track in `near`'s rows, at one of `dms`, that passes within `reach` of its middle. */
  best(near: Track, dms: number[], reach: number, maxWidth: number): Track {
    const { first, end } = near, pivot = pivotOf(this.plane, near);
    let best = { ...near, snr: -Infinity };
    for (const dm of dms) {
      const centre = near.startBin + near.widthBins / 2 + (near.dm - dm) * pivot;
      const from = Math.floor(centre - reach - maxWidth / 2) - 1;
      const sums = this.sumsAlong(near, dm, from, Math.ceil(2 * reach + maxWidth) + 5);
      for (let widthBins = 1; widthBins <= maxWidth; widthBins = grown(widthBins)) {
        const [start, scale] = [centre - widthBins / 2, Math.sqrt(widthBins * (end - first))];
        for (let startBin = Math.floor(start - reach); startBin < start + reach + 1; startBin++) {
          const snr = (sums[startBin - from + widthBins] - sums[startBin - from]) / scale;
          if (snr > best.snr) best = { first, end, dm, startBin, widthBins, snr };
        }
      }
    }
    return best;
  }

  /** The correlation of two tracks' S/N in one row of noise: 1 if they cover the same bins. */
  overlap(one: Track, other: Track, row: number): number {
    const [a, b] = [one, other].map(({ startBin, dm }) => startBin + this.#shift(row, dm));
    const bins = Math.min(a + one.widthBins, b + other.widthBins) - Math.max(a, b);
    return Math.max(0, bins) / Math.sqrt(one.widthBins * other.widthBins);
  }
}

function grown(widthBins: number): number {
  return Math.max(widthBins + 1, Math.round(widthBins * WIDTH_GROWTH));
}
