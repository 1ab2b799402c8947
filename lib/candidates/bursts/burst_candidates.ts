import { writeBurstSpd } from "../../formats/pulses/spd_cut.ts";
import type { Recording } from "../../formats/recording.ts";
import { hasBand } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import type { Detection, PulseHit } from "../detection.ts";
import { strongSnr } from "../thresholds.ts";
import { type Draft, judgeSnr, passes, verdictOf } from "../verdicts.ts";
import { BurstVetter, draftOf } from "./burst_vetter.ts";
import { IN_PHASE, PulseTrain } from "./pulsar_pulses.ts";
import { groupPulses, type PulseGroup } from "./pulse_groups.ts";
import { judgeSeriesPulse } from "./series_pulse.ts";

const MAX_LISTED = 5000;
/** Fainter groups are what noise gives by the dozen. */
const WEAK_MARGIN_SIGMA = 0.8;
/** One that was seen in part of the band gains the most from being measured in its own. */
const PART_MARGIN_SIGMA = 1.5;

export interface BurstSetting {
  observation: Recording;
  /** They absorb their single pulses. */
  pulsars: Draft[];
  signal: AbortSignal;
  warn(text: string): void;
}

type Group = PulseGroup<PulseHit>;

function withoutPulsarPulses(groups: Group[], trains: PulseTrain[]): Group[] {
  for (const { pulsar, pulses } of trains) {
    const isOwn = new Set(pulses), own = groups.filter(({ best }) => isOwn.has(best));
    if (own.length === 0) continue;
    pulsar.findings.push(passes(`merged with ${own.length} of its single pulses`));
    pulsar.absorbed = [...pulsar.absorbed ?? [], ...own.map((one) => draftOf(one, [IN_PHASE]))];
    groups = groups.filter(({ best }) => !isOwn.has(best));
  }
  return groups;
}

async function vetInRawData(
  groups: Group[],
  trains: PulseTrain[],
  logTrials: number,
  { observation, signal, warn }: BurstSetting,
): Promise<Draft[]> {
  using spectra = await observation.open();
  const raw = { observation, read: spectra.read.bind(spectra) };
  const vetter = new BurstVetter(raw, groups.map(({ best }) => best), trains, logTrials);
  const drafts: Draft[] = [], leastListed = strongSnr(logTrials) - WEAK_MARGIN_SIGMA;
  for (const group of groups) {
    signal.throwIfAborted();
    const draft = await vetter.vet(group);
    if (!draft || Math.max(draft.snr_or_sigma, group.best.sigma) < leastListed) continue;
    const [timeS, widthS] = [draft.time_sec!, draft.width_sec!];
    const burst = {
      ...{ timeS, widthS, dm: draft.dm, sigma: draft.snr_or_sigma, bandMhz: draft.band_mhz },
      events: group.members.filter(({ method }) => method === draft.method),
    };
    draft.evidence = { suffix: ".spd", write: (path) => writeBurstSpd(path, observation, burst) };
    drafts.push(draft);
  }
  if (vetter.unvettedCount > 0) {
    warn(
      `${vetter.unvettedCount} bright pulses were not vetted and count as weak: narrow the DM range, or mask more.`,
    );
  }
  return drafts;
}

async function vetInSeries(
  groups: Group[],
  neededSnr: number,
  observation: Recording,
): Promise<Draft[]> {
  using spectra = await observation.open();
  const raw = { observation, read: spectra.read.bind(spectra) };
  const drafts: Draft[] = [];
  for (const group of groups) {
    const snr = judgeSnr("S/N", group.best.sigma, neededSnr);
    drafts.push(draftOf(group, [snr, await judgeSeriesPulse(group.best, raw)]));
  }
  return drafts;
}

/** Groups events, gives the pulsars already found their pulses, and vets the rest. */
export async function findBurstCandidates(
  hits: Detection<PulseHit>[],
  setting: BurstSetting,
): Promise<Draft[]> {
  const { observation, pulsars } = setting;
  const logTrials = hits.reduce((most, hit) => Math.max(most, hit.logTrials), 0);
  const needed = strongSnr(logTrials);
  const all = groupPulses(hits, sweepS(observation, 1));
  const pulses = all.map(({ best }) => best);
  const trains = pulsars.map((pulsar) => new PulseTrain(pulsar, pulses, observation));
  const groups = withoutPulsarPulses(
    all.filter(({ best }) =>
      best.sigma >= needed - (best.part ? PART_MARGIN_SIGMA : WEAK_MARGIN_SIGMA)
    ),
    trains,
  );
  const drafts = hasBand(observation)
    ? await vetInRawData(groups, trains, logTrials, setting)
    : await vetInSeries(groups, needed, observation);
  if (drafts.length <= MAX_LISTED) return drafts;
  setting.warn(
    `Of ${drafts.length} groups of single-pulse events, the strong and the brightest ${MAX_LISTED} are kept.`,
  );
  return drafts.filter((draft, at) => at < MAX_LISTED || verdictOf(draft.findings) === "strong");
}
