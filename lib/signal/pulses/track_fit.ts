// The two explanations of a bright spot in a waterfall: a burst, and a patch without any sweep.
import {
  brightestStretch,
  jointSnr,
  spanOf,
  type Stretch,
  type Track,
  type TrackFinder,
} from "./tracks.ts";

const ROUNDS = 3;
/** In widths: how far a round may move a track's middle, and its sweep. */
const [REACH, SWEEP_REACH] = [1, 3];
const DM_STEPS_PER_WIDTH = 6;
const MOST_WIDENING = 3;
/** Beyond this many widths a track crosses a patch in too few rows for the rest to matter. */
const MOST_PATCH_WIDTHS = 12;

/** The best time, width and DM near a track, in the same rows. */
export function refit(finder: TrackFinder, near: Track, sweepWidths = SWEEP_REACH): Track {
  const { widthBins } = near;
  const step = widthBins / DM_STEPS_PER_WIDTH / spanOf(finder.plane, near);
  const steps = Number.isFinite(step) ? Math.ceil(sweepWidths * DM_STEPS_PER_WIDTH) : 0;
  const dms = Array.from({ length: 2 * steps }, (_, at) => (at >> 1) + 1)
    .map((count, at) => near.dm + (at % 2 ? count : -count) * step);
  const reach = REACH * widthBins + 1;
  return finder.best(near, [near.dm, ...dms.filter((dm) => dm >= 0)], reach, MOST_WIDENING * reach);
}

function climb(
  finder: TrackFinder,
  start: Track,
  leastRows: number,
  improve: (near: Track) => Track,
): Track {
  let track = start;
  for (let round = 0; round < ROUNDS; round++) {
    const before = track = improve(track);
    track = { ...track, ...brightestStretch(finder.rowSnrs(track), leastRows) };
    if (track.first === before.first && track.end === before.end) break;
  }
  return track;
}

/** The best time, width, DM and stretch of `leastRows` or more, near a track. */
export function fitBurst(finder: TrackFinder, near: Track, leastRows: number): Track {
  return climb(finder, near, leastRows, (track) => refit(finder, track));
}

/** The best boxcar at DM 0 that lies on a track's way through some rows. */
export function fitUnswept(finder: TrackFinder, track: Track, rows: Stretch = track): Track {
  const { widthBins, dm } = track;
  const sweep = Math.min(dm * spanOf(finder.plane, rows), MOST_PATCH_WIDTHS * widthBins);
  const near = { ...track, first: rows.first, end: rows.end };
  return finder.best(near, [0], REACH * widthBins + sweep / 2, MOST_WIDENING * widthBins + sweep);
}

/** The brightest patch at DM 0, in any rows, that lights up a track. */
export function fitPatch(finder: TrackFinder, track: Track): Track {
  const snrs = finder.rowSnrs(track);
  const seeds = [1, snrs.length / 8, snrs.length / 3].map(Math.ceil)
    .map((rows) => brightestStretch(snrs, rows, rows));
  return [track, ...seeds]
    .map((rows) =>
      climb(finder, { ...track, ...rows }, 1, (near) => fitUnswept(finder, track, near))
    )
    .reduce((best, patch) => patch.snr > best.snr ? patch : best);
}

/**
 * The S/N that a track still has when a pulse with the patch's time and width, and any spectrum, is
 * subtracted. Noise gives it unit variance.
 */
export function snrBeyond(finder: TrackFinder, track: Track, patch: Track): number {
  const [own, other] = [finder.rowSnrs(track), finder.rowSnrs(patch)];
  let [sum, variance] = [0, 0];
  for (let row = track.first; row < track.end; row++) {
    const overlap = finder.overlap(track, patch, row);
    sum += own[row] - overlap * other[row];
    variance += 1 - overlap ** 2;
  }
  return variance > 0 ? sum / Math.sqrt(variance) : 0;
}

export function snrIn(finder: TrackFinder, track: Track, { first, end }: Stretch): number {
  return jointSnr(finder.rowSnrs(track).slice(first, end));
}
