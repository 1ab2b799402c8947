import { z } from "zod";
import { candidateSchema } from "../candidates/candidate.ts";
import { isAboutNeighbour } from "../candidates/known_sources.ts";
import { giverSchema, isDismissal, standingLabel } from "../candidates/opinions.ts";
import { digits } from "../candidates/ranking.ts";
import { VERDICT_ORDER } from "../candidates/verdicts.ts";
import { observedBand } from "../observation/observation.ts";
import { galacticDeg, positionFields } from "../observation/sky.ts";
import { SPEED_OF_LIGHT_M_S } from "../signal/constants.ts";
import type { Detection } from "./detection.ts";
import { steadyShare } from "./matching.ts";
import { MAX_PERIOD_CHANCE, type Source, splitInTime } from "./source.ts";

/** The disc's electrons give about this much straight up, at most, and the plane no more than that. */
const GALACTIC_DM = { upwards: 45, most: 1800 };
const POLARISATIONS = 2;

const [maybeNumber, maybeText] = [z.number().nullable(), z.string().nullable()];

export const sourceSchema = z.object({
  source_id: z.string(),
  kind: z.enum(["periodic", "repeating", "burst"]),
  verdict: candidateSchema.shape.verdict,
  reasons: z.array(z.string()),
  snr: z.number(),
  ra: maybeText,
  dec: maybeText,
  position_error_arcmin: maybeNumber,
  gl_deg: maybeNumber,
  gb_deg: maybeNumber,
  dm: z.number(),
  period_sec: maybeNumber,
  period_error_sec: maybeNumber,
  period_chance: maybeNumber.describe("That its bursts' times fit a period as well by chance"),
  flux_mjy: maybeNumber.describe("A pulsar's mean or a burst's peak, if at the beam's centre"),
  known_source: maybeText,
  label: maybeText,
  label_given_by: giverSchema.nullable(),
  synthetic: z.boolean(),
  next_step: maybeText,
  detections: z.array(
    z.object({
      input_file: maybeText,
      run_id: z.string(),
      candidate_id: z.string(),
      mjd: maybeNumber,
      snr: z.number(),
    }),
  ),
});
export type SourceRecord = z.infer<typeof sourceSchema>;

/** A person's before a model's. What is said of a weak detection does not undo a strong one's label. */
export function labelOf({ detections }: Source): ReturnType<typeof standingLabel> {
  const byVerdict = Map.groupBy(detections, ({ candidate }) => candidate.verdict);
  const labels = [...byVerdict.values()].flatMap((alike) =>
    standingLabel(...alike.flatMap(({ candidate }) => candidate.opinions ?? [])) ?? []
  );
  return labels.find(({ given_by }) => given_by === "person") ?? labels[0];
}

/** The radiometer equation. */
function fluxMjy({ beam, candidate }: Detection, sefdJy: number): number | null {
  const { snr_or_sigma: snr, width_sec: widthS, frequency_hz: hz } = candidate;
  if (!beam.observation || !widthS) return null;
  const { numChannels, channelWidthMhz } = observedBand(beam.observation);
  const seconds = hz === null ? widthS : beam.spanS * (1 / (widthS * hz) - 1);
  return 1000 * snr * sefdJy /
    Math.sqrt(POLARISATIONS * numChannels * channelWidthMhz * 1e6 * seconds);
}

/** The range of its speed along the line of sight; 0 where its period is steady. */
function swingKmS({ best, detections }: Source): number {
  const spins = detections.filter(({ spin }) => spin && best.spin);
  const shifts = spins.map(({ spin }) => spin!.hz / best.spin!.hz - 1);
  if (spins.every((one, at) => Math.abs(shifts[at]) <= steadyShare(one, best))) return 0;
  return (Math.max(...shifts) - Math.min(...shifts)) * SPEED_OF_LIGHT_M_S / 1000;
}

function describeBursts({ kind, bursts, periodS, periodChance }: Source): string | null {
  const count = `${bursts.length} burst${bursts.length > 1 ? "s" : ""}`;
  if (kind === "periodic") return bursts.length > 0 ? `also ${count} at its DM` : null;
  if (kind === "burst") return bursts.length > 1 ? "a weak burst at its DM may be chance" : null;
  return periodS === null
    ? `${count} at one DM; their times give no period with a chance under ${MAX_PERIOD_CHANCE}`
    : `${count} at one DM, whole periods apart (chance ${periodChance!.toPrecision(1)}); ` +
      "with few bursts the true period may be a fraction of this one";
}

