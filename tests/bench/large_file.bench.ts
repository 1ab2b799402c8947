import assert from "node:assert/strict";
import { startServer } from "../support/server.ts";
import { against, atMost, medianSeconds } from "./benchmark.ts";
import { NEEDS_PROC, peakMemoryMb } from "./gauges.ts";

export default {
  title: "inspect_file on a 50 GB file against an 8 MB one",
  needs: NEEDS_PROC,
  async run({ isReduced }) {
    await using server = await startServer();
    const files = [
      await server.home.simulate("large.fil"),
      await server.home.simulate("small.fil"),
    ];
    // The rest is a hole, which takes no disk and would still take long to read.
    await Deno.truncate(server.home.path("data", files[0]), 50e9);
    const inspect = (file) => server.call("inspect_file", { file });
    assert.ok((await inspect(files[0])).fields.duration_s > 1e5);
    const calls = files.map((file) => () => inspect(file));
    const [large, small] = await medianSeconds(isReduced ? 3 : 21, ...calls);
    return [
      atMost("time", large / small, 2, { detail: against(1000 * large, 1000 * small, "ms") }),
      atMost("the server's peak memory", await peakMemoryMb(server), 200, { unit: "MB" }),
    ];
  },
};
