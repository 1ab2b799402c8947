import { openPar } from "../../lib/presto/fold_ephemeris.ts";
import { mergeTims, openTim } from "../../lib/presto/tim_input.ts";
import { EITHER_TIMING_PROGRAM } from "../../lib/presto/timing_program.ts";
import { chooseFit } from "../../lib/timing/fit/free_terms.ts";
import { publishTiming, timingOutcomeShape } from "../../lib/timing/fit/outcome.ts";
import { requireFittable, solveTiming } from "../../lib/timing/fit/solve.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, fileList } from "../file_parameters.ts";
import { texts } from "../parameters.ts";

export const fitTiming: Tool = defineRunTool({
  name: "fit_timing",
  description:
    "Connect phase and fit an ephemeris to arrival times, given or measured in raw data. If turns cannot be counted, says when to observe next.",
  profiles: ["periodic"],
  needs: { programs: [EITHER_TIMING_PROGRAM] },
  files: {
    par_file: file(openPar, ".par, as from presto_fit_orbit"),
    tim_files: fileList(openTim, ".tim"),
  },
  input: {
    fit: texts.min(1).max(100).optional().describe("Terms such as F0; default: the flagged ones"),
  },
  result: timingOutcomeShape,
  check({ par_file, tim_files, fit }) {
    chooseFit(par_file.par, "tempo2", fit);
    requireFittable(mergeTims(tim_files).toas);
  },
  async run({ par_file: { par }, tim_files, fit }, run) {
    const { toas, warnings } = mergeTims(tim_files);
    for (const warning of warnings) run.warn(warning);
    return await publishTiming(run, par, await solveTiming(run, par, toas, fit));
  },
});
