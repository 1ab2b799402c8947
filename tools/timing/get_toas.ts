import { z } from "zod";
import { invalidArgument, quote, whichApply } from "../../lib/errors.ts";
import type { Pfd } from "../../lib/formats/folds/pfd.ts";
import { formatProfile } from "../../lib/formats/folds/profile.ts";
import { safeStem, stemOf } from "../../lib/presto/names.ts";
import {
  openForTiming,
  openTemplate,
  parseToas,
  princetonLine,
  requireTimeable,
  siteOf,
  stageForTiming,
  tempo2Line,
  timingBins,
} from "../../lib/presto/toas.ts";
import type { Run } from "../../lib/runs/run.ts";
import { productError } from "../../lib/runs/workspace.ts";
import { PulseMatcher } from "../../lib/signal/folding/pulse_matcher.ts";
import { FoldSums } from "../../lib/signal/folding/fold_sums.ts";
import { resampleProfile } from "../../lib/signal/folding/profile_sum.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { file, optional } from "../file_parameters.ts";
import { texts } from "../parameters.ts";
import { harmonicNoise } from "../../lib/signal/folding/fold_noise.ts";

// Below this a template locks on to noise as often as on to the pulse.
const LEAST_SNR = 6;

const count = z.int().min(1).max(4096).default(1);

function checkDivision({ cube }: Pfd, numSubints: number, numSubbands: number): void {
  if (numSubints > cube.numParts) {
    const problem = `num_subints ${numSubints} is more than the fold's ${cube.numParts} parts`;
    throw invalidArgument(problem, "Ask for fewer.");
  }
  if (cube.numSubbands % numSubbands === 0) return;
  const divisors = Array.from({ length: cube.numSubbands }, (_, at) => at + 1)
    .filter((divisor) => cube.numSubbands % divisor === 0);
  throw invalidArgument(
    `num_subbands ${numSubbands} does not divide the fold's ${cube.numSubbands}`,
    `Give one of ${divisors.join(", ")}.`,
  );
}

function snrOf({ cube, best }: Pfd): number {
  const sums = new FoldSums(cube);
  return new PulseMatcher(harmonicNoise(sums, best)).match(sums.total(best)).snr;
}

function warnOfDoubts(run: Run, pfd: Pfd, snrPerToa: number, numMissing: number): void {
  run.warn(...whichApply([
    [
      snrPerToa < LEAST_SNR,
      `Each TOA rests on an S/N of about ${snrPerToa.toFixed(1)}, and may be that of noise.`,
    ],
    [numMissing > 0, `${numMissing} TOAs are missing, since their part of the fold is empty.`],
    [
      timingBins(pfd.cube) !== pfd.cube.numBins,
      `The fold's ${pfd.cube.numBins} bins were interpolated, so the errors are only rough.`,
    ],
    [
      siteOf(pfd) === null,
      `The site of ${quote(pfd.telescope)} is not known: put its code in place of "unknown".`,
    ],
  ]));
}

export const getToas: Tool = defineRunTool({
  name: "get_toas",
  description: "Measure pulse arrival times in an unrefined fold, by a template or a Gaussian.",
  profiles: ["periodic"],
  needs: { programs: ["get_TOAs.py"] },
  files: {
    pfd_file: file(openForTiming, ".pfd"),
    template_file: optional(file(openTemplate, ".bestprof, profile or Gaussians")),
  },
  input: {
    num_subints: count,
    num_subbands: count,
    gaussian_width: z.number().min(1e-6).max(1).optional().describe("FWHM in turns"),
  },
  echoes: ["pfd_file", "num_subints", "num_subbands"],
  result: {
    template_file: z.string(),
    num_toas: z.int(),
    snr_per_toa: z.number(),
    toa_lines: texts.describe("Site, MHz, MJD, error in us"),
    tim_file: z.string().describe("In tempo2's format"),
  },
  check({ pfd_file, template_file, gaussian_width, num_subints, num_subbands }) {
    if ((template_file === undefined) === (gaussian_width === undefined)) {
      throw invalidArgument(
        "exactly one of template_file and gaussian_width is needed",
        "Give one.",
      );
    }
    requireTimeable(pfd_file);
    checkDivision(pfd_file.pfd, num_subints, num_subbands);
  },
  async run({ pfd_file, template_file, gaussian_width, num_subints, num_subbands }, run) {
    const { pfd, file } = pfd_file;
    const template = template_file && resampleProfile(template_file.values, timingBins(pfd.cube));
    const { stdout, stderr } = await run.exec([
      ...["get_TOAs.py", "-2", "-n", String(num_subints), "-s", String(num_subbands)],
      ...template
        ? ["-t", await run.files.stage("template.prof", formatProfile(template))]
        : ["-g", String(gaussian_width)],
      ...await stageForTiming(run, pfd_file, num_subints),
    ]);
    const toas = parseToas(stdout);
    if (toas.length === 0) throw productError("get_TOAs.py gave no arrival time");
    if (stderr.includes("reported error is incorrect")) {
      run.warn(
        "The template fit failed for some TOAs: their errors are a guess of a tenth of a bin.",
      );
    }
    const snr_per_toa = snrOf(pfd) / Math.sqrt(toas.length);
    warnOfDoubts(run, pfd, snr_per_toa, num_subints * num_subbands - toas.length);
    const [stem, site] = [safeStem(stemOf(file.name)), siteOf(pfd)];
    const lines = toas.map((toa) => tempo2Line(toa, `${stem}.pfd`, site?.name ?? "unknown"));
    // A line that begins with "C" is a comment to tempo2.
    const tim = `FORMAT 1\n${lines.map((line) => ` ${line}\n`).join("")}`;
    return {
      template_file: template_file?.file.given ?? `gaussian_width=${gaussian_width}`,
      num_toas: toas.length,
      snr_per_toa,
      toa_lines: site?.code ? toas.map((toa) => princetonLine(toa, site.code!)) : lines,
      tim_file: await run.files.writeArtifact(`${stem}.tim`, tim),
    };
  },
});
