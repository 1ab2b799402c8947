import { readInf } from "../../formats/inf.ts";
import { maskedFraction, readMask } from "../../formats/mask.ts";
import type { Observation } from "../../formats/observation.ts";
import { keepInf } from "../../presto/series.ts";
import { commandFailed } from "../../sandbox/failures.ts";
import type { EngineJob, MaskFiles } from "../engine.ts";
import type { ImageData } from "./image_data.ts";
import type { StagedSource } from "./staged_source.ts";

const STEM = "search_rfifind";
const SUSPECT_FRACTION = 0.3;
const NEVER_SIGMA = "1e6";

/** The image's data are made beside rfifind, which uses one core. */
export async function findMask(
  { run, plan }: EngineJob,
  observation: Observation,
  staged: StagedSource,
  imageData: ImageData,
): Promise<MaskFiles> {
  const blockS = staged.blockSamples * observation.sampleTimeS;
  const blocks = Math.max(1, Math.round(Math.min(plan.mask.intervalS, staged.durationS) / blockS));
  const rfifind = (...flags: string[]): string[] => [
    ...["rfifind", "-blocks", String(blocks), ...flags, "-o", "search", ...staged.names],
  ];
  const fractionMasked = async (): Promise<number> =>
    maskedFraction(await readMask(await run.files.product(`${STEM}.mask`)), observation.numSamples);

  const beside = await imageData.tasks();
  const { report, stdout, stderr } = await run.batch({
    tasks: [{ name: "mask", commands: [{ argv: rfifind() }] }, ...beside],
  });
  const { status, commands: [{ exitCode }] } = report.tasks.mask;
  if (status !== "ok") throw commandFailed("rfifind", exitCode, `${stdout.slice(-300)} ${stderr}`);
  if (beside.length > 0 && report.tasks[beside[0].name].status === "ok") await imageData.collect();

  // A bright pulsar is periodic in every channel, and rfifind would mask it all.
  const fraction = await fractionMasked();
  if (fraction > SUSPECT_FRACTION) {
    await run.exec(rfifind("-freqsig", NEVER_SIGMA));
    if (await fractionMasked() < fraction) {
      run.warn(
        `rfifind would mask ${Math.round(100 * fraction)}% of the data, as it does to a bright ` +
          "pulsar, so periodic signals were left in for the vetting to judge.",
      );
    }
  }
  await keepInf(run, await readInf(await run.files.product(`${STEM}.inf`)), STEM);
  return {
    statsPath: run.files.artifactPath(await run.files.keep(`${STEM}.stats`)),
    maskPath: run.files.artifactPath(await run.files.keep(`${STEM}.mask`)),
  };
}
