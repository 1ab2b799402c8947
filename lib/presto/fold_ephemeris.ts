import { CodedError, invalidArgument, quote, whichApply } from "../errors.ts";
import { type Par, readPar, spinPeriodAtS } from "../formats/timing/par.ts";
import {
  formatModel,
  type TimingModel,
  timingModel,
  unusedTermsWarning,
} from "../formats/timing/par_writer.ts";
import { siteFor } from "../formats/timing/sites.ts";
import {
  formatPolycos,
  parsePolycos,
  type Polyco,
  polycosBetween,
} from "../formats/timing/polycos.ts";
import { separationDeg } from "../observation/sky.ts";
import { readText } from "../formats/text.ts";
import type { InputFile } from "../runs/path_guard.ts";
import type { Run } from "../runs/run.ts";
import { SECONDS_PER_DAY } from "../signal/constants.ts";
import type { Recording } from "../formats/recording.ts";
import { mjdOf } from "../observation/epoch.ts";
import { durationS, type Observation } from "../observation/observation.ts";
import {
  BARYCENTRE,
  findTimingSite,
  GEOCENTRE,
  type TimingSite,
} from "../observation/telescopes.ts";
import { findTimingProgram, isPredictable, tempo2Command } from "./timing_program.ts";

// The speed of the equator, over that of light.
const EARTH_SPIN_SHIFT = 1.6e-6;
const TOLERABLE_TURNS = 0.01;
const OFF_BEAM_DEG = 1;
// Hour-long entries of 15 terms, the most that prepfold reads, for 12 hours either side of transit.
// tempo2 refuses shorter entries over so many hours.
const POLYCO_LAYOUT = "60 15 12";

export interface ParInput {
  file: InputFile;
  par: Par;
}

export async function openPar(file: InputFile): Promise<ParInput> {
  return { file, par: await readPar(file.path) };
}

function cannotPredict(problem: string): CodedError {
  return invalidArgument(problem, "Fold with period_seconds and refine in place of par_file.");
}

/** PRESTO would take an unknown site for the barycentre, and fold at a period that is 1e-4 off. */
function chooseSite(observation: Observation, par: Par): TimingSite {
  const { telescope, frame } = observation;
  const site = frame === "barycentric" ? BARYCENTRE : findTimingSite(telescope);
  if (site) return site;
  if (EARTH_SPIN_SHIFT * durationS(observation) * par.frequencyHz < TOLERABLE_TURNS) {
    return GEOCENTRE;
  }
  throw cannotPredict(
    `the site of the telescope ${
      quote(telescope)
    } is not known, and the pulse would drift without it`,
  );
}

/** Refuses an ephemeris that cannot give the pulse phase in these data. */
export function requireFoldable({ file, par }: ParInput, observation: Recording): void {
  timingModel(par, "tempo2");
  chooseSite(observation, par);
  const startMjd = mjdOf(observation.start);
  if (!isPredictable(startMjd)) {
    throw cannotPredict(`the data's date, MJD ${startMjd}, is not plausible`);
  }
  if (!par.position && !observation.position) {
    throw cannotPredict(`neither ${quote(file.name)} nor the data give a position`);
  }
  if (!(spinPeriodAtS(par, startMjd) > 0)) {
    throw cannotPredict(`${quote(file.name)} gives no positive period at the data's date`);
  }
}

function warnOfAssumptions(run: Run, par: Par, observation: Recording, site: TimingSite): void {
  const offBeamDeg = par.position && observation.position
    ? separationDeg(par.position, observation.position)
    : 0;
  const assumptions = whichApply([
    [!par.position, "The ephemeris has no position, so that of the data was used."],
    [par.epochMjd === null, "The ephemeris has no PEPOCH, so the data's date was used."],
    [
      offBeamDeg > OFF_BEAM_DEG,
      `The pulsar lies ${offBeamDeg.toFixed(1)} degrees from where the telescope pointed.`,
    ],
    [
      site === GEOCENTRE,
      `The site of ${
        quote(observation.telescope)
      } is not known. The Earth's centre stood in for it, ` +
      `which moves the pulse by under ${TOLERABLE_TURNS} turns.`,
    ],
  ]);
  run.warn(...assumptions);
}

