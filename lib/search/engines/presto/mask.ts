import { readInf } from "../../../formats/presto/inf.ts";
import { encodeMask, readMask } from "../../../formats/presto/mask.ts";
import { durationS } from "../../../observation/observation.ts";
import { readRfiStats } from "../../../formats/presto/rfi_stats.ts";
import { keepInf } from "../../../presto/series.ts";
import { commandFailed } from "../../../sandbox/failures.ts";
import type { EngineJob, MaskFiles } from "../engine.ts";
import { maskSeconds, readerMb } from "./costs.ts";
import type { ImageData } from "./image_data.ts";
import { withoutBursts, withPeriodicChannels } from "./mask_review.ts";
import type { Recording } from "../../../formats/recording.ts";
import type { StagedRawData } from "../../../presto/raw_data.ts";

const STEM = "search_rfifind";

/** As far out of reach as this PRESTO allows: older ones stop where the chance underflows. */
function unreachedSigma(version: string | null): string {
  return (version ?? "").localeCompare("5.3", "en", { numeric: true }) >= 0 ? "1e6" : "37";
}

/** The image's data are made beside rfifind, which uses one core. */
export async function findMask(
  { run, plan }: EngineJob,
  observation: Recording,
  staged: StagedRawData,
  imageData: ImageData,
): Promise<MaskFiles> {
  const blockS = staged.blockSamples * observation.sampleTimeS;
  const blocks = Math.max(
    1,
    Math.round(Math.min(plan.mask.intervalS, durationS(observation)) / blockS),
  );
  // The test for periodic signals is made afterwards, from rfifind's statistics.
  const sigma = unreachedSigma((await run.services.sandbox.ready()).capabilities.version);
  const argv = ["rfifind", "-blocks", String(blocks), "-freqsig", sigma, "-o", "search"];
  const beside = await imageData.tasks();
  const { report, stdout, stderr } = await run.batch({
    tasks: [{ name: "mask", commands: [{ argv: [...argv, ...staged.names] }] }, ...beside],
    estimate: {
      seconds: maskSeconds(observation),
      memoryMb: readerMb(observation, plan.mask.intervalS),
    },
  });
  const { status, commands: [{ exitCode }] } = report.tasks.mask;
  if (status !== "ok") throw commandFailed("rfifind", exitCode, `${stdout.slice(-300)} ${stderr}`);
  if (beside.length > 0 && report.tasks[beside[0].name].status === "ok") await imageData.collect();

  const { files, signal } = run;
  await keepInf(run, await readInf(await files.product(`${STEM}.inf`)), STEM);
  const statsPath = files.artifactPath(await files.keep(`${STEM}.stats`));
  const found = await readMask(await files.product(`${STEM}.mask`));
  const whole = withPeriodicChannels(found, await readRfiStats(statsPath));
  const mask = encodeMask(await withoutBursts(whole, observation, signal));
  return {
    statsPath,
    maskPath: files.artifactPath(await files.writeArtifact(`${STEM}.mask`, mask)),
  };
}
