import { CodedError, invalidArgument, listSome, quote } from "../../errors.ts";
import { formatProfile } from "../../formats/folds/profile.ts";
import { type Par, spinPeriodAtS } from "../../formats/timing/par.ts";
import type { ArrivalTime } from "../../formats/timing/toa_line.ts";
import { epochAfter, mjdOf, secondsBetween } from "../../observation/epoch.ts";
import { durationS, hasBand } from "../../observation/observation.ts";
import { findTimingSite } from "../../observation/telescopes.ts";
import { markFoldsIfSynthetic } from "../../presto/fold_files.ts";
import { type ParInput, requireFoldable } from "../../presto/fold_ephemeris.ts";
import type { DataInput } from "../../presto/raw_data.ts";
import type { Run } from "../../runs/run.ts";
import { cleaningWorkers } from "../../search/cleaning/costs.ts";
import type { CleaningMode } from "../../search/cleaning/modes.ts";
import { Pool } from "../../search/workers/pool.ts";
import { dispersionDelayS } from "../../signal/dedispersion/dispersion.ts";
import { type Harmonics, toBins, toHarmonics } from "../../signal/folding/profile_harmonics.ts";
import { findPeak, PulseMatcher } from "../../signal/folding/pulse_matcher.ts";
import { meanOf } from "../../signal/statistics/robust.ts";
import { wrapped } from "../fit/misfits.ts";
import { type FoldedObservation, foldForTiming, type Piece } from "./fold.ts";
import { addProfiles, makeTemplate, measureLag, type Profile, withPeakAtZero } from "./template.ts";

export const TEMPLATE_FILE = "template.prof";
const [FEWEST_BINS, MOST_BINS] = [32, 256];
// Noise reaches 5 among the drifts, phases and widths that are tried.
const LEAST_SNR = 6;
const [WANTED_TOA_SNR, LEAST_TOA_SNR] = [8, 5];
// The band is halved for the DM only once time is cut in four, for the period.
const TOAS_FOR_HALVES = 8;
const [MOST_DRIFT_TURNS, DRIFT_STEPS] = [1, 16];

/** An observation, with how its pulse drifts against the ephemeris. */
interface Followed extends FoldedObservation {
  turnsPerS: number;
  profile: Profile;
  snr: number;
}

/** Refuses data whose arrival times would be wrong, or counted twice. */
export function requireTimeable(ephemeris: ParInput, inputs: DataInput[]): void {
  const { par } = ephemeris;
  if (par.dm === null) throw par.lines.refusal("has no DM, which folding needs");
  const inOrder = inputs.toSorted((a, b) =>
    secondsBetween(b.observation.start, a.observation.start)
  );
  inOrder.forEach(({ file, observation }, at) => {
    const before = inOrder[at - 1]?.observation;
    const faults = [
      (observation.frame === "barycentric" || !hasBand(observation)) &&
      "is barycentred or has one channel",
      !findTimingSite(observation.telescope) &&
      `is from ${quote(observation.telescope)}, whose site is not known`,
      durationS(observation) < 2 * par.periodS && "is shorter than two turns",
      before?.telescope === observation.telescope &&
      before.topChannelMhz === observation.topChannelMhz &&
      secondsBetween(before.start, observation.start) < durationS(before) / 2 &&
      "is of the same time and band as another",
    ];
    const fault = faults.find(Boolean);
    if (fault) {
      throw invalidArgument(`${quote(file.name)} ${fault}`, "Leave it out, or give tim_files.");
    }
    requireFoldable(ephemeris, observation);
  });
}

function follow(folded: FoldedObservation): Followed {
  const { pieces, observation } = folded;
  const sumAt = (turnsPerS: number): Profile => addProfiles(pieces, ({ midS }) => turnsPerS * midS);
  const matcher = new PulseMatcher(sumAt(0).noise);
  const snrAt = (turnsPerS: number): number => matcher.match(sumAt(turnsPerS).harmonics).snr;
  const reach = pieces.at(-1)!.segment >= 3 ? MOST_DRIFT_TURNS / durationS(observation) : 0;
  const turnsPerS = reach && findPeak(snrAt, 0, reach, DRIFT_STEPS);
  return { ...folded, turnsPerS, profile: sumAt(turnsPerS), snr: snrAt(turnsPerS) };
}

