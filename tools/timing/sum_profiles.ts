import { z } from "zod";
import { invalidArgument, quote } from "../../lib/errors.ts";
import { isBestprofText, parseBestprof } from "../../lib/formats/folds/bestprof.ts";
import { bestProfile, readPfd } from "../../lib/formats/folds/pfd.ts";
import { formatProfile, parseProfile } from "../../lib/formats/folds/profile.ts";
import { endsWithSyntheticMark } from "../../lib/formats/synthetic.ts";
import { readText } from "../../lib/formats/text.ts";
import { markFoldsIfSynthetic } from "../../lib/presto/fold_files.ts";
import type { InputFile } from "../../lib/runs/path_guard.ts";
import { type ProfileInput, sumProfiles as addUp } from "../../lib/signal/folding/profile_sum.ts";
import type { Tool } from "../define.ts";
import { defineRunTool } from "../define_run.ts";
import { fileList } from "../file_parameters.ts";
import { texts } from "../parameters.ts";

const MOST_BINS = 1024;
// The best of all shifts of pure noise comes close to this.
const LEAST_SNR_TO_ALIGN = 6;
const SAME_PERIOD = 0.01;

interface ProfileFile extends ProfileInput {
  file: InputFile;
  periodS: number | null;
  isSynthetic: boolean;
}

async function readValues(file: InputFile): Promise<ProfileInput & Pick<ProfileFile, "periodS">> {
  if (/\.pfd$/i.test(file.name)) {
    const pfd = await readPfd(file.path);
    const { profile, noise } = bestProfile(pfd);
    return { values: profile, noise, periodS: 1 / pfd.best.frequencyHz };
  }
  const text = await readText(file.path);
  const best = isBestprofText(text) ? parseBestprof(file.path, text) : null;
  return {
    values: parseProfile(file.path, text),
    noise: best?.noise ?? undefined,
    periodS: best?.spin.periodS ?? null,
  };
}

async function openProfile(file: InputFile): Promise<ProfileFile> {
  return { file, ...await readValues(file), isSynthetic: await endsWithSyntheticMark(file.path) };
}

export const sumProfiles: Tool = defineRunTool({
  name: "sum_profiles",
  description: "Align pulse profiles of one pulsar and add them, weighted by S/N.",
  label: "experimental",
  profiles: ["advanced"],
  needs: null,
  files: { profile_files: fileList(openProfile, ".pfd, .bestprof or .prof") },
  result: {
    input_profile_files: texts,
    output_profile_file: z.string(),
    plot_file: z.string(),
    num_bins: z.int(),
    snr: z.number(),
    input_snrs: z.array(z.number()),
    notes: texts,
  },
  check({ profile_files }) {
    const folds = profile_files.map(({ file }) => file.path.replace(/\.bestprof$/, ""));
    const repeated = profile_files.find((_, at) => folds.indexOf(folds[at]) < at);
    if (!repeated) return;
    throw invalidArgument(
      `the fold of ${quote(repeated.file.given)} is given twice, which would overstate the S/N`,
      "Give each fold once.",
    );
  },
  async run({ profile_files }, run) {
    const numBins = Math.min(MOST_BINS, ...profile_files.map(({ values }) => values.length));
    const { profile, snr, inputSnrs } = addUp(profile_files, numBins);
    const periodsS = profile_files.flatMap(({ periodS }) => periodS ?? []);
    if (Math.max(...periodsS) > (1 + SAME_PERIOD) * Math.min(...periodsS)) {
      run.warn("The periods differ by over 1%: these may not be folds of one pulsar.");
    }
    const numWeak = inputSnrs.filter((input) => input < LEAST_SNR_TO_ALIGN).length;
    if (numWeak > 0) {
      run.warn(
        `${numWeak} profiles are too weak to align: noise, once aligned, adds up to a pulse.`,
      );
    }
    const { drawProfile } = await import("../../lib/report/plots/index.ts");
    const { png } = await drawProfile(
      profile,
      [["Profiles", String(profile_files.length)], ["S/N", snr.toFixed(1)]],
      { title: "Summed profile", isSynthetic: run.manifest.synthetic },
    );
    const output_profile_file = await run.files.writeArtifact("sum.prof", formatProfile(profile));
    await markFoldsIfSynthetic(run, output_profile_file);
    return {
      input_profile_files: profile_files.map(({ file }) => file.given),
      output_profile_file,
      plot_file: await run.files.writeArtifact("sum.png", png),
      num_bins: numBins,
      snr,
      input_snrs: inputSnrs,
      notes: ["Aligned on the strongest profile and summed by presto-mcp, in units of the noise."],
    };
  },
});
