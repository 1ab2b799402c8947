import { z } from "zod";
import { readJson } from "../../lib/files.ts";
import { type AccelInput, openAccel } from "../../lib/presto/accel.ts";
import siftSource from "../../lib/presto/python/sift.py" with { type: "text" };
import { warnIfMixed } from "../../lib/presto/series.ts";
import type { Run } from "../../lib/runs/run.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { fileList } from "../file_parameters.ts";
import { dm, maybeText, texts } from "../parameters.ts";

const [SHORTEST_S, LONGEST_S] = [0.0005, 15];

const siftedSchema = z.array(
  z.object({ file: z.string(), number: z.int(), sigma: z.number(), hits: z.int() }),
);

const survivorSchema = z.object({
  cand_id: z.string(),
  dm: z.number(),
  sigma: z.number(),
  period_ms: z.number(),
  frequency_hz: z.number(),
  num_hits: z.int(),
  note: maybeText,
  accel_file: z.string().describe("With candidate_number, what presto_prepfold takes"),
  candidate_number: z.int(),
});

function dmOf(input: AccelInput): number {
  return input.inf.radio?.dm ?? 0;
}

/** PRESTO's sifting drops these without a word. */
function warnOfPeriodsDropped(run: Run, inputs: AccelInput[], leastSigma: number): void {
  const dropped = inputs.flatMap(({ candidates }) => candidates).filter(({ sigma, frequencyHz }) =>
    sigma >= leastSigma && (frequencyHz < 1 / LONGEST_S || frequencyHz > 1 / SHORTEST_S)
  );
  if (dropped.length === 0) return;
  const best = dropped.reduce((a, b) => b.sigma > a.sigma ? b : a);
  run.warn(
    `${dropped.length} candidates were dropped for periods outside ${SHORTEST_S} to ${LONGEST_S} s; ` +
      `the best has ${(1 / best.frequencyHz).toPrecision(6)} s and ${best.sigma} sigma.`,
  );
}

function summarise(survivors: z.infer<typeof survivorSchema>[]): string {
  const rows = survivors.map((
    s,
  ) => [s.cand_id, s.dm, s.sigma.toFixed(2), s.period_ms.toPrecision(9), s.num_hits]);
  return [["# file:candidate", "DM", "sigma", "P(ms)", "hits"], ...rows].map((row) =>
    `${row.join("\t")}\n`
  ).join("");
}

export const sifting: Tool = defineRunTool({
  name: "sifting",
  description:
    "Merge the accelsearch results of many DMs, dropping duplicates, harmonics and noise.",
  profiles: ["periodic"],
  needs: { modules: ["presto.sifting"] },
  files: { accel_files: fileList(openAccel, "_ACCEL_ tables") },
  input: {
    min_num_dms: z.int().min(1).max(1000).default(2),
    low_dm_cutoff: dm.default(2),
    sigma_threshold: z.number().min(1).max(50).default(4),
  },
  echoes: ["min_num_dms", "low_dm_cutoff", "sigma_threshold"],
  result: {
    input_accel_files: texts,
    surviving_candidates: z.array(survivorSchema),
    total_input_cands: z.int(),
    total_surviving: z.int(),
    summary_file: z.string(),
  },
  async run({ accel_files, ...thresholds }, run) {
    const inputs = [...new Map(accel_files.map((input) => [input.file.path, input])).values()];
    // PRESTO takes the DM from the first "DM12.34" anywhere in a name, so the names are ours.
    const byName = new Map(inputs.map((input, index) => [
      run.files.link(input.file.path, `s${index}_DM${dmOf(input).toFixed(2)}_ACCEL_0`),
      input,
    ]));
    const dms = [...new Set(inputs.map((input) => dmOf(input).toFixed(2)))];
    if (dms.length < thresholds.min_num_dms) {
      run.warn(
        `Only ${dms.length} DM(s) were given, so no candidate can have ${thresholds.min_num_dms} hits.`,
      );
    }
    warnOfPeriodsDropped(run, inputs, thresholds.sigma_threshold);
    warnIfMixed(run, inputs.map(({ inf }) => inf));
    await run.files.stage(
      "sift-request.json",
      JSON.stringify({ ...thresholds, dms, files: [...byName.keys()] }),
    );
    await run.exec(await run.python("sift.py", siftSource));
    const sifted = siftedSchema.parse(await readJson(await run.files.product("sifted.json")));
    const survivors = sifted.map(({ file, number, sigma, hits }) => {
      const input = byName.get(file)!;
      const { frequencyHz } = input.candidates[number - 1];
      return {
        cand_id: `${input.file.name}:${number}`,
        dm: dmOf(input),
        sigma,
        period_ms: 1000 / frequencyHz,
        frequency_hz: frequencyHz,
        num_hits: hits,
        note: null,
        accel_file: input.file.relativePath,
        candidate_number: number,
      };
    });
    return {
      input_accel_files: accel_files.map((input) => input.file.given),
      surviving_candidates: survivors,
      total_input_cands: inputs.reduce((sum, input) => sum + input.candidates.length, 0),
      total_surviving: survivors.length,
      summary_file: await run.files.writeArtifact("sifted_candidates.txt", summarise(survivors)),
    };
  },
});
