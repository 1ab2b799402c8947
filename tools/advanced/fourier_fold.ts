import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import { readJson } from "../../lib/files.ts";
import { durationS } from "../../lib/observation/observation.ts";
import { formatProfile } from "../../lib/formats/folds/profile.ts";
import { markFoldsIfSynthetic } from "../../lib/presto/fold_files.ts";
import foldSource from "../../lib/presto/python/fourier_profile.py" with { type: "text" };
import { openSpectrum, stageSeries } from "../../lib/presto/series.ts";
import { productError } from "../../lib/runs/workspace.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file } from "../file_parameters.ts";
import { dm, maybeNumber, texts } from "../parameters.ts";

// The noise is measured up to 30 bins from the frequency, and a profile needs a few harmonics.
const FEWEST_TURNS = 32;
const FEWEST_SAMPLES_PER_TURN = 8;

const foldSchema = z.object({ profile: z.array(z.number()).min(4), variance: z.number().gt(0) });

export const fourierFold: Tool = defineRunTool({
  name: "fourier_fold",
  description: "Make a pulse profile from a spectrum's harmonics, at a period or a frequency.",
  label: "experimental",
  profiles: ["advanced"],
  needs: { programs: ["fourier_fold.py"], modules: ["matplotlib"] },
  files: { fft_file: file(openSpectrum, ".fft") },
  input: {
    period_seconds: z.number().min(1e-6).max(60).optional(),
    frequency_hz: z.number().min(1e-9).max(1e9).optional(),
    dm: dm.optional(),
  },
  echoes: ["fft_file"],
  result: {
    profile_file: z.string(),
    plot_file: z.string(),
    summary: z.object({
      period_s: z.number(),
      frequency_hz: z.number(),
      dm: maybeNumber,
      num_bins: z.int(),
      reduced_chi2: z.number().describe("Against folds at nearby frequencies"),
    }),
    notes: texts,
  },
  check({ fft_file: { file, inf }, period_seconds, frequency_hz }) {
    if ((period_seconds === undefined) === (frequency_hz === undefined)) {
      const problem = "the fold needs exactly one of period_seconds and frequency_hz";
      throw invalidArgument(problem, "Give one.");
    }
    const hz = frequency_hz ?? 1 / period_seconds!;
    const range = [FEWEST_TURNS / durationS(inf), 1 / (FEWEST_SAMPLES_PER_TURN * inf.sampleTimeS)];
    if (hz >= range[0] && hz <= range[1]) return;
    throw invalidArgument(
      `${hz} Hz cannot be folded from ${quote(file.name)}`,
      `Give ${range.map((end) => end.toPrecision(4)).join(" to ")} Hz, or use presto_prepfold.`,
    );
  },
  async run({ fft_file, period_seconds, frequency_hz, dm }, run) {
    const [hz, ownDm] = [frequency_hz ?? 1 / period_seconds!, fft_file.inf.radio?.dm ?? null];
    if (dm !== undefined && dm !== ownDm) {
      run.warn(`The spectrum was dedispersed at DM ${ownDm}, so dm ${dm} has no effect.`);
    }
    const stem = await stageSeries(run, fft_file);
    const helper = await run.python("fourier_profile.py", foldSource);
    await run.exec([...helper, "-f", String(hz), `${stem}.fft`]);
    const fold = foldSchema.safeParse(await readJson(await run.files.product("profile.json"))).data;
    if (!fold) throw productError("fourier_fold.py gave no usable profile");
    const { profile, variance } = fold;
    const name = `${stem}_${hz.toFixed(4)}Hz`;
    const plot = (await run.files.listProducts()).find((found) => found.endsWith("Hz.png"));
    const profile_file = await run.files.writeArtifact(`${name}.prof`, formatProfile(profile));
    await markFoldsIfSynthetic(run, profile_file);
    return {
      profile_file,
      plot_file: await run.files.keep(plot ?? `${name}.png`),
      summary: {
        period_s: period_seconds ?? 1 / hz,
        frequency_hz: hz,
        dm: ownDm,
        num_bins: profile.length,
        reduced_chi2: profile.reduce((sum, value) => sum + value ** 2, 0) / profile.length /
          variance,
      },
      notes: ["Folded by PRESTO's fourier_fold.py."],
    };
  },
});
