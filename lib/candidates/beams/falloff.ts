import { beamWidthDeg } from "../../observation/beam.ts";
import { offsetDeg, separationDeg, shifted, type SkyPosition } from "../../observation/sky.ts";
import { FWHM_PER_SIGMA } from "../../signal/constants.ts";
import { type Beam, gapS } from "./beam.ts";

/** Of the logarithm of S/N: beams differ in gain, and a pulsar twinkles between pointings. */
const SCATTER = { atOnce: 0.1, inTurn: 0.3 };
/** A dish's beam against its nominal width; and tied beams, in units of their spacing. */
const WIDTHS = { dish: [0.85, 1, 1.15], tied: [1, 1.4, 2, 2.8, 4] };
const TIED_SPACING = 0.1;
/** In beam widths: what a beam finds lies about this far from its centre, along each axis. */
const PRIOR_WIDTHS = 0.45;
const DECISIVE_CHI2 = 16;

/** A signal's strength in one beam, which must have a position. */
export interface Look {
  beam: Beam;
  snr: number;
}

export interface Placement {
  position: SkyPosition;
  errorDeg: number;
  /** Of a point on the sky, and of an equal strength in every beam. */
  chi2: number;
  flatChi2: number;
  /** How many more pointings were compared than there were strengths to fit. */
  freedom: number;
}

interface Point {
  x: number;
  y: number;
  logStrength: number;
  weight: number;
}

const positionOf = ({ beam }: Look): SkyPosition => beam.observation!.position!;

/** Of several searches of one pointing, the best. Brightest first. */
function distinct(looks: Look[]): Look[] {
  const keyOf = (look: Look): string => Object.values(positionOf(look)).join();
  const byPointing = Map.groupBy(looks.toSorted((a, b) => b.snr - a.snr), keyOf);
  return [...byPointing.values()].map(([best]) => best);
}

function toPoints(looks: Look[], centre: SkyPosition): Point[] {
  return looks.map((look) => {
    const isAtOnce = gapS(look.beam, looks[0].beam) < 0;
    const snr = Math.max(1, look.snr);
    const [x, y] = offsetDeg(centre, positionOf(look));
    const weight = 1 / (snr ** -2 + (isAtOnce ? SCATTER.atOnce : SCATTER.inTurn) ** 2);
    return {
      x,
      y,
      weight,
      logStrength: Math.log(snr / Math.sqrt(isAtOnce ? 1 : look.beam.spanS / looks[0].beam.spanS)),
    };
  });
}

/** Less their weighted mean, which takes out the unknown strength of the source. */
function centred(points: Point[], value: (point: Point) => number): number[] {
  const total = points.reduce((sum, { weight }) => sum + weight, 0);
  const mean = points.reduce((sum, point) => sum + point.weight * value(point), 0) / total;
  return points.map((point) => Math.sqrt(point.weight) * (value(point) - mean));
}

const dot = (a: number[], b: number[]): number => a.reduce((sum, v, at) => sum + v * b[at], 0);

/** In Gaussian beams the log of the strength, less a known term, is linear in the position. */
function fitPoint(
  groups: Point[][],
  widthDeg: number,
): { x: number; y: number; variance: number; chi2: number } {
  const spread = (widthDeg / FWHM_PER_SIGMA) ** 2;
  const [u, v, z] = [
    ({ x }: Point) => x / spread,
    ({ y }: Point) => y / spread,
    ({ x, y, logStrength }: Point) => logStrength + (x * x + y * y) / (2 * spread),
  ].map((value) => groups.flatMap((points) => centred(points, value)));
  const prior = (PRIOR_WIDTHS * widthDeg) ** -2;
  const [uu, uv, vv, uz, vz] = [
    dot(u, u) + prior,
    dot(u, v),
    dot(v, v) + prior,
    dot(u, z),
    dot(v, z),
  ];
  const determinant = uu * vv - uv * uv;
  const [x, y] = [(vv * uz - uv * vz) / determinant, (uu * vz - uv * uz) / determinant];
  return { x, y, variance: (uu + vv) / determinant, chi2: dot(z, z) - x * uz - y * vz };
}

function widthsToTry([brightest, ...others]: Look[]): number[] {
  const dishDeg = beamWidthDeg(brightest.beam.observation!);
  const spacingDeg = Math.min(
    ...others.filter(({ beam }) => gapS(beam, brightest.beam) < 0)
      .map((look) => separationDeg(positionOf(look), positionOf(brightest))),
  );
  return spacingDeg < TIED_SPACING * dishDeg
    ? WIDTHS.tied.map((share) => share * spacingDeg)
    : WIDTHS.dish.map((share) => share * dishDeg);
}

/** Where a source lies. Within each group, a night or a burst, it is taken to have one strength. */
export function place(lookGroups: Look[][]): Placement {
  const groups = lookGroups.map(distinct)
    .sort((a, b) => b.length - a.length || b[0].snr - a[0].snr);
  const centre = positionOf(groups[0][0]);
  const points = groups.map((looks) => toPoints(looks, centre));
  const fits = widthsToTry(groups[0]).map((widthDeg) => fitPoint(points, widthDeg));
  const chi2 = Math.min(...fits.map((fit) => fit.chi2));
  const freedom = groups.reduce((sum, looks) => sum + looks.length - 1, 0);
  // A poor fit means that the beams are not as modelled, so it widens the error.
  const misfit = Math.max(1, chi2 / Math.max(1, freedom));
  const weights = fits.map((fit) => Math.exp((chi2 - fit.chi2) / (2 * misfit)));
  const mean = (value: (fit: typeof fits[number]) => number): number =>
    dot(fits.map(value), weights) / weights.reduce((a, b) => a + b);
  const [x, y] = [mean((fit) => fit.x), mean((fit) => fit.y)];
  const variance = mean((fit) => misfit * fit.variance + (fit.x - x) ** 2 + (fit.y - y) ** 2);
  const flat = points.flatMap((group) => centred(group, (point) => point.logStrength));
  const position = freedom > 0 ? shifted(centre, x, y) : centre;
  return { position, errorDeg: Math.sqrt(variance), chi2, flatChi2: dot(flat, flat), freedom };
}

/** As strong in one beam as in another, where no point on the sky would be. */
export function isFlat({ chi2, flatChi2, freedom }: Placement): boolean {
  return freedom >= 2 && chi2 - flatChi2 > DECISIVE_CHI2 && flatChi2 < 9 + 3 * freedom;
}
