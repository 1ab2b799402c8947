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

/** As "MJD 60000.25 (2023-02-25 06:00 UTC)". */
export function tellDate(mjd: number): string {
  const iso = new Date(Math.round((mjd - 40_587) * 1440) * 60_000).toISOString();
  return `MJD ${mjd} (${iso.slice(0, 10)} ${iso.slice(11, 16)} UTC)`;
}
