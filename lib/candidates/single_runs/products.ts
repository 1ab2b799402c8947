import { readAccel } from "../../formats/presto/accel.ts";
import { readBestprof } from "../../formats/folds/bestprof.ts";
import { plainName } from "../../formats/gzip.ts";
import { readInf } from "../../formats/presto/inf.ts";
import { RANK, readGroups } from "../../formats/pulses/pulse_groups.ts";
import { readSinglepulse } from "../../formats/pulses/singlepulse.ts";
import { endsWithSyntheticMark } from "../../formats/synthetic.ts";
import { badFile, parseNumber, readText } from "../../formats/text.ts";
import { frameName } from "../../observation/observation.ts";
import type { Listed } from "../listed.ts";
import { fileNamed, type RunFile, type RunFolder } from "../../runs/run_folders.ts";

type Needed = "candidate_type" | "source_stage" | "snr_or_sigma" | "native_rank";
type Measured = Pick<Listed, Needed> & Partial<Listed>;
type Reader = (file: RunFile, folder: RunFolder) => Promise<Measured[]>;

const singlePulses: Reader = async ({ name, path }, folder) => {
  const infFile = fileNamed(folder, plainName(name).replace(/\.singlepulse$/, ".inf"));
  const inf = infFile && await readInf(infFile.path).catch(() => null);
  const { events } = await readSinglepulse(path);
  const ranks = new Map(events.toSorted((a, b) => b.sigma - a.sigma).map((e, at) => [e, at + 1]));
  return events.map((event) => {
    const sampleTimeS = inf?.sampleTimeS ?? (event.sample > 0 ? event.timeS / event.sample : null);
    return {
      candidate_type: "single_pulse",
      source_stage: "single_pulse_search",
      native_rank: ranks.get(event)!,
      dm: event.dm,
      snr_or_sigma: event.sigma,
      time_sec: event.timeS,
      sample: event.sample,
      width_bins: event.widthSamples,
      raw_metadata: inf ? { frame: frameName(inf.isBarycentred) } : {},
      width_sec: sampleTimeS && Number((event.widthSamples * sampleTimeS).toPrecision(5)),
    };
  });
};

const accelerations: Reader = async ({ name, path }, folder) => {
  const { inf, candidates } = await readAccel(path, fileNamed(folder, `${name}.cand`)?.path);
  return candidates.map((found) => ({
    candidate_type: "acceleration",
    source_stage: "accelsearch",
    native_rank: found.number,
    dm: inf.radio?.dm ?? null,
    snr_or_sigma: found.sigma,
    period_sec: 1 / found.frequencyHz,
    frequency_hz: found.frequencyHz,
    z: found.z,
    acceleration_m_s2: found.accelerationMS2,
    raw_metadata: {
      num_harmonics: found.numHarmonics,
      summed_power: found.summedPower,
      frame: frameName(inf.isBarycentred),
    },
    spanS: inf.numSamples * inf.sampleTimeS,
  }));
};

const folds: Reader = async ({ name, path }, folder) => {
  const best = await readBestprof(path);
  return [{
    candidate_type: "folded",
    source_stage: "prepfold",
    native_rank: 1,
    // A .bestprof has no DM for a time series, and without a search the nearest of a grid.
    dm: parseNumber(String(folder.manifest?.result?.dm)) ?? best.dm ??
      parseNumber(folder.manifest?.inputs.dm),
    snr_or_sigma: best.sigma,
    period_sec: best.spin.periodS,
    frequency_hz: 1 / best.spin.periodS,
    synthetic: await endsWithSyntheticMark(path),
    raw_metadata: {
      reduced_chi2: best.reducedChi2,
      period_derivative: best.spin.periodDerivative,
      frame: best.barycentric ? "barycentric" : "topocentric",
    },
    evidence: fileNamed(folder, name.replace(/\.bestprof$/, "")),
    spanS: best.samplesFolded * best.sampleTimeS,
  }];
};

const pulseGroups: Reader = async ({ path }) =>
  (await readGroups(path)).flatMap(({ rank, events }, at): Measured[] => {
    if (rank === RANK.noise) return [];
    const [peak] = events;
    return [{
      candidate_type: "rrat_group",
      source_stage: "rrattrap",
      native_rank: at + 1,
      dm: peak.dm,
      snr_or_sigma: peak.sigma,
      time_sec: peak.timeS,
      sample: peak.sample,
      width_bins: peak.widthSamples,
      raw_metadata: { group_rank: rank, num_events: events.length },
      ...rank === RANK.interference &&
        { verdict: "interference", reasons: ["its group of events is ranked as interference"] },
    }];
  });

/** Ours has 5 columns, with the sigma third; ACCEL_sift.py's has 11, with the sigma fourth. */
const siftedCandidates: Reader = async ({ path }) => {
  const lines = (await readText(path)).split("\n")
    .filter((line) => line.trim() !== "" && !/^\s*(#|DM=)/.test(line));
  return lines.map((line, at) => {
    const [id, ...rest] = line.trim().split(line.includes("\t") ? "\t" : /\s+/);
    const cells = rest.map(parseNumber);
    const [dm, sigma, periodMs] = (cells.length > 4 ? [0, 2, 6] : [0, 1, 2]).map((i) => cells[i]);
    if (typeof sigma !== "number" || !periodMs || !/:\d+$/.test(id)) {
      throw badFile(path, `is no list of sifted candidates: see its row ${at + 1}`);
    }
    return {
      candidate_type: "periodic",
      source_stage: "sifting",
      source_candidate_id: id,
      native_rank: at + 1,
      dm,
      snr_or_sigma: sigma,
      period_sec: periodMs / 1000,
      frequency_hz: 1000 / periodMs,
      raw_metadata: { num_hits: parseNumber(rest.at(-1)?.replace(/[()]/g, "")) },
    };
  });
};

const READERS: [RegExp, Reader][] = [
  [/\.singlepulse$/, singlePulses],
  [/_ACCEL_\d+(_JERK_\d+)?$/, accelerations],
  [/\.bestprof$/, folds],
  [/groups.*\.txt$|\.groups$/, pulseGroups],
  [/^(sifted_candidates|cands)\.txt$/, siftedCandidates],
];

/** The reader of a product that holds candidates; undefined for any other file. */
export function candidateReader({ name }: RunFile): Reader | undefined {
  return READERS.find(([pattern]) => pattern.test(plainName(name)))?.[1];
}
