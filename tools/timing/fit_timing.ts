import { invalidArgument } from "../../lib/errors.ts";
import { openPar } from "../../lib/presto/fold_ephemeris.ts";
import { openRawData } from "../../lib/presto/raw_data.ts";
import { mergeTims, openTim } from "../../lib/presto/tim_input.ts";
import { EITHER_TIMING_PROGRAM } from "../../lib/presto/timing_program.ts";
import { openTemplate } from "../../lib/presto/toas.ts";
import { cleaningModeSchema } from "../../lib/search/cleaning/modes.ts";
import {
  measureArrivals,
  requireTimeable,
  TEMPLATE_FILE,
} from "../../lib/timing/arrivals/measure.ts";
import { chooseFit } from "../../lib/timing/fit/free_terms.ts";
import { publishTiming, timingOutcomeShape } from "../../lib/timing/fit/outcome.ts";
import { requireFittable, solveTiming } from "../../lib/timing/fit/solve.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, fileList, optional } from "../file_parameters.ts";
import { maybeText, texts } from "../parameters.ts";

export const fitTiming: Tool = defineRunTool({
  name: "fit_timing",
  description:
    "Connect phase and fit an ephemeris to arrival times, given or measured in raw data. If turns cannot be counted, says when to observe next.",
  profiles: ["survey", "periodic"],
  needs: { programs: [EITHER_TIMING_PROGRAM] },
  isHeavy: true,
  files: {
    par_file: file(openPar, ".par, as from presto_fit_orbit"),
    tim_files: optional(fileList(openTim, ".tim")),
    input_files: optional(fileList(openRawData, "Raw data")),
    template_file: optional(file(openTemplate, "Default: the sum of the folds")),
  },
  input: {
    fit: texts.min(1).max(100).optional().describe("Terms such as F0; default: the flagged ones"),
    cleaning: cleaningModeSchema.default("auto"),
  },
  result: { ...timingOutcomeShape, template_file: maybeText },
  check({ par_file, tim_files, input_files, template_file, fit }) {
    if (tim_files ? input_files || template_file : !input_files) {
      throw invalidArgument(
        "either tim_files or raw data are needed",
        "Give tim_files alone, or input_files.",
      );
    }
    chooseFit(par_file.par, "tempo2", fit);
    if (tim_files) requireFittable(mergeTims(tim_files).toas);
    else requireTimeable(par_file, input_files!);
  },
  async run({ par_file, tim_files = [], input_files, template_file, fit, cleaning }, run) {
    const [{ par }, given] = [par_file, mergeTims(tim_files)];
    run.warn(...given.warnings);
    const toas = input_files
      ? await measureArrivals(run, par, input_files, {
        cleaning,
        givenTemplate: template_file?.values,
      })
      : given.toas;
    const outcome = await publishTiming(run, par_file, await solveTiming(run, par, toas, fit));
    return { ...outcome, template_file: input_files ? TEMPLATE_FILE : null };
  },
});
