import { invalidArgument, quote } from "../errors.ts";
import type { Inf } from "../formats/presto/inf.ts";
import { epochOf, mjdOf, secondsBetween } from "../observation/epoch.ts";
import type { Frame } from "../observation/observation.ts";
import {
  findTelescope,
  isSiteKnownToPresto,
  sigprocTelescopeId,
} from "../observation/telescopes.ts";
import type { Run } from "../runs/run.ts";
import type { Capabilities } from "../sandbox/capabilities.ts";
import { dispersionDelayS } from "../signal/dedispersion/dispersion.ts";
import type { Recording } from "../formats/recording.ts";
import { elevationDeg } from "../signal/motion/earth_velocity.ts";

/** Refraction and the Earth's flattening move the horizon by less. */
const LOWEST_ELEVATION_DEG = -1;

export function isPresto6OrLater({ version }: Capabilities): boolean {
  return Number.parseInt(version ?? "0") >= 6;
}

function headerObstacle({ telescope, position, start }: Recording): string | null {
  if (!findTelescope(telescope)?.siteM) {
    return `no site is known for the telescope ${quote(telescope)}`;
  }
  if (!position) return "the header gives no position";
  return start.day < 40_000 ? "the header gives no plausible date" : null;
}

/** PRESTO would go ahead in most of these cases, from a wrong place or towards a wrong one. */
function prestoObstacle(
  { telescope, position, format }: Recording,
  presto: Capabilities,
): string | null {
  if (!isSiteKnownToPresto(telescope)) {
    return `PRESTO knows no site for the telescope ${quote(telescope)}`;
  }
  if (!isPresto6OrLater(presto)) {
    const why = "PRESTO before version 6 needs TEMPO for it";
    if (!presto.programs.includes("tempo")) return `${why}, on PATH and with $TEMPO set`;
    if (!findTelescope(telescope)?.tempoCode) {
      return `${why}, which lacks the site ${quote(telescope)}`;
    }
  }
  // Any format may reach PRESTO as a SIGPROC working copy, so SIGPROC's limits hold for it too.
  if (position && position.decDeg < 0 && position.decDeg > -1) {
    return "PRESTO drops the sign of a declination between 0 and -1 degree";
  }
  if (format !== "SIGPROC filterbank" && sigprocTelescopeId(telescope) < 0) {
    return `a working copy could not name the telescope ${quote(telescope)}`;
  }
  return null;
}

function warnIfBelowHorizon(run: Run, { telescope, position, start }: Recording): void {
  const upDeg = elevationDeg(position!, mjdOf(start), findTelescope(telescope)!.siteM!);
  // The Earth's centre has no horizon, and gives NaN.
  if (!(upDeg < LOWEST_ELEVATION_DEG)) return;
  run.warn(
    `The header puts the field below the horizon of ${telescope}. If its date, position or ` +
      "telescope is wrong, so are barycentric periods: barycenter off avoids that.",
  );
}

/** Where `auto` has to stay topocentric, the run's warnings say why. */
export async function chooseFrame(
  run: Run,
  observation: Recording,
  wish: "auto" | "on" | "off",
  { byPresto = true } = {},
): Promise<Frame> {
  // A .dat cannot be barycentred afterwards, and nothing can be twice.
  if (wish === "off" || observation.inf || observation.frame === "barycentric") {
    return observation.frame;
  }
  const obstacle = headerObstacle(observation) ??
    (byPresto
      ? prestoObstacle(observation, (await run.services.sandbox.ready()).capabilities)
      : null);
  if (obstacle === null) {
    warnIfBelowHorizon(run, observation);
    return "barycentric";
  }
  if (wish === "on") {
    throw invalidArgument(
      `the data cannot be barycentred: ${obstacle}`,
      "Use barycenter auto or off.",
    );
  }
  run.warn(`Not barycentred: ${obstacle}. Periods and times are topocentric.`);
  return "topocentric";
}

/** Barycentring moves a start by up to 600 s, and refers it to infinite frequency. */
export function startsTogether(inf: Inf, { start, topChannelMhz }: Recording): boolean {
  const delayS = inf.radio ? dispersionDelayS(inf.radio.dm, topChannelMhz, Infinity) : 0;
  const slackS = inf.isBarycentred ? 600 + delayS : 1;
  return Math.abs(secondsBetween(start, epochOf(inf.epochMjd))) <= slackS;
}
