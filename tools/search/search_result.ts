import { z } from "zod";
import { type Candidate, candidateSchema, coverageSchema } from "../../lib/candidates/candidate.ts";
import type { Estimate } from "../../lib/search/engines/engine.ts";
import { maybeNumber, maybeText } from "../parameters.ts";
import type { SearchPlan } from "../../lib/search/planning/search_plan.ts";

const planSchema = z.object({
  frame: z.string(),
  mask: z.string(),
  num_dms: z.int().describe("With the zero-DM trial that vetting needs"),
  num_batches: z.int(),
  dm_passes: z.array(
    z.object({ dm_low: z.number(), dm_step: z.number(), num_dms: z.int(), downsample: z.int() }),
  ),
  min_period_s: maybeNumber,
  max_period_s: maybeNumber,
  fourier_passes: z.array(
    z.object({ zmax: z.int(), wmax: z.int(), numharm: z.int(), segments: z.int() }),
  ),
  max_pulse_width_s: maybeNumber,
  max_folds: z.int(),
  estimated_disk_mb: z.number(),
  estimated_memory_mb: z.number(),
  estimated_seconds: z.number(),
});

export const searchResult = {
  engine: z.string(),
  summary: z.string(),
  coverage: coverageSchema.nullable().describe("Null for a dry run"),
  candidates: z.array(candidateSchema).describe("The best 20"),
  candidate_count: z.int(),
  strong_count: z.int(),
  plan: planSchema,
  report_html: maybeText,
};

export function describePlan(
  plan: SearchPlan,
  estimate: Estimate,
): z.infer<typeof planSchema> {
  const passes: z.infer<typeof planSchema>["dm_passes"] = [];
  for (const { dmLow, dmStep, numDms, downsample, methods } of plan.batches) {
    if (methods[0] !== plan.batches[0].methods[0]) continue;
    const last = passes.at(-1);
    const continues = last?.dm_step === dmStep && last.downsample === downsample &&
      Math.abs(last.dm_low + last.num_dms * dmStep - dmLow) < 1e-5;
    if (continues) last.num_dms += numDms;
    else passes.push({ dm_low: dmLow, dm_step: dmStep, num_dms: numDms, downsample });
  }
  const { fourier } = plan.methods;
  return {
    frame: plan.frame,
    mask: plan.mask,
    num_dms: passes.reduce((sum, pass) => sum + pass.num_dms, 0),
    num_batches: plan.batches.length,
    dm_passes: passes,
    min_period_s: fourier ? 1 / fourier.maxHz : null,
    max_period_s: fourier ? 1 / fourier.minHz : null,
    fourier_passes: (fourier?.passes ?? []).map((
      { zmax, wmax, numHarmonics, numSegments },
    ) => (
      { zmax, wmax, numharm: numHarmonics, segments: numSegments }
    )),
    max_pulse_width_s: plan.methods.single_pulse?.maxWidthS ?? null,
    max_folds: plan.maxFolds,
    estimated_disk_mb: Math.ceil(estimate.diskBytes / 1e6),
    estimated_memory_mb: Math.ceil(estimate.memoryMb),
    estimated_seconds: Math.ceil(estimate.seconds),
  };
}

export function summarise(candidates: Candidate[]): string {
  const count = (verdict: string): number =>
    candidates.filter((candidate) => candidate.verdict === verdict).length;
  const tally = `${count("strong")} strong, ${count("weak")} weak, ${
    count("interference")
  } interference.`;
  return count("strong") > 0
    ? `${tally} Strong means that it passed vetting, not that it is a discovery: look at each with presto_view. presto_list_sources tells whether it was seen before.`
    : `${tally} That holds only within the coverage; presto_measure_sensitivity tells how faint it reaches.`;
}
