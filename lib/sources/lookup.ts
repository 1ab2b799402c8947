import { z } from "zod";
import { formatRatio } from "../candidates/harmonics.ts";
import { fitDm, fitSpin, spinHzAt } from "../candidates/known_fit.ts";
import { digits } from "../candidates/ranking.ts";
import type { KnownSource } from "../formats/timing/catalogue.ts";
import {
  formatPosition,
  galacticDeg,
  separationDeg,
  type SkyPosition,
} from "../observation/sky.ts";

/** A period that is asked for has been rounded. */
const ASKED_PERIOD_SHARE = 2e-4;

const maybeNumber = z.number().nullable();

export const cataloguedSchema = z.object({
  name: z.string(),
  alias: z.string().nullable(),
  ra: z.string(),
  dec: z.string(),
  gl_deg: maybeNumber,
  gb_deg: maybeNumber,
  separation_arcmin: maybeNumber,
  dm: maybeNumber,
  period_sec: maybeNumber.describe("Barycentric, at mjd"),
  harmonic: z.string().nullable().describe("The frequency asked for, over this source's"),
  is_binary: z.boolean(),
  flux_1400_mjy: maybeNumber,
});
type Catalogued = z.infer<typeof cataloguedSchema>;

export interface Query {
  name?: string;
  position?: SkyPosition;
  radiusDeg: number;
  dm?: number;
  periodS?: number;
  mjd: number;
}

/** "PSR B1828−11" and "1828-11" both name B1828-11, and "J0024-72" all that begin so. */
function isNamed({ name, alias }: KnownSource, wanted: string): boolean {
  const bare = wanted.toUpperCase().replace(/^\s*PSR|[\s_]/g, "").replace(/[−–]/g, "-");
  return [name, alias ?? name]
    .some((own) => own.toUpperCase().slice(/^\d/.test(bare) ? 1 : 0).startsWith(bare));
}

function describe(known: KnownSource, { position: centre, mjd }: Query): Catalogued {
  const { name, alias, dm, spin } = known, position = known.position!;
  const { longitude, latitude } = galacticDeg(position);
  return {
    ...{ name, alias },
    ...formatPosition(position),
    gl_deg: digits(longitude, 6),
    gb_deg: digits(latitude, 5),
    separation_arcmin: digits(centre && 60 * separationDeg(centre, position), 3),
    dm,
    period_sec: digits(spin && 1 / spinHzAt(spin, mjd), 9),
    harmonic: null,
    is_binary: Boolean(spin?.orbitalShift),
    flux_1400_mjy: digits(known.fluxMjy, 3),
  };
}

/**
 * Of the sources with that name and near that place, those that agree in DM and period, best first,
 * and the others, nearest first. Without a name or a place there are no others.
 */
export function lookUp(
  catalogue: KnownSource[],
  query: Query,
): { matches: Catalogued[]; neighbours: Catalogued[] } {
  const { name, position, radiusDeg, dm, periodS, mjd } = query;
  const isPlaced = Boolean(name || position);
  const seen = periodS && { hz: 1 / periodS, errorHz: ASKED_PERIOD_SHARE / periodS, mjd };
  const rows = catalogue.filter((known) =>
    (!name || isNamed(known, name)) &&
    (!position || separationDeg(position, known.position!) <= radiusDeg + known.positionErrorDeg)
  ).map((known) => {
    const spinFit = seen && known.spin ? fitSpin(seen, known.spin) : null;
    const dmFit = dm === undefined ? null : fitDm(dm, null, known);
    // What the catalogue lacks cannot disagree, but over the whole sky it is no match either.
    const agrees = (dm === undefined || (dmFit?.agrees ?? isPlaced)) &&
      (!seen || (known.spin ? spinFit !== null : isPlaced));
    const row = { ...describe(known, query), harmonic: spinFit && formatRatio(spinFit.ratio) };
    return { row, agrees, chance: (dmFit?.chance ?? 1) * (spinFit?.chance ?? 1) };
  }).sort((a, b) => a.row.separation_arcmin! - b.row.separation_arcmin!);
  return {
    matches: rows.filter(({ agrees }) => agrees).sort((a, b) => a.chance - b.chance)
      .map(({ row }) => row),
    neighbours: rows.filter(({ agrees }) => isPlaced && !agrees).map(({ row }) => row),
  };
}
