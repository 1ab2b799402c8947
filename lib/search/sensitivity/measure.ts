import type { Injection, SensitivityPoint, Threshold } from "../../formats/sensitivity.ts";
import type { Run } from "../../runs/run.ts";
import type { Pulsar } from "../../signal/simulation/injection.ts";
import { Random } from "../../signal/statistics/random.ts";
import { CopySearcher, type OriginalSearch } from "./copy_search.ts";
import { CopyContents, sharersPerCopy, type Target, whyOutOfReach } from "./injections.ts";
import { RecoveryModel } from "./recovery_model.ts";
import type { Recording } from "../../formats/recording.ts";

// Trials aim in turn at these shares recovered, which brackets both thresholds.
const AIMS = [0.5, 0.9, 0.25, 0.8, 0.95];
const POLARISATIONS = 2;

export interface Measurement {
  targets: Target[];
  trials: number;
  dutyCycle: number;
  /** Tried in turn. If absent, each trial's S/N follows from the earlier outcomes. */
  snrs?: number[];
  sefdJy?: number;
  seed: number;
  occupiedHz: number[];
}

/** The trials of one period and DM. */
class Series {
  readonly model = new RecoveryModel();
  drawn = 0;
  levelPerSnrSum = 0;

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

function pointOf(series: Series, noiseMjy: number | undefined): SensitivityPoint {
  const { target, model, model: { injected, recovered }, levelPerSnrSum } = series;
  const [snr_50, snr_90] = [model.threshold(0.5), model.threshold(0.9)];
  const flux = (snr: Threshold): Threshold | null =>
    noiseMjy === undefined ? null : scaled(snr, noiseMjy * levelPerSnrSum / injected);
  const counts = { period_s: target.periodS, dm: target.dm, injected, recovered };
  return { ...counts, snr_50, snr_90, flux_50_mjy: flux(snr_50), flux_90_mjy: flux(snr_90) };
}

/** The slowest come first: they have the fewest frequencies to choose from. */
function fillCopy(
  contents: CopyContents,
  all: Series[],
  observation: Recording,
  { snrs, dutyCycle }: Measurement,
): { series: Series; pulsar: Pulsar }[] {
  const placed: { series: Series; pulsar: Pulsar }[] = [];
  for (const series of all.toSorted((a, b) => b.target.periodS - a.target.periodS)) {
    const { target, target: { periodS } } = series;
    let room = sharersPerCopy(periodS, observation) -
      placed.filter((other) => other.series.target.periodS === periodS).length;
    for (; room > 0 && series.drawn < series.wanted; room--, series.drawn++) {
      const pulsar = contents.add(target, series.nextSnr(snrs), dutyCycle);
      if (!pulsar) break;
      placed.push({ series, pulsar });
    }
  }
  return placed;
}

function warnUnmeasured(run: Run, { periodS, dm }: Target, why: string): void {
  run.warn(`${periodS} s at DM ${dm} was not measured: ${why}.`);
}

export async function measureSensitivity(
  run: Run,
  original: OriginalSearch,
  measurement: Measurement,
): Promise<{ points: SensitivityPoint[]; injections: Injection[] }> {
  const { observation, plan } = original;
  const { targets, trials, sefdJy, seed, occupiedHz } = measurement;
  const all = targets.map((target) => {
    const why = whyOutOfReach(target, observation, plan);
    if (why) warnUnmeasured(run, target, why);
    return new Series(target, why ? 0 : trials);
  });
  const total = all.reduce((sum, { wanted }) => sum + wanted, 0);
  const searcher = new CopySearcher(run, original);
  const random = new Random(seed, 3);
  const injections: Injection[] = [];
  while (injections.length < total) {
    run.reportProgress("injecting pulsars", injections.length, total);
    const contents = new CopyContents(observation, plan, random, occupiedHz);
    const placed = fillCopy(contents, all, observation, measurement);
    if (placed.length === 0) break;
    const outcomes = await searcher.search(contents.pulsars);
    for (const [at, { series, pulsar: { periodS, dm, snr } }] of placed.entries()) {
      const { found, meanLevel } = outcomes[at];
      series.model.add(snr, found?.verdict === "strong");
      series.levelPerSnrSum += meanLevel / snr;
      injections.push({
        point: all.indexOf(series),
        period_s: periodS,
        dm,
        snr,
        verdict: found?.verdict ?? null,
        found_snr: found?.snr_or_sigma ?? null,
        found_period_s: found?.period_sec ?? null,
        reasons: found?.reasons ?? [],
      });
    }
  }
  for (const { target } of all.filter(({ drawn, wanted }) => drawn < wanted)) {
    warnUnmeasured(run, target, "the search's own candidates occupy those frequencies");
  }
  const noiseMjy = sefdJy === undefined ? undefined : sampleNoiseMjy(observation, sefdJy);
  return { points: all.map((series) => pointOf(series, noiseMjy)), injections };
}