/** As tempo2 prints it and get_TOAs.py looks it up: no J or B, no underscore, ten characters. */
function polycoName(par: Par): string {
  return par.name.replace(/[^A-Za-z0-9+-]/g, "").replace(/^(PSR|[JB+-])+/, "").slice(0, 10) ||
    "pulsar";
}

/** Runs the model's program, and gives the name of the file that it wrote. */
async function predict(
  run: Run,
  model: TimingModel,
  site: string,
  [startMjd, endMjd]: number[],
  frequencyMhz: number,
): Promise<string> {
  const parFile = await run.files.stage("pulsar.par", formatModel(model));
  if (model.program === "tempo2") {
    const request = [
      Math.floor(startMjd) - 1,
      Math.ceil(endMjd),
      POLYCO_LAYOUT,
      site,
      frequencyMhz,
    ];
    await run.exec(
      tempo2Command("-npsr", "1", "-tempo1", "-f", parFile, "-polyco", request.join(" ")),
    );
    return "polyco_new.dat";
  }
  // TEMPO begins its first entry at START, rounded to a second.
  const START = startMjd - 60 / SECONDS_PER_DAY;
  const TOBS = Math.ceil(24 * (endMjd - START) + 0.01);
  const request = { PSR: model.words.PSRJ, SITE: site, FREQ: frequencyMhz, START, TOBS };
  const flags = Object.entries(request).map(([key, value]) => `-Z${key}=${value}`);
  await run.exec(["tempo", "-f", parFile, "-ZSPAN=60M", "-ZNCOEFF=15", ...flags]);
  return "polyco.dat";
}

export async function makePolycos(run: Run, par: Par, observation: Recording): Promise<Polyco[]> {
  const [program, site] = [await findTimingProgram(run), chooseSite(observation, par)];
  const siteName = siteFor(program, site.name);
  if (!siteName) throw cannotPredict(`TEMPO has no site for ${quote(observation.telescope)}`);
  warnOfAssumptions(run, par, observation, site);
  const startMjd = mjdOf(observation.start);
  // A series' padding is folded too.
  const endMjd = startMjd + durationS(observation.inf ?? observation) / SECONDS_PER_DAY;
  const model = timingModel({
    ...par,
    name: polycoName(par),
    position: par.position ?? observation.position,
    epochMjd: par.epochMjd ?? startMjd,
  }, program);
  run.warn(...par.lines.warnings, ...unusedTermsWarning(model.unused));
  const frequencyMhz = site === BARYCENTRE ? 0 : observation.topChannelMhz;
  const path = await run.files.product(
    await predict(run, model, siteName, [startMjd, endMjd], frequencyMhz),
  );
  const entries = polycosBetween(parsePolycos(path, await readText(path)), startMjd, endMjd);
  if (entries?.every((entry) => entry.errorTurns < TOLERABLE_TURNS)) return entries;
  throw cannotPredict(`${program} could not predict the pulse phase over the whole observation`);
}

export interface EphemerisFold {
  flags: string[];
  /** The pulsar as prepfold names it. */
  name: string;
  /** get_TOAs.py needs them beside the fold. */
  polycos: string;
}

/** prepfold's own -par needs TEMPO before version 6, and misreads TCB, FB0 and unknown sites. */
export async function stageEphemeris(
  run: Run,
  { par }: ParInput,
  observation: Recording,
): Promise<EphemerisFold> {
  const entries = await makePolycos(run, par, observation);
  const name = entries[0].pulsar;
  const staged = await run.files.stage("pulsar.polycos", formatPolycos(entries, "0"));
  return { flags: ["-psr", name, "-polycos", staged], name, polycos: formatPolycos(entries) };
}
