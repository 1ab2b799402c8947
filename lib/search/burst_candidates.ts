import type { Mask } from "../formats/mask.ts";
import { channelsMaskedIn, writeBurstSpd } from "../formats/spd_cut.ts";
import { type Band, dispersionDelayS, sweepS } from "../signal/dispersion.ts";
import type { PulseHit } from "./engine.ts";
import { pulsesOf } from "./pulsar_pulses.ts";
import { groupPulses, type PulseGroup } from "./pulse_groups.ts";
import type { SourceFacts } from "./source.ts";
import type { Trials } from "./trials.ts";
import {
  doubts,
  type Draft,
  type Finding,
  judgeSnr,
  judgeTimeSeries,
  judgeUnswept,
  passes,
  verdictOf,
} from "./verdicts.ts";
import { type RawData, vetBurst, type VettedBurst } from "./vet_burst.ts";

const MAX_VETTED = 200;
const MAX_LISTED = 5000;
/** Fainter groups are what noise gives by the dozen. */
const WEAK_MARGIN_SIGMA = 0.8;

export interface BurstStage {
  facts: SourceFacts;
  trials: Trials;
  mask: Mask | null;
  /** Their findings gain a count of their single pulses. */
  pulsars: Draft[];
  signal: AbortSignal;
  warn(text: string): void;
}

function draftOf({ best, members }: PulseGroup, findings: Finding[]): Draft {
  const sigmaByDm = new Map(members.toReversed().map((hit) => [hit.dm, hit.sigma]));
  return {
    candidate_type: "single_pulse",
    dm: best.dm,
    dmError: 0,
    snr_or_sigma: best.sigma,
    period_sec: null,
    frequency_hz: null,
    acceleration_m_s2: null,
    time_sec: best.timeS,
    width_sec: best.widthS,
    known_source: null,
    dm_curve: [...sigmaByDm].sort(([a], [b]) => a - b),
    findings,
  };
}

function burstEvidence(
  draft: Draft,
  { best, members }: PulseGroup,
  raw: RawData,
): Draft["evidence"] {
  const [timeS, widthS] = [draft.time_sec!, draft.width_sec!];
  const burst = { timeS, widthS, dm: draft.dm, sigma: best.sigma, events: members };
  const write = (path: string): Promise<unknown> =>
    writeBurstSpd(path, raw.observation, { ...burst, maskedChannels: raw.maskedChannelsAt(timeS) });
  return { suffix: ".spd", write };
}

function withoutPulsarPulses(all: PulseGroup[], { pulsars, facts }: BurstStage): PulseGroup[] {
  let groups = all;
  for (const pulsar of pulsars) {
    const own = new Set(pulsesOf(pulsar, groups, facts));
    if (own.size > 0) pulsar.findings.push(passes(`merged with ${own.size} of its single pulses`));
    groups = groups.filter((group) => !own.has(group));
  }
  return groups;
}

/** Two groups can climb to one pulse, and one in part of the band shows at many DMs. */
function isSamePulse(brighter: VettedBurst, other: VettedBurst, band: Band): boolean {
  const widthS = brighter.widthS + other.widthS;
  const lagS = other.timeS - brighter.timeS;
  const dmOffset = other.dm - brighter.dm;
  if (other.centreMhz) {
    return Math.abs(lagS + dispersionDelayS(dmOffset, other.centreMhz, band.topChannelMhz)) <=
      widthS;
  }
  return Math.abs(lagS) <= widthS && Math.abs(sweepS(band, dmOffset)) <= 2 * widthS;
}

/** Groups events, sets aside the pulses of pulsars already found, and vets the rest. */
export async function findBurstCandidates(hits: PulseHit[], stage: BurstStage): Promise<Draft[]> {
  const { facts, trials, mask, signal } = stage;
  const needed = trials.strongPulseSnr();
  const bright = groupPulses(hits, facts.sweepPerDmS).filter(({ best }) =>
    best.sigma >= needed - WEAK_MARGIN_SIGMA
  );
  const groups = withoutPulsarPulses(bright, stage);
  using spectra = await facts.observation?.open();
  const raw: RawData | undefined = spectra &&
    {
      observation: facts.observation!,
      spectra,
      maskedChannelsAt: (timeS) => mask ? channelsMaskedIn(mask, timeS, timeS) : new Set(),
    };
  const drafts: Draft[] = [];
  const vetted: VettedBurst[] = [];
  let [vettedCount, unvettedCount] = [0, 0];
  for (const group of groups) {
    signal.throwIfAborted();
    const { best } = group;
    const draft = draftOf(group, [judgeSnr("S/N", best.sigma, needed)]);
    if (!raw) draft.findings.push(judgeTimeSeries(best.dm));
    else if (best.dm * facts.sweepPerDmS < best.widthS / 4) {
      draft.findings.push(judgeUnswept(best, facts.sweepPerDmS));
    } else if (vettedCount++ >= MAX_VETTED) {
      if (best.sigma >= needed) unvettedCount++;
      draft.findings.push(doubts(`not vetted: only the brightest ${MAX_VETTED} pulses are`));
    } else {
      const burst = await vetBurst(best, raw, needed);
      if (vetted.some((brighter) => isSamePulse(brighter, burst, raw.observation))) continue;
      vetted.push(burst);
      const { dm, timeS, widthS, dmError, findings } = burst;
      Object.assign(draft, { dm, dmError, time_sec: timeS, width_sec: widthS });
      draft.findings.push(...findings);
    }
    drafts.push({ ...draft, evidence: raw && burstEvidence(draft, group, raw) });
  }
  if (unvettedCount > 0) {
    stage.warn(
      `${unvettedCount} bright pulses were not vetted and count as weak: narrow the DM range, or mask more.`,
    );
  }
  if (drafts.length <= MAX_LISTED) return drafts;
  stage.warn(
    `Of ${drafts.length} groups of single-pulse events, the strong and the brightest ${MAX_LISTED} are kept.`,
  );
  return drafts.filter((draft, at) => at < MAX_LISTED || verdictOf(draft.findings) === "strong");
}
