import { CodedError, quote } from "../../errors.ts";
import type { FoldArchive } from "../../formats/folds/psrfits.ts";
import { SYNTHETIC_MARK } from "../../formats/synthetic.ts";
import { polycosReach, turnsSince } from "../../formats/timing/polycos.ts";
import { epochOf } from "../../observation/epoch.ts";
import { parseSexagesimal } from "../../observation/sky.ts";
import type { TimingInput } from "../../presto/toas.ts";
import { dispersionDelayS } from "../../signal/dedispersion/dispersion.ts";
import { FoldSums } from "../../signal/folding/fold_sums.ts";
import { addShifted, toHarmonics } from "../../signal/folding/profile_harmonics.ts";

export function hasSiteTimes({ pfd }: TimingInput): boolean {
  return pfd.topocentricMjd > 0 && pfd.topocentric[0] > 0;
}

/** The phase that the best fold has at seconds from its start. */
function phaseOf(input: TimingInput): (timeS: number) => number {
  const { polycos, pfd, pfd: { best, cube } } = input;
  if (polycos && polycosReach(polycos, pfd.topocentricMjd)) {
    const turnsAt = turnsSince(polycos, epochOf(pfd.topocentricMjd));
    const drift = best.frequencyDerivativeHzS - cube.frequencyDerivativeHzS;
    return (timeS) =>
      turnsAt(timeS) - turnsAt(0) +
      timeS * (best.frequencyHz - cube.frequencyHz + drift * timeS / 2);
  }
  const [periodS, first, second] = hasSiteTimes(input) ? pfd.topocentric : pfd.barycentric;
  const jerk = second && 2 * first ** 2 / periodS ** 3 - second / periodS ** 2;
  return (timeS) => timeS * (1 / periodS + timeS * (-first / periodS ** 2 / 2 + timeS * jerk / 6));
}

/** A fold at its best period, as PSRCHIVE understands one. */
export function toArchive(input: TimingInput, isSynthetic: boolean): FoldArchive {
  const { file, pfd, inf, pfd: { best, cube, cube: { numSubbands, numBins } } } = input;
  const band = pfd.numChannels > 1 ? { ...pfd, dm: best.dm } : inf?.radio;
  if (!band) {
    const problem = `${
      quote(file.name)
    } has no .inf of a radio time series beside it, to give its band`;
    throw new CodedError("SIDE_FILE_MISSING", problem, "Put it there, or fold the raw data.");
  }
  const widthMhz = Math.floor(band.numChannels / numSubbands) * band.channelWidthMhz;
  const aboveMiddleMhz = (widthMhz - band.channelWidthMhz) / 2;
  const channelsMhz = Array.from(
    { length: numSubbands },
    (_, at) => band.lowChannelMhz + at * widthMhz + aboveMiddleMhz,
  );
  const [sums, turnsAt] = [new FoldSums(cube), phaseOf(input)];
  const subintegrations = sums.partMidS.map((midS, part) => {
    const periodS = 1 / (turnsAt(midS + 0.5) - turnsAt(midS - 0.5));
    const profiles = channelsMhz.map((mhz, subband) => {
      const cell = part * numSubbands + subband;
      if (!(cube.variances[cell] > 0)) return null;
      const own = toHarmonics(
        cube.sums.subarray(cell * numBins, (cell + 1) * numBins),
        sums.numHarmonics,
        1,
      );
      // A subband was dedispersed to its top channel, and is now named by its middle.
      const laterTurns = dispersionDelayS(band.dm, mhz, mhz + aboveMiddleMhz) / periodS;
      const moved = new Float64Array(own.length);
      addShifted(moved, own, sums.partTurns(part, best) - laterTurns);
      return sums.toProfile(moved);
    });
    const offsetS = midS - (turnsAt(midS) - Math.round(turnsAt(midS))) * periodS;
    const counts = cube.counts.subarray(part * numSubbands, (part + 1) * numSubbands);
    return { offsetS, periodS, profiles, lengthS: Math.max(...counts) * cube.sampleTimeS };
  });
  const [ra, dec] = [pfd.ra, pfd.dec].map((text) =>
    parseSexagesimal(text) === null ? "00:00:00" : text
  );
  return {
    sourceName: (isSynthetic ? `${SYNTHETIC_MARK}_` : "") + pfd.candidate.replace(/^PSR_/, ""),
    telescope: pfd.telescope,
    start: epochOf(hasSiteTimes(input) ? pfd.topocentricMjd : pfd.barycentricMjd),
    ...{ ra, dec, dm: band.dm, numBins, channelsMhz, channelWidthMhz: widthMhz, subintegrations },
  };
}
