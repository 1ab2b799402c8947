import { UNIX_EPOCH_MJD } from "../signal/constants.ts";

const SIDEREAL_DAY = 0.997_269_57;
// A source is taken to be up for two hours either side of where it was once observed.
// Whole hours would share aliases with whole days.
const OFFSETS_DAYS = [0, -0.61, 0.83, -1.27, 1.49, -1.97, 1.91].map((hours) => hours / 24);
const DAYS_AHEAD = [1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 45, 60, 90, 120, 180, 270];

/** The earliest date after the observations that has nearly the highest merit. */
export function chooseNextMjd(observedMjds: number[], merit: (mjd: number) => number): number {
  const lastMjd = observedMjds.reduce((last, mjd) => Math.max(last, mjd));
  const dates = DAYS_AHEAD.flatMap((days) =>
    OFFSETS_DAYS.map((offset) => Number((lastMjd + days * SIDEREAL_DAY + offset).toFixed(4)))
  );
  const merits = dates.map(merit);
  const enough = 0.9 * Math.max(...merits);
  return dates[Math.max(0, merits.findIndex((found) => found >= enough))];
}

/** As "MJD 60000.25 (2023-02-25 06:00 UTC)". It follows the last observation, however old that is. */
export function tellDate(mjd: number): string {
  const date = new Date(Math.round((mjd - UNIX_EPOCH_MJD) * 1440) * 60_000),
    iso = date.toISOString();
  const passed = date.getTime() < Date.now()
    ? ", which has passed: use archived data, or observe anew with gaps that grow from an hour to days"
    : "";
  return `MJD ${mjd} (${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC${passed})`;
}
