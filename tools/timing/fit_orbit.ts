import { z } from "zod";
import { invalidArgument } from "../../lib/errors.ts";
import { endsWithSyntheticMark } from "../../lib/formats/synthetic.ts";
import { type MeasuredPeriod, readPeriods } from "../../lib/formats/timing/periods.ts";
import type { InputFile } from "../../lib/runs/path_guard.ts";
import { readSource } from "../../lib/sources/stored_sources.ts";
import { pulsarOf } from "../../lib/timing/orbit/of_source.ts";
import { fitPeriods, orbitOutcomeShape } from "../../lib/timing/orbit/outcome.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { positionOf, skyFilters } from "../sky_parameters.ts";

async function openPeriods(
  { path }: InputFile,
): Promise<{ periods: MeasuredPeriod[]; isSynthetic: boolean }> {
  return { periods: await readPeriods(path), isSynthetic: await endsWithSyntheticMark(path) };
}

export const fitOrbit: Tool = defineRunTool({
  name: "fit_orbit",
  description:
    "Make a first .par from a source's periods: a steady spin, or a binary orbit with its aliases and when to observe to tell them apart.",
  profiles: ["survey", "periodic"],
  needs: null,
  files: {
    periods_file: optional(file(
      openPeriods,
      "Rows of MJD, barycentric period (s), its error; optionally acceleration (m/s^2), its error",
    )),
  },
  input: {
    source_id: z.string().optional(),
    ra: skyFilters.ra,
    dec: skyFilters.dec,
    dm: skyFilters.dm,
  },
  result: orbitOutcomeShape,
  async check({ periods_file, source_id, ra, dec }, call) {
    if ((periods_file === undefined) === (source_id === undefined)) {
      throw invalidArgument("exactly one of source_id and periods_file is needed", "Give one.");
    }
    positionOf(ra, dec);
    if (source_id !== undefined) pulsarOf(await readSource(call, source_id));
  },
  async run({ periods_file, source_id, ra, dec, dm }, run, call) {
    const source = periods_file ? null : await readSource(call, source_id!);
    run.manifest.synthetic ||= source?.detections.some(({ beam }) => beam.isSynthetic) ?? false;
    const known = source ? pulsarOf(source) : { ...periods_file!, position: null, dm: null };
    const position = positionOf(ra, dec);
    return await fitPeriods(run, {
      ...known,
      ...position && { position, positionErrorDeg: undefined },
      dm: dm ?? known.dm,
    });
  },
});
