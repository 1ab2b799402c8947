import { type Band, dispersionDelayS, sweepS } from "../../signal/dedispersion/dispersion.ts";
import type { PulseGroup } from "./pulse_groups.ts";
import {
  doubts,
  type Draft,
  type Finding,
  judgeSnr,
  judgeUnswept,
  verdictOf,
} from "../verdicts.ts";
import { type RawData, vetBurst, type VettedBurst } from "./vet_burst.ts";
import type { Pulse } from "../detection.ts";

const MAX_VETTED = 200;
/** A pulse that is wider than a burst by more than this is only a baseline to it. */
const BLANKED_WIDTH_RATIO = 4;
/** As far as vetting looks for a pulse's peak. */
const NEIGHBOUR_WIDTHS = 8;

export function draftOf({ best, members }: PulseGroup, findings: Finding[]): Draft {
  const sigmaByDm = new Map(members.toReversed().map((hit) => [hit.dm, hit.sigma]));
  return {
    candidate_type: "single_pulse",
    dm: best.dm,
    method: "single_pulse",
    snr_or_sigma: best.sigma,
    time_sec: best.timeS,
    width_sec: best.widthS,
    dm_curve: [...sigmaByDm].sort(([a], [b]) => a - b),
    findings,
  };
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

function vettedDraft(draft: Draft, { dm, dmError, timeS, widthS, findings }: VettedBurst): Draft {
  const measured = { dm, dm_error: dmError, time_sec: timeS, width_sec: widthS };
  return { ...draft, ...measured, findings: [...draft.findings, ...findings] };
}

/** Measures groups again in the raw data, and keeps one candidate for each pulse. */
export class BurstVetter {
  readonly #vetted: VettedBurst[] = [];
  #count = 0;
  /** Of the groups that are bright enough to be strong. */
  unvettedCount = 0;

  /** `pulses` are the best hits of all groups. */
  constructor(
    private readonly raw: RawData,
    private readonly pulses: Pulse[],
    private readonly neededSnr: number,
  ) {}

  #isKnown(burst: VettedBurst): boolean {
    return this.#vetted.some((brighter) => isSamePulse(brighter, burst, this.raw.observation));
  }

  #brighterNeighbours(hit: Pulse): Pulse[] {
    const endS = ({ timeS, dm }: Pulse): number => timeS + sweepS(this.raw.observation, dm);
    const reachS = NEIGHBOUR_WIDTHS * hit.widthS;
    return this.pulses.filter((other) =>
      other.sigma > hit.sigma && other.widthS <= BLANKED_WIDTH_RATIO * hit.widthS &&
      other.timeS < endS(hit) + reachS && hit.timeS < endS(other) + reachS
    );
  }

  /** Null if it is a pulse that was vetted before. */
  async vet(group: PulseGroup): Promise<Draft | null> {
    const { best } = group;
    const sweepPerDmS = sweepS(this.raw.observation, 1);
    const isBright = best.sigma >= this.neededSnr;
    const draft = draftOf(group, [judgeSnr("S/N", best.sigma, this.neededSnr)]);
    if (best.dm * sweepPerDmS < best.widthS / 4) {
      draft.findings.push(judgeUnswept(best, sweepPerDmS));
      return draft;
    }
    if (this.#count++ >= MAX_VETTED) {
      if (isBright) this.unvettedCount++;
      draft.findings.push(doubts(`not vetted: only the brightest ${MAX_VETTED} pulses are`));
      return draft;
    }
    const burst = await vetBurst(best, this.raw, this.neededSnr);
    const isKnown = this.#isKnown(burst);
    const hasFailed = isKnown || verdictOf(burst.findings) !== "strong";
    // A brighter pulse nearby draws the measurement to itself, and outshines this one at DM 0.
    const mayBeOutshone = isBright && hasFailed && this.#brighterNeighbours(best).length > 0;
    const alone = mayBeOutshone ? await this.vetAlone(group) : null;
    if (alone || isKnown) return alone;
    this.#vetted.push(burst);
    return vettedDraft(draft, burst);
  }

  /** Null unless it is a strong burst of its own with its brighter neighbours left out. */
  async vetAlone(group: PulseGroup): Promise<Draft | null> {
    const blanked = this.#brighterNeighbours(group.best);
    const burst = await vetBurst(group.best, { ...this.raw, blanked }, this.neededSnr);
    const snr = judgeSnr("beside a brighter pulse, S/N", burst.sigma, this.neededSnr);
    const draft = vettedDraft({ ...draftOf(group, [snr]), snr_or_sigma: burst.sigma }, burst);
    if (verdictOf(draft.findings) !== "strong" || this.#isKnown(burst)) return null;
    this.#vetted.push(burst);
    return draft;
  }
}