function describeExcessDm({ position, dm, verdict }: Source): string | null {
  if (!position || verdict === "interference") return null;
  const height = Math.abs(Math.sin(galacticDeg(position).latitude * Math.PI / 180));
  const most = Math.min(GALACTIC_DM.most, GALACTIC_DM.upwards / height);
  if (dm <= most) return null;
  return `its DM is more than the ${
    most.toFixed(0)
  } or so that the Galaxy is likely to give at this latitude`;
}

function reasonsOf(source: Source, dayCount: number): string[] {
  const { detections, placement, best, verdict } = source;
  const [{ candidate }] = detections;
  const searchCount = new Set(detections.map(({ beam }) => beam)).size;
  const swing = swingKmS(source);
  return [
    `${candidate.candidate_id} is ${candidate.verdict}: ${
      candidate.reasons[0] ?? "no reason was stored"
    }`,
    candidate.reasons.find(isAboutNeighbour),
    searchCount > 1 &&
    `found by ${searchCount} searches, on ${dayCount} day${dayCount > 1 ? "s" : ""}`,
    verdict !== "interference" && placement?.freedom &&
    "placed by its strength in neighbouring beams",
    swing && `its period shifts by ${digits(swing, 2)} km/s: an orbit, spin-down, or two pulsars`,
    best.spin?.isBarycentric === false &&
    "its period is topocentric, for want of a position or date",
    describeBursts(source),
    describeExcessDm(source),
  ].filter((reason) => typeof reason === "string");
}

function nextStep(source: Source, dayCount: number, isKnown: boolean): string | null {
  const { verdict, kind } = source;
  if (verdict === "interference" || isDismissal(labelOf(source))) return null;
  if (verdict === "weak") return "presto_confirm_candidate on another observation can settle it.";
  const look = "Look at it with presto_view";
  if (kind === "periodic" && dayCount > 1) return "presto_fit_orbit, then presto_fit_timing.";
  return isKnown || dayCount > 1
    ? `${look}, then presto_label_candidate.`
    : `${look}; observe again for presto_confirm_candidate.`;
}

/** A source as results and reports give it. */
export function sourceRecord(source: Source, sefdJy?: number): SourceRecord {
  const { id, kind, verdict, best, detections, position, placement } = source;
  const galactic = position && galacticDeg(position);
  const dayCount = splitInTime(detections).length;
  // A burst is named by its DM alone, which a new pulsar may share with a known one.
  const known_source = detections.filter(({ spin }) => !spin === !best.spin)
    .map(({ candidate }) => candidate.known_source).find(Boolean) ?? null;
  return {
    source_id: id,
    kind,
    verdict,
    reasons: reasonsOf(source, dayCount),
    snr: detections[0].candidate.snr_or_sigma,
    ...positionFields(position),
    // Interference has no place on the sky to be wrong about.
    position_error_arcmin: verdict === "interference"
      ? null
      : digits(placement && 60 * placement.errorDeg, 2),
    gl_deg: digits(galactic?.longitude, 6),
    gb_deg: digits(galactic?.latitude, 5),
    dm: source.dm,
    period_sec: digits(source.periodS, 11),
    period_error_sec: digits(source.periodErrorS, 2),
    period_chance: digits(source.periodChance, 2),
    flux_mjy: sefdJy ? digits(fluxMjy(best, sefdJy), 3) : null,
    known_source,
    label: labelOf(source)?.label ?? null,
    label_given_by: labelOf(source)?.given_by ?? null,
    synthetic: best.beam.isSynthetic,
    next_step: nextStep(source, dayCount, known_source !== null),
    detections: detections.map(({ beam, candidate, mjd }) => ({
      input_file: beam.inputFile,
      run_id: beam.runId,
      candidate_id: candidate.candidate_id,
      mjd: digits(mjd, 14),
      snr: candidate.snr_or_sigma,
    })),
  };
}

export function summariseSources(sources: Source[]): string {
  const [strong, weak, interference] = VERDICT_ORDER
    .map((verdict) => sources.filter((source) => source.verdict === verdict).length);
  const tally = `Sources: ${strong} strong, ${weak} weak, ${interference} interference.`;
  return strong > 0
    ? `${tally} Strong is no discovery: follow each one's next_step. presto_list_sources lists all.`
    : `${tally} That holds only within each search's coverage.`;
}
