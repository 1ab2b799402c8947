import { z } from "zod";
import { readJson } from "../../files.ts";
import { injectionSchema, sensitivitySchema } from "../../formats/sensitivity.ts";
import type { Connection } from "../../mcp/client.ts";
import { writeSimulatedFilterbank } from "../../search/simulation/simulated_file.ts";
import { search, type Trial } from "./adapter_kit.ts";

export const RECOVERY_FILE = "recovery.json";

/** Fast pulsars need fine samples and slow ones a long file; one file with both would be costly. */
const OBSERVATIONS = [
  {
    grid: { numChannels: 32, channelWidthMhz: 4, sampleTimeS: 128e-6, numSamples: 2 ** 18 },
    periodsS: [0.005, 0.1],
    // Low enough for little smearing at 5 ms, high enough to be told from zero at 100 ms.
    dm: 20,
  },
  {
    grid: { numChannels: 16, channelWidthMhz: 20, sampleTimeS: 0.008, numSamples: 2 ** 17 },
    periodsS: [4],
    dm: 400,
  },
];

const inputsSchema = z.object({
  red_noise_knee_hz: z.number(),
  snrs: z.array(z.number()),
  trials: z.int(),
});

/** An injection, with the period that it was drawn around. */
export const recoverySchema = z.array(injectionSchema.extend({ nominal_period_s: z.number() }));
export type Recovery = z.infer<typeof recoverySchema>;

/** Noise alone, in the data folder for as long as `use` takes. */
async function withNoise<T>(
  trial: Trial,
  index: number,
  use: (name: string) => Promise<T>,
): Promise<T> {
  const { inputs, iteration, run_id } = trial.request;
  const name = `noise-${run_id}-${index}.fil`;
  await writeSimulatedFilterbank(trial.path("data", name), {
    ...OBSERVATIONS[index].grid,
    seed: OBSERVATIONS.length * iteration + index,
    redNoiseKneeHz: z.number().parse(inputs.red_noise_knee_hz),
  });
  try {
    return await use(name);
  } finally {
    await Deno.remove(trial.path("data", name));
  }
}

/** A dry run is enough to fix the plan, and so the thresholds, of a search with all defaults. */
async function injectInto(
  trial: Trial,
  server: Connection,
  file: string,
  { periodsS, dm }: typeof OBSERVATIONS[number],
): Promise<Recovery> {
  const { inputs, iteration } = trial.request;
  const { snrs, trials } = inputsSchema.parse(inputs);
  const planned = await server.run("search", {
    input_file: file,
    engine: inputs.engine,
    dry_run: true,
  });
  const args = { periods_s: periodsS, dms: [dm], snrs, trials, seed: iteration };
  const measured = await server.run("measure_sensitivity", { run_id: planned.run_id, ...args });
  await trial.keep(`plan-dm${dm}.json`, JSON.stringify(planned.result.plan, null, 2));
  await trial.keepManifest(server, measured.run_id, `sensitivity-dm${dm}.json`);
  const { points, injections_file } = sensitivitySchema.parse(measured.result);
  const stored = await readJson(trial.path("runs", measured.run_id, "artifacts", injections_file));
  return z.array(injectionSchema).parse(stored).map((injection) => ({
    ...injection,
    nominal_period_s: points[injection.point].period_s,
  }));
}

export async function measureRecovery(trial: Trial): Promise<void> {
  await using server = await trial.connect();
  const all: Recovery = [];
  for (const [index, observation] of OBSERVATIONS.entries()) {
    all.push(...await withNoise(trial, index, (f) => injectInto(trial, server, f, observation)));
  }
  await trial.keep(RECOVERY_FILE, JSON.stringify(all));
  const periodCount = OBSERVATIONS.flatMap(({ periodsS }) => periodsS).length;
  const wanted = periodCount * inputsSchema.parse(trial.request.inputs).trials;
  trial.check("injected", all.length === wanted, `${all.length} of ${wanted} pulsars`);
  trial.metrics.recovered = all.filter(({ verdict }) => verdict === "strong").length;
}

export async function countFalseAlarms(trial: Trial): Promise<void> {
  await using server = await trial.connect();
  const counts = { searches: 0, dm_trials: 0, strong: 0, weak_or_interference: 0 };
  for (const [index, { dm }] of OBSERVATIONS.entries()) {
    const range = { mode: "periodic", dm_low: 0.85 * dm, dm_high: 1.15 * dm };
    const found = await withNoise(trial, index, (file) => search(trial, server, file, range));
    counts.searches++;
    counts.dm_trials += found.coverage.num_dms;
    counts.strong += found.strong_count;
    counts.weak_or_interference += found.candidate_count - found.strong_count;
  }
  Object.assign(trial.metrics, counts);
  trial.check("searched", counts.dm_trials > counts.searches, `${counts.dm_trials} DM trials`);
}
