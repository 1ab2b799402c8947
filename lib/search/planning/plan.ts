import { invalidArgument } from "../../errors.ts";
import { brief, type Gaps } from "../../candidates/candidate.ts";
import type { Limits } from "../../sandbox/batch.ts";
import {
  ALLOWED_LOSSES,
  type DmPass,
  type DmRange,
  planDmPasses,
  splitPass,
  worstLoss,
} from "./dm_plan.ts";
import type { DmBatch, SearchPlan } from "./search_plan.ts";
import type { Recording } from "../../formats/recording.ts";
import { durationS, type Frame, hasBand, type Observation } from "../../observation/observation.ts";
import { sweepS } from "../../signal/dedispersion/dispersion.ts";
import { asCleaned } from "../cleaning/costs.ts";
import type { SearchEngines } from "../engines/index.ts";
import { METHOD_NAMES, METHODS } from "../methods/index.ts";
import type { SearchWishes } from "../methods/method.ts";
import { type MethodSettings } from "../methods/index.ts";

const DEFAULT_DM_HIGH = 1000;
// Beyond this share of the file, too little of a pulse's sweep was recorded.
const MAX_SWEEP_SHARE = 0.5;
const LEAST_SAMPLES = 64;

function planDmRange(wishes: SearchWishes, observation: Observation, gaps: Gaps): DmRange {
  if (observation.dedispersedDm !== null) {
    gaps.push({
      what: `DMs other than ${observation.dedispersedDm}`,
      why: "the input is a time series",
    });
    return { low: observation.dedispersedDm, high: observation.dedispersedDm };
  }
  const low = wishes.dmLow ?? 0;
  const wanted = wishes.dmHigh ?? Math.max(DEFAULT_DM_HIGH, 2 * low);
  const fitting = brief(MAX_SWEEP_SHARE * durationS(observation) / sweepS(observation, 1));
  if (wanted < low) throw invalidArgument(`dm_high ${wanted} is below dm_low ${low}`, "Swap them.");
  if (low > fitting) {
    const problem = `at DM ${low} a pulse takes more than half of the file's ${
      brief(durationS(observation))
    } s to cross the band`;
    throw invalidArgument(problem, `Stay below DM ${fitting}.`);
  }
  if (wanted > fitting) {
    gaps.push({ what: `DMs above ${fitting}`, why: "their sweep is longer than half of the file" });
  }
  return { low, high: Math.min(wanted, fitting), step: wishes.dmStep };
}

/** A step that the caller gave may leave narrow pulses smeared between two trials. */
function noteCoarseStep({ low, high, step }: DmRange, observation: Observation, gaps: Gaps): void {
  if (!step || !hasBand(observation) || high <= low) return;
  const [planned] = planDmPasses(observation, { low, high: low }, [1]);
  if (step <= 2 * planned.dmStep) return;
  const smearS = Math.min(step / 2, high - low) * sweepS(observation, 1);
  gaps.push({
    what: `pulses narrower than ${brief(smearS)} s between two trial DMs`,
    why: `dm_step is ${step}, where ${planned.dmStep} would be planned`,
  });
}

/** What the common trials cost a narrow pulse that falls between two of them. */
function noteLosses(batches: DmBatch[], observation: Observation, gaps: Gaps): void {
  const passes = batches.filter(({ methods, numDms }) =>
    numDms > 1 && !METHODS[methods[0]].dmPasses
  );
  if (passes.length === 0) return;
  const losses = [...ALLOWED_LOSSES.map(({ widthS }) => widthS), 0].map((widthS) => {
    const percent = Math.round(
      100 * Math.max(...passes.map((pass) => worstLoss(observation, pass, widthS))),
    );
    return `${percent}% ${widthS ? `at ${1000 * widthS} ms` : "if unresolved"}`;
  });
  gaps.push({
    what: `part of a narrow pulse's S/N: up to ${losses.join(", ")}`,
    why: "it is smeared between two trial DMs, and by downsampling",
  });
}

function planMask(
  { hasMask, cleaning }: SearchWishes,
  observation: Observation,
): SearchPlan["mask"] {
  return hasMask ? "given" : hasBand(observation) && cleaning !== "off" ? "find" : "none";
}

/** Methods without trial DMs of their own share the common ones, as far as one engine runs them. */
function planBatches(
  observation: Recording,
  range: DmRange,
  outline: Omit<SearchPlan, "batches">,
  { engines, limits }: { engines: SearchEngines; limits: Limits },
): DmBatch[] {
  const used = METHOD_NAMES.filter((name) => outline.methods[name]);
  const groups = Map.groupBy(used, (name) => METHODS[name].dmPasses ? name : engines.of(name));
  const single = (dmLow: number): DmPass => ({ dmLow, dmStep: 1, numDms: 1, downsample: 1 });
  return [...groups.values()].flatMap((methods) => {
    const [first, engine] = [methods[0], engines.of(methods[0])];
    const { dmPasses, numParts } = METHODS[first];
    const passesOver = (dms: DmRange): DmPass[] | undefined =>
      dmPasses?.(outline.methods[first], observation, dms);
    const passes = !hasBand(observation) ? [single(range.low)] : [
      ...range.low > 0 ? passesOver({ low: 0, high: 0 }) ?? [single(0)] : [],
      ...passesOver(range) ?? planDmPasses(observation, range, engine.downsamplings(observation)),
    ];
    const work = { methods, ...numParts && { numParts } };
    return passes.flatMap((pass) =>
      splitPass(pass, engine.dmsPerBatch(observation, outline, { ...pass, ...work }, limits))
    ).map((pass) => ({ ...pass, ...work }));
  }).map((batch, at) => ({ name: `dms-${String(at + 1).padStart(4, "0")}`, ...batch }));
}

/** Pure: the same file, wishes and limits give the same plan. */
export function planSearch(
  observation: Recording,
  wishes: SearchWishes,
  { engines, frame, limits }: { engines: SearchEngines; frame: Frame; limits: Limits },
): SearchPlan {
  if (observation.numSamples < LEAST_SAMPLES) {
    throw invalidArgument(
      `the file has only ${observation.numSamples} samples`,
      `A search needs ${LEAST_SAMPLES} or more.`,
    );
  }
  const gaps: Gaps = [];
  const range = planDmRange(wishes, observation, gaps);
  noteCoarseStep(range, observation, gaps);
  const context = { wishes, observation, gaps };
  const outline = {
    ...{ engine: engines.name, frame, gaps },
    cleaning: wishes.cleaning ?? "auto",
    mask: planMask(wishes, observation),
    methods: Object.fromEntries(
      METHOD_NAMES.filter((name) => !wishes.target || name === "follow_up")
        .map((name) => [name, METHODS[name].plan(context) ?? undefined]),
    ) as MethodSettings,
    dmRange: { low: range.low, high: range.high },
    maxFolds: wishes.maxFolds ?? 20,
    keepIntermediates: wishes.keepIntermediates ?? false,
  };
  const batches = planBatches(asCleaned(observation), range, outline, { engines, limits });
  noteLosses(batches, observation, gaps);
  const coarse = batches.find((batch) => batch.downsample > 1 && batch.methods.includes("fourier"));
  if (coarse) {
    const why = "smearing within a channel hides them, so the data are downsampled";
    gaps.push({ what: `the shortest periods above DM ${coarse.dmLow}`, why });
  }
  return { ...outline, batches };
}
