import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import type { Pulse, PulseHit } from "../detection.ts";
import { strongSnr } from "../thresholds.ts";
import { doubts, type Draft, type Finding, judgeSnr, verdictOf } from "../verdicts.ts";
import { type RawData, windowS } from "./cutout.ts";
import { judgeUnswept } from "./judge_burst.ts";
import { measureBurst } from "./measure_burst.ts";
import { IN_PHASE, type PulseTrain } from "./pulsar_pulses.ts";
import { explain, predictedSigma, type PulseGroup, TAIL_MARGIN, Timeline } from "./pulse_groups.ts";

/** This many pulses are always measured, and more while they take few values to read. */
const [LEAST_MEASURED, MOST_MEASURED, MOST_VALUES] = [200, 2000, 2 ** 30];
/** A known pulse is blanked for a measurement, but this much of it may lie in a scattered tail. */
const UNBLANKED_SHARE = 0.3;
/** Once this many measurements have found only the tails of known pulses, tails get more margin. */
const [MANY_ECHOES, ECHO_MARGIN] = [50, 2];

/** A pulse that may explain fainter ones, and the candidate under which those are then listed. */
type Known = Pulse & { owner: Draft };

export function draftOf({ best, members }: PulseGroup<PulseHit>, findings: Finding[]): Draft {
  const own = members.filter(({ method }) => method === best.method);
  const sigmaByDm = new Map(own.toReversed().map((hit) => [hit.dm, hit.sigma]));
  return {
    candidate_type: "single_pulse",
    method: best.method,
    dm: best.dm,
    snr_or_sigma: best.sigma,
    time_sec: best.timeS,
    width_sec: best.widthS,
    dm_curve: [...sigmaByDm].sort(([a], [b]) => a - b),
    findings,
  };
}

/** Takes groups from the brightest down, and measures each that those before it do not explain. */
export class BurstVetter {
  /** Of the groups that are bright enough to be strong. */
  unvettedCount = 0;
  readonly #known: Timeline<Known>;
  readonly #sweepPerDmS: number;
  readonly #neededSnr: number;
  #count = 0;
  #echoCount = 0;
  #valuesRead = 0;

  /** `pulses` are the best hits of all groups. */
  constructor(
    private readonly raw: RawData,
    pulses: Pulse[],
    private readonly trains: PulseTrain[],
    private readonly logTrials: number,
  ) {
    [this.#sweepPerDmS, this.#neededSnr] = [sweepS(raw.observation, 1), strongSnr(logTrials)];
    const all = [...pulses, ...trains.flatMap((train) => train.pulses)];
    this.#known = new Timeline(all, this.#sweepPerDmS);
    for (const { pulsar, pulses } of trains) {
      this.#learn(pulses.filter(({ sigma }) => sigma >= this.#neededSnr), pulsar);
    }
  }

  #learn(pulses: Pulse[], owner: Draft): void {
    for (const pulse of pulses) this.#known.add(pulse.timeS, { ...pulse, owner });
  }

  #knownNear({ timeS }: Pulse): Known[] {
    const { reachS } = this.#known, seen = this.#known.near(timeS);
    const predicted = this.trains.flatMap((train) =>
      train.between(timeS - reachS, timeS + reachS).map((one) => ({ ...one, owner: train.pulsar }))
    );
    // A search may see a pulse in part of the band only, or count a bright pulsar as noise.
    const outshines = (one: Known, other: Known): boolean =>
      one.owner === other.owner && !one.part && one.sigma > other.sigma &&
      Math.abs(one.timeS - other.timeS) < one.widthS;
    return [
      ...seen.filter((pulse) => !predicted.some((one) => outshines(one, pulse))),
      ...predicted.filter((pulse) => !seen.some((one) => outshines(one, pulse))),
    ];
  }

  #canAfford(hit: Pulse): boolean {
    const { observation } = this.raw;
    const lengthS = windowS(hit, observation) + sweepS(observation, hit.dm);
    this.#valuesRead += lengthS / observation.sampleTimeS * observation.numChannels;
    return ++this.#count <= (this.#valuesRead < MOST_VALUES ? MOST_MEASURED : LEAST_MEASURED);
  }

  /** Lists a group under the known pulse that gives the most to it, and returns that one's owner. */
  #merge(group: PulseGroup<PulseHit>, seenAs: Pulse, known: Known[]): Draft {
    const share = (one: Known): number => predictedSigma(one, seenAs, this.#sweepPerDmS);
    const { owner, timeS } = known.reduce((most, one) => share(one) > share(most) ? one : most);
    const finding = doubts(
      `the pulse at ${timeS.toFixed(3)} s, seen at another DM or in its wings`,
    );
    (owner.absorbed ??= []).push(draftOf(group, [finding]));
    return owner;
  }

  #unmeasured(group: PulseGroup<PulseHit>, finding: Finding): Draft {
    const draft = draftOf(group, [judgeSnr("S/N", group.best.sigma, this.#neededSnr), finding]);
    this.#learn([group.best], draft);
    return draft;
  }

  /** Null if it was merged into a brighter candidate. */
  async vet(group: PulseGroup<PulseHit>): Promise<Draft | null> {
    const { best } = group, known = this.#knownNear(best), sweepPerDmS = this.#sweepPerDmS;
    const margin = this.#echoCount > MANY_ECHOES ? ECHO_MARGIN : TAIL_MARGIN;
    if (explain(known, best, sweepPerDmS, margin)) {
      this.#merge(group, best, known);
      return null;
    }
    const isOverlaid = known.some((one) => predictedSigma(one, best, sweepPerDmS) > 1);
    const unswept = best.part || isOverlaid ? null : judgeUnswept(best, sweepPerDmS);
    if (unswept) return this.#unmeasured(group, unswept);
    if (!this.#canAfford(best)) {
      if (best.sigma >= this.#neededSnr) this.unvettedCount++;
      return this.#unmeasured(group, doubts("not vetted: too many brighter pulses were"));
    }
    const measured = await measureBurst(best, this.raw, known, this.logTrials);
    const { pulse, findings, patches } = measured, isFaint = pulse.sigma < this.#neededSnr;
    const isTheirWing = explain(known, pulse, sweepPerDmS, UNBLANKED_SHARE);
    const wasTheirs = isFaint && isOverlaid;
    if (isTheirWing || wasTheirs) {
      this.#echoCount++;
      const owner = this.#merge(group, wasTheirs ? best : pulse, known);
      this.#learn(isFaint ? patches : [...patches, pulse], owner);
      return null;
    }
    const draft = {
      ...draftOf(group, findings),
      ...{ dm: pulse.dm, dm_error: measured.dmError, band_mhz: measured.bandMhz },
      ...{ snr_or_sigma: pulse.sigma, time_sec: pulse.timeS, width_sec: pulse.widthS },
    };
    const pulsar = this.trains.find((train) => train.holds(pulse))?.pulsar;
    if (pulsar) (pulsar.absorbed ??= []).push({ ...draft, findings: [IN_PHASE] });
    // A burst's spectrum has wings too.
    const whole = verdictOf(findings) === "strong" && pulse.part
      ? [{ ...pulse, part: undefined }]
      : [];
    this.#learn([...patches, ...isFaint ? [] : [pulse], ...whole], pulsar ?? draft);
    return pulsar ? null : draft;
  }
}
