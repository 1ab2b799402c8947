// A binary millisecond pulsar whose pulses arrive when tempo2 says. None of our timing code is used.
import { epochOf } from "../../lib/observation/epoch.ts";
import { tempo2Command } from "../../lib/presto/timing_program.ts";

export const TRUTH = { F0: 173.61234567, PB: 0.7312345, A1: 0.9123, TASC: 60_100.21, DM: 26.4 };
export const TRUE_EPOCH_MJD = 60_110;
export const TRUE_PAR =
  `PSRJ J1830-1000\nRAJ 18:30:04\nDECJ -10:01:00\nPEPOCH ${TRUE_EPOCH_MJD}\nF1 -3e-16\n` +
  `BINARY ELL1\nEPS1 0\nEPS2 0\nUNITS TDB\nEPHEM DE421\n${
    Object.entries(TRUTH).map((term) => term.join(" ")).join("\n")
  }\n`;
/** The telescope points 1.4 arcminutes from the pulsar. */
const SETUP = {
  position: { raDeg: 277.5, decDeg: -10 },
  ...{
    numChannels: 8,
    topChannelMhz: 1500,
    channelWidthMhz: 4,
    sampleTimeS: 256e-6,
    numSamples: 2 ** 15,
  },
};
const LENGTH_S = SETUP.numSamples * SETUP.sampleTimeS;

/** In turns, for each time in the form that a .tim has. Phase 0 is that of the first. */
export async function tempo2Turns(home, parText, toas) {
  const lines = toas.map(([mhz, mjd]) => ` toa ${mhz} ${mjd} 1 gbt\n`);
  await Deno.writeTextFile(home.path("true.tim"), `FORMAT 1\n${lines.join("")}`);
  await Deno.writeTextFile(home.path("true.par"), parText);
  const { argv: [program, ...args], env } = tempo2Command(
    "-nobs",
    "1000",
    "-f",
    "true.par",
    "true.tim",
    "-residuals",
  );
  await new Deno.Command(program, { args, env, cwd: home.dir }).output();
  const rows = (await Deno.readTextFile(home.path("residuals.dat"))).trim().split("\n");
  const turns = rows.map((row) => Number(row.split(" ")[1]) * TRUTH.F0);
  return turns.map((one) => one - turns[0]);
}

/** A file for each MJD. Also gives the time at which phase is 0. */
export async function observeBinary(home, mjds, { seed = 1000, snr = 80 } = {}) {
  // The simulation's first sample is at time 0, and a file starts half a sample before.
  const timeOf = (mjd, seconds) =>
    `${Math.floor(mjd)}${
      (mjd % 1 + (seconds + SETUP.sampleTimeS / 2) / 86_400).toFixed(16).slice(1)
    }`;
  const times = mjds.flatMap((mjd) =>
    [0, 0.5, 1].map((share) => [SETUP.topChannelMhz, timeOf(mjd, share * LENGTH_S)])
  );
  const turns = await tempo2Turns(home, TRUE_PAR, times);
  const files = await Array.fromAsync(mjds, (mjd, at) => {
    const [earlyHz, lateHz] = [3 * at, 3 * at + 1].map((from) => {
      const gained = turns[from + 1] - turns[from] - TRUTH.F0 * LENGTH_S / 2;
      return TRUTH.F0 + (gained - Math.round(gained)) / (LENGTH_S / 2);
    });
    const periodS = 2 / (earlyHz + lateHz);
    const accelerationMS2 = (lateHz - earlyHz) / (LENGTH_S / 2) * periodS * 299_792_458;
    const pulsar = {
      periodS,
      accelerationMS2,
      phase: (1 - turns[3 * at]) % 1,
      dm: TRUTH.DM,
      widthS: 4e-4,
      snr,
    };
    const start = epochOf(mjd);
    return home.simulate(`days/day${at}.fil`, {
      ...SETUP,
      start,
      seed: seed + at,
      signals: [pulsar],
    });
  });
  return { files, zero: times[0] };
}
