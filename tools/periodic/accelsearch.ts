import { z } from "zod";
import { writeAll } from "../../lib/files.ts";
import { type AccelCandidate, readAccel } from "../../lib/formats/presto/accel.ts";
import { readFloats } from "../../lib/formats/presto/series.ts";
import { accelSuffix, emptyAccelTable } from "../../lib/presto/accel.ts";
import { keepAllAs, toFlags } from "../../lib/presto/names.ts";
import { keepInf, openSpectrum, type SeriesInput, stageSeries } from "../../lib/presto/series.ts";
import type { Run } from "../../lib/runs/run.ts";
import { productError } from "../../lib/runs/workspace.ts";
import { median } from "../../lib/signal/statistics/robust.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { harmonicCount, maybeNumber, maybeText, texts } from "../parameters.ts";

const RED_NOISE_BELOW_HZ = 1;
const LOUD_MEAN = 10;

const accelRowSchema = z.object({
  cand_num: z.int(),
  sigma: z.number(),
  frequency_hz: z.number(),
  period_ms: z.number(),
  z: z.number(),
  acceleration_m_s2: z.number(),
  num_harmonics: z.int(),
});

export function accelRow(candidate: AccelCandidate): z.infer<typeof accelRowSchema> {
  return {
    cand_num: candidate.number,
    sigma: candidate.sigma,
    frequency_hz: candidate.frequencyHz,
    period_ms: 1000 / candidate.frequencyHz,
    z: candidate.z,
    acceleration_m_s2: candidate.accelerationMS2,
    num_harmonics: candidate.numHarmonics,
  };
}

function redNoiseNote(name: string, [best]: AccelCandidate[]): string[] {
  if (!best || best.frequencyHz > RED_NOISE_BELOW_HZ || /_red\b/.test(name)) return [];
  return [
    "The best candidate may be red noise: run presto_rednoise first, and search its product.",
  ];
}

/** The series' mean, in bin 0, leaks into the next bins and would outrank any pulsar. */
async function stageWithoutMean(run: Run, spectrum: SeriesInput): Promise<string> {
  const stem = await stageSeries(run, spectrum);
  const [mean, , ...next] = await readFloats(spectrum.file.path, 0, 66);
  if (Math.abs(mean) <= LOUD_MEAN * median(next.map(Math.abs))) return stem;
  const path = await run.files.stagingPath(`${stem}.fft`);
  await Deno.writeFile(path, (await Deno.open(spectrum.file.path)).readable);
  using copy = await Deno.open(path, { write: true });
  await writeAll(copy, new Uint8Array(4));
  run.files.link(path, `${stem}.fft`);
  return stem;
}

export const accelsearch: Tool = defineRunTool({
  name: "accelsearch",
  description: "Search one whitened spectrum for periodic signals, also accelerated ones.",
  profiles: ["periodic"],
  needs: { programs: ["accelsearch"] },
  needsFor: ({ wmax, sigma, ncpus }) => ({
    programs: ["accelsearch"],
    flags: {
      accelsearch: Object.entries({ wmax, sigma, ncpus }).filter(([, v]) => v).map(([name]) =>
        `-${name}`
      ),
    },
  }),
  files: { input_file: file(openSpectrum, ".fft") },
  input: {
    zmax: z.int().min(0).max(1200).default(200).describe("Largest drift, in Fourier bins"),
    numharm: harmonicCount.default(8),
    wmax: z.int().min(0).max(1200).optional().describe("Jerk search; slow"),
    sigma: z.number().min(1).max(30).optional(),
    ncpus: z.int().min(1).max(64).optional(),
    candidate_limit: z.int().min(1).max(1000).default(20),
  },
  echoes: ["zmax", "numharm", "sigma"],
  result: {
    input_fft: z.string(),
    wmax: maybeNumber,
    ncpus: maybeNumber,
    accel_file: z.string().describe("The table that presto_sifting and presto_prepfold take"),
    accel_cand_file: maybeText,
    accel_txtcand_file: maybeText,
    cand_count: z.int(),
    top_candidates: z.array(accelRowSchema.extend({ dm: maybeNumber })),
    notes: texts,
  },
  async run({ input_file, zmax, numharm, wmax, sigma, ncpus, candidate_limit }, run) {
    const stem = await stageWithoutMean(run, input_file);
    const threads = ncpus && Math.max(1, Math.min(ncpus, Math.floor(run.limits.cpus)));
    const flags = toFlags({ zmax, numharm, wmax: wmax || undefined, sigma, ncpus: threads });
    const { stdout } = await run.exec(["accelsearch", ...flags, `${stem}.fft`]);
    // No table is also how "no candidates" looks; only the closing summary tells it from a failure.
    if (!stdout.includes("Timing summary")) {
      throw productError("accelsearch did not finish its search");
    }
    const table = stem + accelSuffix(zmax, wmax);
    const kept = await keepAllAs(run.files, table, table);
    if (!kept.includes(table)) {
      await run.files.writeArtifact(table, emptyAccelTable({ ...input_file.inf, name: stem }));
    }
    const side = (suffix: string): string | null =>
      kept.find((name) => name === table + suffix) ?? null;
    const candFile = side(".cand");
    const { candidates } = await readAccel(
      run.files.artifactPath(table),
      candFile ? run.files.artifactPath(candFile) : undefined,
    );
    await keepInf(run, input_file.inf, stem);
    return {
      input_fft: input_file.file.name,
      wmax: wmax ?? null,
      ncpus: threads ?? null,
      accel_file: table,
      accel_cand_file: candFile,
      accel_txtcand_file: side(".txtcand"),
      cand_count: candidates.length,
      top_candidates: candidates.slice(0, candidate_limit).map((candidate) => ({
        ...accelRow(candidate),
        dm: input_file.inf.radio?.dm ?? null,
      })),
      notes: candidates.length
        ? redNoiseNote(stem, candidates)
        : ["The search ran and found no candidate."],
    };
  },
});
