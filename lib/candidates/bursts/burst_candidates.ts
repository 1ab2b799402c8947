import { hasBand } from "../../observation/observation.ts";
import { writeBurstSpd } from "../../formats/pulses/spd_cut.ts";
import { BurstVetter, draftOf } from "./burst_vetter.ts";
import { pulsesOf } from "./pulsar_pulses.ts";
import { crossingGroups, groupPulses, type PulseGroup } from "./pulse_groups.ts";
import { strongSnr } from "../thresholds.ts";
import { type Draft, judgeSnr, judgeTimeSeries, passes, verdictOf } from "../verdicts.ts";
import type { RawData } from "./vet_burst.ts";
import type { Recording } from "../../formats/recording.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import type { Detection, PulseHit } from "../detection.ts";

const MAX_CROSSING_VETTED = 20;
const MAX_LISTED = 5000;
/** Fainter groups are what noise gives by the dozen. */
const WEAK_MARGIN_SIGMA = 0.8;

export interface BurstSetting {
  observation: Recording;
  /** Their findings gain a count of their single pulses. */
  pulsars: Draft[];
  signal: AbortSignal;
  warn(text: string): void;
}

interface BurstStage extends BurstSetting {
  neededSnr: number;
}

function burstEvidence(
  draft: Draft,
  { best, members }: PulseGroup,
  raw: RawData,
): Draft["evidence"] {
  const [timeS, widthS] = [draft.time_sec!, draft.width_sec!];
  const burst = { timeS, widthS, dm: draft.dm, sigma: best.sigma, events: members };
  const write = (path: string): Promise<unknown> => writeBurstSpd(path, raw.observation, burst);
  return { suffix: ".spd", write };
}

function withoutPulsarPulses(
  all: PulseGroup[],
  { pulsars, observation }: BurstStage,
): PulseGroup[] {
  let groups = all;
  for (const pulsar of pulsars) {
    const own = new Set(pulsesOf(pulsar, groups, observation));
    if (own.size > 0) pulsar.findings.push(passes(`merged with ${own.size} of its single pulses`));
    groups = groups.filter((group) => !own.has(group));
  }
  return groups;
}

/** What may be bursts in the tails of `groups`, other than the pulses of known pulsars. */
function findCrossing(
  groups: PulseGroup[],
  { observation, neededSnr, pulsars }: BurstStage,
): PulseGroup[] {
  const crossing = groups.flatMap((group) => crossingGroups(group, sweepS(observation, 1)))
    .filter(({ best }) => best.sigma >= neededSnr)
    .sort((a, b) => b.best.sigma - a.best.sigma);
  const known = new Set(pulsars.flatMap((pulsar) => pulsesOf(pulsar, crossing, observation)));
  return crossing.filter((group) => !known.has(group)).slice(0, MAX_CROSSING_VETTED);
}

async function vetInRawData(
  groups: PulseGroup[],
  observation: Recording,
  stage: BurstStage,
): Promise<Draft[]> {
  const { neededSnr, signal } = stage;
  using spectra = await observation.open();
  const raw: RawData = { observation, spectra, blanked: [] };
  const vetter = new BurstVetter(raw, groups.map(({ best }) => best), neededSnr);
  const drafts: Draft[] = [];
  const keep = (group: PulseGroup, draft: Draft | null): void => {
    signal.throwIfAborted();
    if (draft) drafts.push({ ...draft, evidence: burstEvidence(draft, group, raw) });
  };
  for (const group of withoutPulsarPulses(groups, stage)) keep(group, await vetter.vet(group));
  for (const group of findCrossing(groups, stage)) {
    keep(group, await vetter.vetAlone(group));
  }
  if (vetter.unvettedCount > 0) {
    stage.warn(
      `${vetter.unvettedCount} bright pulses were not vetted and count as weak: narrow the DM range, or mask more.`,
    );
  }
  return drafts;
}

/** Groups events, sets aside the pulses of pulsars already found, and vets the rest. */
export async function findBurstCandidates(
  hits: Detection<PulseHit>[],
  setting: BurstSetting,
): Promise<Draft[]> {
  const needed = strongSnr(hits.reduce((most, hit) => Math.max(most, hit.logTrials), 0));
  const [stage, { observation }] = [{ ...setting, neededSnr: needed }, setting];
  const groups = groupPulses(hits, sweepS(observation, 1)).filter(({ best }) =>
    best.sigma >= needed - WEAK_MARGIN_SIGMA
  );
  const drafts = hasBand(observation)
    ? await vetInRawData(groups, observation, stage)
    : withoutPulsarPulses(groups, stage).map((group) =>
      draftOf(group, [judgeSnr("S/N", group.best.sigma, needed), judgeTimeSeries(group.best.dm)])
    );
  if (drafts.length <= MAX_LISTED) return drafts;
  stage.warn(
    `Of ${drafts.length} groups of single-pulse events, the strong and the brightest ${MAX_LISTED} are kept.`,
  );
  return drafts.filter((draft, at) => at < MAX_LISTED || verdictOf(draft.findings) === "strong");
}
