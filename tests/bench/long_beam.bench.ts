import { makeHome } from "../support/home.ts";
import { candidateOf, searchBeam, signalsOf, stageRows, surveyBeam } from "./beam.ts";
import { against, atMost, brief, holds } from "./benchmark.ts";
import { NEEDS_PROC } from "./gauges.ts";

export default {
  title: "the built-in engine on a survey beam ten times as long",
  needs: NEEDS_PROC,
  async run({ isReduced, cache }) {
    await using home = await makeHome();
    const numSamples = 2 ** (isReduced ? 14 : 20);
    const search = async (times) =>
      await searchBeam(
        await surveyBeam(home, { numSamples: times * numSamples, bitsPerSample: 2, cache }),
        { zmax: 0 },
      );
    const [short, long] = [await search(1), await search(10)];
    const { slow, burst } = signalsOf(10 * numSamples);
    const detail = `${against(long.seconds, short.seconds)}; ${
      against(long.cpuSeconds, short.cpuSeconds, "CPU-s")
    }`;
    return [
      atMost("time against the short beam", long.seconds / short.seconds, 13, { detail }),
      ...stageRows(long),
      holds(
        "the slow pulsar and the burst are found",
        [slow, burst].every((one) => candidateOf(long, one)),
        `${brief(long.memoryMb)} MB of memory`,
      ),
    ];
  },
};
