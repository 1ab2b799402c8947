// Compares the candidates of one beam with its truth.
import { lengthOf } from "./draws.ts";
import { BARYCENTRIC_FACTOR } from "./sky.ts";
import { seenWidthS, sweepPerDmS } from "./sources.ts";

const MATCH_TURNS = 0.5;
const MATCH_WIDTHS = 2;
const MOST_RATIO_TERM = 8;

const topocentricHz = ({ period_sec, frame }) =>
  1 / period_sec / (frame === "barycentric" ? BARYCENTRIC_FACTOR : 1);

/** Turns gained over the file, beyond a binary's own drift, by a candidate at n/m of the source. */
function turnsOff(source, candidate, grid, [n, m] = [1, 1]) {
  const turns = (topocentricHz(candidate) * m / n - 1 / source.periodS) * lengthOf(grid);
  return Math.max(0, Math.abs(turns) - Math.abs(source.driftBins ?? 0) / 2);
}

/** A wrong DM moves the time at the top of the band, so times are compared amid the source's. */
function secondsOff(source, candidate, grid) {
  const [first, last] = source.channels ?? [0, grid.numChannels - 1];
  const lagS = (candidate.dm - source.dm) *
    sweepPerDmS(grid, { channels: [0, (first + last) / 2] });
  const offS = candidate.time_sec + lagS - (source.timeS ?? source.phase * source.periodS);
  return Math.abs(
    source.periodS ? offS - source.periodS * Math.round(offS / source.periodS) : offS,
  );
}

/** In units of what a match allows. A single pulse may be one of a pulsar's. */
function distance(source, candidate, grid) {
  const allowedS = MATCH_WIDTHS * seenWidthS(grid, source);
  const inDm = Math.abs(candidate.dm - source.dm) * sweepPerDmS(grid, source) / allowedS;
  if (candidate.candidate_type === "single_pulse") {
    return Math.max(inDm, secondsOff(source, candidate, grid) / allowedS);
  }
  return source.periodS
    ? Math.max(inDm, turnsOff(source, candidate, grid) / MATCH_TURNS)
    : Infinity;
}

/** In words, the source that a false candidate is a second sight of. */
function echoOf(candidate, { sources, grid }) {
  const terms = Array.from({ length: MOST_RATIO_TERM }, (_, at) => at + 1);
  const ratios = terms.flatMap((m) => terms.map((n) => [n, m]));
  for (const source of sources) {
    if (source.timeS && Math.abs(candidate.time_sec - source.timeS) < 0.5) return source.kind;
    const ratio = source.periodS && candidate.period_sec &&
      ratios.find((ratio) => turnsOff(source, candidate, grid, ratio) < MATCH_TURNS);
    if (ratio) return `${source.kind}, at ${ratio.join("/")} of its frequency`;
  }
  return null;
}

/** How many of its stated errors each value is from the truth; absent where none is stated. */
function errorsOff(source, candidate) {
  const { period_error_sec, dm_error, dm } = candidate;
  // A binary's period depends on the epoch.
  const hasPeriod = period_error_sec && !source.driftBins;
  return {
    period: hasPeriod
      ? (1 / topocentricHz(candidate) - source.periodS) / period_error_sec
      : undefined,
    dm: dm_error ? (dm - source.dm) / dm_error : undefined,
  };
}

/** Every candidate has its `frame`. A source is found only as a strong candidate of its own type. */
export function outcomeOf(truth, candidates) {
  const { sources, grid } = truth;
  const strong = candidates.filter(({ verdict }) => verdict === "strong");
  const trials = sources.map((source) => {
    const isOwnType = ({ candidate_type }) => (candidate_type === "periodic") === !!source.periodS;
    const away = (candidate) => distance(source, candidate, grid);
    const found = strong.find((candidate) => isOwnType(candidate) && away(candidate) <= 1);
    if (found) return { source, found, errorsOff: errorsOff(source, found) };
    const [nearest] = candidates.filter(isOwnType).sort((a, b) => away(a) - away(b));
    return { source, nearest, isListed: nearest !== undefined && away(nearest) <= 1 };
  });
  const isPulseOfPulsar = (candidate) =>
    candidate.candidate_type === "single_pulse" &&
    sources.some((source) => source.periodS && distance(source, candidate, grid) <= 1);
  const falseStrong = strong
    .filter((one) => !trials.some(({ found }) => found === one) && !isPulseOfPulsar(one))
    .map((candidate) => ({ candidate, echoOf: echoOf(candidate, truth) }));
  return { trials, falseStrong };
}
