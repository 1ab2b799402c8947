import { makeHome } from "../support/home.ts";
import { candidateOf, searchBeam, signalsOf, surveyBeam } from "./beam.ts";
import { atMost, brief, holds } from "./benchmark.ts";
import { NEEDS_PROC } from "./gauges.ts";

const ALLOWED_MB = 2000;

export default {
  title: "the built-in engine on an 8-bit survey beam of 8.6 GB, with 2 GB of memory allowed",
  needs: NEEDS_PROC,
  async run({ isReduced, cache }) {
    await using home = await makeHome();
    const beam = await surveyBeam(home, {
      numSamples: 2 ** (isReduced ? 17 : 23),
      bitsPerSample: 8,
      cache,
    });
    // Memory follows the length of a series and zmax, so a few DMs will do.
    const args = { dm_low: 56, dm_high: 76, dm_step: 0.5 };
    const found = await searchBeam(beam, args, { PRESTO_DEFAULT_MEMORY_MB: `${ALLOWED_MB}` });
    const detail = `${brief(found.seconds)} s; the plan said ${found.plan.estimated_memory_mb} MB`;
    const { slow, burst } = signalsOf(beam.numSamples);
    return [
      atMost("peak memory", found.memoryMb, ALLOWED_MB, { unit: "MB", detail }),
      holds(
        "the slow pulsar and the burst are found",
        [slow, burst].every((one) => candidateOf(found, one)),
      ),
    ];
  },
};
