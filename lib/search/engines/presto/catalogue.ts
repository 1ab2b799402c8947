import { parsePosition, separationDeg, type SkyPosition } from "../../../observation/sky.ts";
import { parseNumber } from "../../../formats/text.ts";
import { SECONDS_PER_DAY, SPEED_OF_LIGHT_M_S } from "../../../signal/constants.ts";
import type { KnownSource } from "../../../candidates/known_sources.ts";

// For a binary whose orbit is not listed: 300 km/s.
const UNKNOWN_ORBIT_SHIFT = 3e5 / SPEED_OF_LIGHT_M_S;

/**
 * PRESTO's psr_catalog.txt, an export of the ATNF catalogue with semicolons between its columns.
 * Spin frequencies are moved to `mjd`; pulsars with none are left out.
 */
export function parseCatalogue(
  text: string,
  near: { position: SkyPosition; radiusDeg: number; mjd: number },
): KnownSource[] {
  const [labels, ...rows] = text.split("\n").map((line) => line.split(";"));
  return rows.flatMap((cells): KnownSource[] => {
    const cell = (label: string): string => cells[labels.indexOf(label)] ?? "*";
    const number = (label: string): number | null => parseNumber(cell(label));
    const position = parsePosition(cell("RAJ"), cell("DECJ"));
    const spinHz = number("F0");
    if (!position || !spinHz || separationDeg(position, near.position) > near.radiusDeg) return [];
    const ageS = near.mjd > 0 ? (near.mjd - (number("PEPOCH") ?? near.mjd)) * SECONDS_PER_DAY : 0;
    const [days, lightSeconds, eccentricity] = [number("PB"), number("A1"), number("ECC") ?? 0];
    const speed = days && lightSeconds && 2 * Math.PI * lightSeconds / (days * SECONDS_PER_DAY);
    return [{
      name: cell("PSRJ"),
      position,
      dm: number("DM"),
      frequencyHz: spinHz + (number("F1") ?? 0) * ageS,
      orbitalShift: speed
        ? speed * Math.sqrt((1 + eccentricity) / (1 - eccentricity))
        : Number(cell("BINARY") !== "*") * UNKNOWN_ORBIT_SHIFT,
    }];
  });
}
