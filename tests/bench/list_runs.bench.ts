import assert from "node:assert/strict";
import { startServer } from "../support/server.ts";
import { against, atMost, medianSeconds } from "./benchmark.ts";

/** Copies of one real run's manifest, a minute apart. */
async function fillWithRuns(server, count) {
  const { run_id } = await server.run("inject_signal", { dm: 10, snr: 10, time_s: 1 });
  const manifest = await Deno.readTextFile(server.home.path("runs", run_id, "manifest.json"));
  for (let minute = 1; minute < count; minute++) {
    const time = new Date(Date.UTC(2025, 0, 1, 0, minute)).toISOString().replace(/[-:]|\.000/g, "");
    const folder = server.home.path("runs", `${time}-AAAAAA`);
    await Deno.mkdir(folder);
    const text = manifest.replaceAll(run_id, `${time}-AAAAAA`);
    await Deno.writeTextFile(`${folder}/manifest.json`, text);
  }
  return async () => assert.equal((await server.connection.call("list_runs")).result.length, 50);
}

export default {
  title: "list_runs with 20,000 runs against 200",
  async run({ isReduced }) {
    await using small = await startServer();
    await using large = await startServer();
    const lists = [
      await fillWithRuns(large, isReduced ? 500 : 20_000),
      await fillWithRuns(small, 200),
    ];
    const [many, few] = await medianSeconds(isReduced ? 3 : 21, ...lists);
    return [atMost("time", many / few, 5, { detail: against(1000 * many, 1000 * few, "ms") })];
  },
};
