import type {
  BurstInjection,
  BurstPoint,
  Injection,
  SensitivityPoint,
  Threshold,
} from "../../formats/sensitivity.ts";
import type { Run } from "../../runs/run.ts";
import type { Signal } from "../../signal/simulation/injection.ts";
import { Random } from "../../signal/statistics/random.ts";
import { CopySearcher, type OriginalSearch, type Outcome } from "./copy_search.ts";
import { CopyContents, type Occupied, sharersPerCopy } from "./injections.ts";
import { describeTarget, isPulsar, type Target, whyOutOfReach } from "./targets.ts";
import { RecoveryModel } from "./recovery_model.ts";
import type { Recording } from "../../formats/recording.ts";

// Trials aim in turn at these shares recovered, which brackets both thresholds.
const AIMS = [0.5, 0.9, 0.25, 0.8, 0.95];
const POLARISATIONS = 2;

export interface Measurement {
  targets: Target[];
  trials: number;
  /** Tried in turn. If absent, each trial's S/N follows from the earlier outcomes. */
  snrs?: number[];
  sefdJy?: number;
  seed: number;
  occupied: Occupied;
}

export interface Measured {
  points: SensitivityPoint[];
  bursts: BurstPoint[];
  injections: Injection[];
  burstInjections: BurstInjection[];
}

/** The trials of one target. */
class Series {
  readonly model = new RecoveryModel();
  drawn = 0;
  sizePerSnrSum = 0;

  constructor(readonly target: Target, readonly wanted: number) {}

  nextSnr(snrs: number[] | undefined): number {
    return snrs?.[this.drawn % snrs.length] ?? this.model.nextSnr(AIMS[this.drawn % AIMS.length]);
  }
}

/** By the radiometer equation: the noise of one sample in one channel. */
function sampleNoiseMjy({ channelWidthMhz, sampleTimeS }: Recording, sefdJy: number): number {
  return 1000 * sefdJy / Math.sqrt(POLARISATIONS * channelWidthMhz * 1e6 * sampleTimeS);
}

function scaled({ value, low, high }: Threshold, factor: number): Threshold {
  const scale = (snr: number | null): number | null => snr && Number((snr * factor).toPrecision(3));
  return { value: scale(value), low: scale(low), high: scale(high) };
}

function addPoint(measured: Measured, series: Series, noiseMjy: number | undefined): void {
  const { target, model, model: { injected, recovered }, sizePerSnrSum } = series;
  const [snr_50, snr_90] = [model.threshold(0.5), model.threshold(0.9)];
  const [size50, size90] = [snr_50, snr_90].map((snr) =>
    noiseMjy === undefined ? null : scaled(snr, noiseMjy * sizePerSnrSum / injected)
  );
  const shared = { dm: target.dm, injected, recovered, snr_50, snr_90 };
  if (isPulsar(target)) {
    const fluxes = { flux_50_mjy: size50, flux_90_mjy: size90 };
    measured.points.push({ period_s: target.periodS, ...shared, ...fluxes });
  } else {
    const fluences = { fluence_50_jy_ms: size50, fluence_90_jy_ms: size90 };
    measured.bursts.push({ width_s: target.widthS, ...shared, ...fluences });
  }
}

function addInjection(measured: Measured, point: number, signal: Signal, { found }: Outcome): void {
  const shared = {
    ...{ point, dm: signal.dm, snr: signal.snr },
    verdict: found?.verdict ?? null,
    found_snr: found?.snr_or_sigma ?? null,
    reasons: found?.reasons ?? [],
  };
  if ("periodS" in signal) {
    const found_period_s = found?.period_sec ?? null;
    measured.injections.push({ ...shared, period_s: signal.periodS, found_period_s });
  } else measured.burstInjections.push({ ...shared, time_s: signal.timeS });
}

const periodOf = ({ target }: Series): number => isPulsar(target) ? target.periodS : 0;

/** The slowest pulsars come first: they have the fewest frequencies to choose from. */
function fillCopy(
  contents: CopyContents,
  all: Series[],
  observation: Recording,
  snrs: number[] | undefined,
): { series: Series; signal: Signal }[] {
  const placed: { series: Series; signal: Signal }[] = [];
  for (const series of all.toSorted((a, b) => periodOf(b) - periodOf(a))) {
    const { target } = series;
    const rivals = placed.filter((other) => periodOf(other.series) === periodOf(series));
    let room = sharersPerCopy(target, observation) - (isPulsar(target) ? rivals.length : 0);
    for (; room > 0 && series.drawn < series.wanted; room--, series.drawn++) {
      const signal = contents.add(target, series.nextSnr(snrs));
      if (!signal) break;
      placed.push({ series, signal });
    }
  }
  return placed;
}

function warnUnmeasured(run: Run, target: Target, why: string): void {
  run.warn(`${describeTarget(target)} was not measured: ${why}.`);
}

export async function measureSensitivity(
  run: Run,
  original: OriginalSearch,
  { targets, trials, snrs, sefdJy, seed, occupied }: Measurement,
): Promise<Measured> {
  const { observation, plan } = original;
  const all = targets.map((target) => {
    const why = whyOutOfReach(target, observation, plan);
    if (why) warnUnmeasured(run, target, why);
    return new Series(target, why ? 0 : trials);
  });
  const count = (key: "drawn" | "wanted"): number => all.reduce((sum, one) => sum + one[key], 0);
  const searcher = new CopySearcher(run, original);
  const random = new Random(seed, 3);
  const measured: Measured = { points: [], bursts: [], injections: [], burstInjections: [] };
  // Bursts have copies of their own, where they cannot pass for the pulses of a pulsar.
  for (const [kind, ofKind] of Map.groupBy(all, (one) => periodOf(one) ? "pulsars" : "bursts")) {
    while (true) {
      run.reportProgress(`injecting ${kind}`, count("drawn"), count("wanted"));
      const contents = new CopyContents(observation, plan, random, occupied);
      const placed = fillCopy(contents, ofKind, observation, snrs);
      if (placed.length === 0) break;
      const outcomes = await searcher.search(placed.map(({ signal }) => signal));
      for (const [at, { series, signal }] of placed.entries()) {
        series.model.add(signal.snr, outcomes[at].found?.verdict === "strong");
        series.sizePerSnrSum += outcomes[at].size / signal.snr;
        addInjection(measured, ofKind.indexOf(series), signal, outcomes[at]);
      }
    }
  }
  for (const { target } of all.filter(({ drawn, wanted }) => drawn < wanted)) {
    warnUnmeasured(run, target, "the search's own candidates leave no room for it");
  }
  const noiseMjy = sefdJy === undefined ? undefined : sampleNoiseMjy(observation, sefdJy);
  for (const series of all) addPoint(measured, series, noiseMjy);
  return measured;
}
