import { z } from "zod";
import { CodedError } from "../../lib/errors.ts";
import { openPar, type ParInput } from "../../lib/presto/fold_ephemeris.ts";
import type { InputFile } from "../../lib/runs/path_guard.ts";
import { matchPeriod, periodMatchSchema } from "../../lib/timing/period_match.ts";
import { defineTool, type Tool } from "../define.ts";
import { fileList } from "../file_parameters.ts";
import { texts } from "../parameters.ts";

type Ephemeris = ParInput | { file: InputFile; fault: CodedError };

/** One bad file among many is only noted. */
function openLeniently(file: InputFile): Promise<Ephemeris> {
  return openPar(file).catch((fault) => {
    if (fault instanceof CodedError) return { file, fault };
    throw fault;
  });
}

export const comparePeriods: Tool = defineTool({
  name: "compare_periods",
  description: "Compare a period with pulsars' .par files, harmonics included.",
  profiles: ["review_qc", "survey"],
  files: { par_files: fileList(openLeniently, ".par", { max: 256 }) },
  input: {
    period_ms: z.number().min(0.001).max(1e8),
    tolerance: z.number().min(1e-9).max(0.5).default(0.001).describe("Relative"),
    max_harmonic: z.int().min(1).max(64).default(8),
  },
  output: {
    period_ms: z.number(),
    par_files: texts,
    tolerance: z.number(),
    max_harmonic: z.int(),
    matches: z.array(periodMatchSchema),
    summary: z.string(),
    notes: texts,
  },
  handle({ par_files, period_ms, tolerance, max_harmonic }, { warnings }) {
    for (const given of par_files) if ("par" in given) warnings.push(...given.par.lines.warnings);
    const faults = par_files.flatMap((given) => "fault" in given ? given.fault : []);
    if (faults.length === par_files.length) throw faults[0];
    const compared = par_files.flatMap((given) =>
      "par" in given ? matchPeriod(given, period_ms, tolerance, max_harmonic) : []
    );
    const matches = compared.flatMap(({ match }) => match ?? []).sort((a, b) => a.delta - b.delta);
    const [best] = matches;
    const tally = `${matches.length} of the ${compared.length} ephemerides read`;
    return Promise.resolve({
      period_ms,
      par_files: par_files.map(({ file }) => file.given),
      tolerance,
      max_harmonic,
      matches,
      summary: best
        ? `${tally} match; the closest is ${best.pulsar_name}, harmonic ${best.harmonic}.`
        : `${tally} match. No catalogue was searched, so the source may still be known.`,
      notes: [
        ...compared.flatMap(({ note }) => note ?? []),
        ...faults.map(({ problem }) => `Not compared: ${problem}.`),
      ],
    });
  },
});
