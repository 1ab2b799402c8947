import { randomBytes } from "node:crypto";
import { writeAll } from "../../lib/files.ts";
import { startServer } from "../support/server.ts";
import { atMost, brief, timed } from "./benchmark.ts";
import { NEEDS_PROC, peakMemoryMb } from "./gauges.ts";

const BLOCK_BYTES = 2 ** 24;

export default {
  title: "the built-in engine on a 4 GB file",
  needs: NEEDS_PROC,
  async run({ isReduced }) {
    await using server = await startServer();
    const band = { numChannels: 1024, channelWidthMhz: 0.25, sampleTimeS: 64e-6, numSamples: 0 };
    const input_file = await server.home.simulate("large.fil", band);
    // Uniform noise, since simulating this much would take longer than searching it.
    using file = await Deno.open(server.home.path("data", input_file), { append: true });
    const numBlocks = isReduced ? 1 : 256;
    for (let block = 0; block < numBlocks; block++) await writeAll(file, randomBytes(BLOCK_BYTES));
    const args = { engine: "builtin", input_file, dm_high: isReduced ? 6 : 198, dm_step: 2 };
    const { seconds } = await timed(() => server.run("search", args));
    const detail = `${brief(numBlocks * BLOCK_BYTES / 1e6)} MB searched in ${brief(seconds)} s`;
    return [atMost("peak memory", await peakMemoryMb(server), 1000, { unit: "MB", detail })];
  },
};