/** As many as the S/N allows. Null for one in which the pulse does not show. */
function arrivalsOf(followed: Followed, template: Harmonics, dm: number): (ArrivalTime | null)[] {
  const {
    name,
    observation: { start, telescope, topChannelMhz },
    pieces,
    turnsAt,
    turnsPerS,
    snr,
  } = followed;
  const [count, numSegments] = [
    Math.max(1, Math.floor((snr / WANTED_TOA_SNR) ** 2)),
    pieces.at(-1)!.segment + 1,
  ];
  const isHalved = count >= TOAS_FOR_HALVES;
  const numTimes = Math.min(numSegments, isHalved ? count >> 1 : count);
  const groups = Map.groupBy(
    pieces,
    ({ segment, isUpper }) =>
      2 * Math.floor(segment * numTimes / numSegments) + +(isHalved && isUpper),
  );
  return Array.from(groups.values(), (group: Piece[]) => {
    const midS = meanOf(group.map((piece) => piece.midS));
    const lag = measureLag(
      addProfiles(group, (piece) => turnsPerS * (piece.midS - midS)),
      template,
    );
    if (!(lag.snr >= LEAST_TOA_SNR)) return null;
    const periodS = 1 / (turnsAt(midS + 0.5) - turnsAt(midS - 0.5));
    const delayPerDmS = meanOf(group.map((piece) => piece.delayPerDmS));
    return {
      name,
      // At the middle of its band, where an error of the DM does not move it.
      frequencyMhz: (topChannelMhz ** -2 + delayPerDmS / dispersionDelayS(1, 1, Infinity)) ** -0.5,
      time: epochAfter(
        start,
        midS + wrapped(lag.turns - turnsAt(midS)) * periodS + dm * delayPerDmS,
      ),
      errorUs: 1e6 * lag.errorTurns * periodS,
      site: findTimingSite(telescope)!.name,
      flags: { "-snr": lag.snr.toFixed(1) },
      jump: 0,
    };
  });
}

/** Folds each observation, and measures its arrival times by a given template or by the sum of all. */
export async function measureArrivals(
  run: Run,
  par: Par,
  inputs: DataInput[],
  { cleaning, givenTemplate }: { cleaning: CleaningMode; givenTemplate?: number[] },
): Promise<ArrivalTime[]> {
  const samplesPerTurn = Math.max(
    ...inputs.map(({ observation: { start, sampleTimeS } }) =>
      spinPeriodAtS(par, mjdOf(start)) / sampleTimeS
    ),
  );
  const numBins = Math.max(
    FEWEST_BINS,
    Math.min(MOST_BINS, 2 ** Math.ceil(Math.log2(samplesPerTurn))),
  );
  using pool = new Pool(cleaningWorkers(run.limits), run.signal);
  const stageOf = ({ file }: DataInput): string => `folding ${file.relativePath}`;
  run.expectStages(
    Object.fromEntries(inputs.map((input) => [stageOf(input), input.file.sizeBytes])),
  );
  const all = await Array.fromAsync(inputs, async (input) => {
    run.beginStage(stageOf(input));
    run.warn(...input.observation.warnings);
    return follow(await foldForTiming(run, pool, input, { par, numBins, cleaning }));
  });
  const seen = all.filter(({ snr }) => snr >= LEAST_SNR);
  const unseen = all.filter((one) => !seen.includes(one)).map(({ name }) => quote(name));
  if (seen.length === 0) {
    const remedy = "Check the period, DM and orbit of the .par against a search of these data.";
    throw new CodedError(
      "NO_PULSE",
      `no fold by this ephemeris reaches an S/N of ${LEAST_SNR}`,
      remedy,
    );
  }
  if (unseen.length > 0) {
    run.warn(
      `No pulse shows in ${listSome(unseen, 10)}: too faint, or the ephemeris does not hold then.`,
    );
  }
  const template = givenTemplate
    ? withPeakAtZero(toHarmonics(givenTemplate, numBins / 2 - 1, 1))
    : makeTemplate(seen.map(({ profile }) => profile));
  await run.files.writeArtifact(TEMPLATE_FILE, formatProfile(toBins(template, numBins)));
  await markFoldsIfSynthetic(run, TEMPLATE_FILE);
  const toas = seen.flatMap((one) => arrivalsOf(one, template, par.dm!));
  const found = toas.filter((toa) => toa !== null);
  if (found.length < toas.length) {
    run.warn(
      `${toas.length - found.length} arrival times under an S/N of ${LEAST_TOA_SNR} were left out.`,
    );
  }
  return found;
}
