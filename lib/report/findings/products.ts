import { readAccel } from "../../formats/accel.ts";
import { readBestprof } from "../../formats/bestprof.ts";
import { readInf } from "../../formats/inf.ts";
import { parseSinglepulse } from "../../formats/singlepulse.ts";
import { badFile, decodeText, parseNumber, readText } from "../../formats/text.ts";
import type { Measured } from "./candidate.ts";
import { fileNamed, type Source, type SourceFile } from "./sources.ts";

const MAX_EVENT_FILE_BYTES = 128 * 2 ** 20;
/** rrattrap's ranks for noise and for interference. */
const GROUP_RANKS = { noise: 1, interference: 2 };

type Reader = (file: SourceFile, source: Source) => Promise<Measured[]>;

async function readGzipped(path: string): Promise<string> {
  using file = await Deno.open(path);
  const parts: string[] = [];
  let sizeBytes = 0;
  for await (const bytes of file.readable.pipeThrough(new DecompressionStream("gzip"))) {
    sizeBytes += bytes.length;
    if (sizeBytes > MAX_EVENT_FILE_BYTES) throw badFile(path, "is too large when unpacked");
    parts.push(decodeText(bytes));
  }
  return parts.join("");
}

const singlePulses: Reader = async ({ name, path }, source) => {
  const text =
    await (name.endsWith(".gz") ? readGzipped(path) : readText(path, MAX_EVENT_FILE_BYTES));
  const infFile = fileNamed(source, name.replace(/\.singlepulse(\.gz)?$/, ".inf"));
  const inf = infFile && await readInf(infFile.path).catch(() => null);
  const events = parseSinglepulse(path, text).events;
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
      raw_metadata: inf ? { frame: inf.isBarycentred ? "barycentric" : "topocentric" } : {},
      width_sec: sampleTimeS && Number((event.widthSamples * sampleTimeS).toPrecision(5)),
    };
  });
};

const accelerations: Reader = async ({ name, path }, source) => {
  const { inf, candidates } = await readAccel(path, fileNamed(source, `${name}.cand`)?.path);
  return candidates.map((found) => ({
    candidate_type: "acceleration",
    source_stage: "accelsearch",
    native_rank: found.number,
    dm: inf.radio?.dm ?? null,
    snr_or_sigma: found.sigma,
    period_sec: 1 / found.frequencyHz,
    frequency_hz: found.frequencyHz,
    acceleration_or_z: found.z,
    acceleration_m_s2: found.accelerationMS2,
    raw_metadata: { num_harmonics: found.numHarmonics, summed_power: found.summedPower },
    spanS: inf.numSamples * inf.sampleTimeS,
  }));
};

const folds: Reader = async ({ name, path }, source) => {
  const best = await readBestprof(path);
  return [{
    candidate_type: "folded",
    source_stage: "prepfold",
    native_rank: 1,
    // A fold of a time series has the DM of that series, which only its run recorded.
    dm: best.dm ?? parseNumber(String(source.manifest?.result?.dm ?? source.manifest?.inputs.dm)),
    snr_or_sigma: best.sigma,
    period_sec: best.spin.periodS,
    frequency_hz: 1 / best.spin.periodS,
    folded: true,
    raw_metadata: {
      reduced_chi2: best.reducedChi2,
      period_derivative: best.spin.periodDerivative,
      frame: best.barycentric ? "barycentric" : "topocentric",
    },
    evidence: fileNamed(source, name.replace(/\.bestprof$/, "")) ?? null,
    spanS: best.samplesFolded * best.sampleTimeS,
  }];
};

function numberRows(lines: string[]): number[][] {
  return lines.map((line) => line.trim().split(/\s+/).map(parseNumber))
    .filter((cells): cells is number[] => cells.length >= 3 && !cells.includes(null));
}

const pulseGroups: Reader = async ({ path }) => {
  const blocks = (await readText(path, MAX_EVENT_FILE_BYTES)).split(/^Group of /m).slice(1);
  return blocks.flatMap((block, at): Measured[] => {
    function field(label: string): number {
      const value = parseNumber(new RegExp(`^\\s*${label}[^:\\n]*:(.*)`, "m").exec(block)?.[1]);
      if (value === null) throw badFile(path, `has no "${label}" in group ${at + 1}`);
      return value;
    }
    const [peak] = numberRows(block.split("\n")).sort((a, b) => b[1] - a[1]);
    const groupRank = field("Rank");
    if (groupRank === GROUP_RANKS.noise) return [];
    return [{
      candidate_type: "rrat_group",
      source_stage: "rrattrap",
      native_rank: at + 1,
      dm: peak?.[0] ?? (field("Min DM") + field("Max DM")) / 2,
      snr_or_sigma: field("Max sigma"),
      time_sec: peak?.[2] ?? field("Center time"),
      sample: peak?.[3] ?? null,
      width_bins: peak?.[4] ?? null,
      raw_metadata: { group_rank: groupRank, num_events: parseInt(block) },
      ...groupRank === GROUP_RANKS.interference &&
        { verdict: "interference", reasons: ["its group of events is ranked as interference"] },
    }];
  });
};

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
  [/\.singlepulse(\.gz)?$/, singlePulses],
  [/_ACCEL_\d+(_JERK_\d+)?$/, accelerations],
  [/\.bestprof$/, folds],
  [/groups.*\.txt$|\.groups$/, pulseGroups],
  [/^(sifted_candidates|cands)\.txt$/, siftedCandidates],
];

/** The reader of a product that holds candidates; undefined for any other file. */
export function candidateReader({ name }: SourceFile): Reader | undefined {
  return READERS.find(([pattern]) => pattern.test(name))?.[1];
}
