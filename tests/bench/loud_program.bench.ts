import assert from "node:assert/strict";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { onPath } from "../support/tiers.ts";
import { atMost, brief, timed } from "./benchmark.ts";
import { NEEDS_PROC, peakMemoryMb } from "./gauges.ts";

export default {
  title: "a program that prints 1 GB",
  needs: { ...NEEDS_PROC, python3: await onPath("python3") },
  async run({ isReduced }) {
    await using home = await makeHome();
    const bytes = isReduced ? 2e7 : 1e9;
    await Deno.mkdir(home.path("bin"));
    const script = `#!/bin/sh\nyes 'a line of output' | head -c ${bytes}\ntouch ${
      home.path("done")
    }\n`;
    await Deno.writeTextFile(home.path("bin", "readfile"), script, { mode: 0o755 });
    const env = { PRESTO_RUNTIME: "host", PATH: `${home.path("bin")}:${Deno.env.get("PATH")}` };
    await using server = await startServer({ home, env });
    const input_file = await home.simulate("raw.fil", { numSamples: 100 });
    const { seconds } = await timed(() => server.connection.call("readfile", { input_file }));
    assert.ok((await Deno.stat(home.path("done"))).isFile, "the program ran to its end");
    const detail = `${bytes / 1e6} MB in ${brief(seconds)} s`;
    return [
      atMost("the server's peak memory", await peakMemoryMb(server), 200, { unit: "MB", detail }),
    ];
  },
};
