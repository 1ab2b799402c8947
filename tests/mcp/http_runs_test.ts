import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { connectOverHttp } from "../../lib/mcp/http_client.ts";
import { dockerTestEnv, NEEDS_DOCKER } from "../sandbox/image.ts";
import { series, until } from "../sandbox/support.ts";
import { startHttpServer } from "../support/http_server.ts";
import { testWith } from "../support/tiers.ts";

testWith(NEEDS_DOCKER, "HTTP clients share one queue, and a run outlives its client", async () => {
  const env = {
    ...await dockerTestEnv(),
    PATH: Deno.env.get("PATH"),
    PRESTO_MAX_CONCURRENT_RUNS: "1",
  };
  await using server = await startHttpServer({ env });
  const leaving = await connectOverHttp({ url: server.url });
  await using staying = await connectOverHttp({ url: server.url });
  const look = (run_id) => staying.call("wait_for_run", { run_id, timeout_s: 0 });

  const dropped = assert.rejects(leaving.call("realfft", await series(server.home, "hold")));
  const heldId = await until("the first run", async () => {
    return (await staying.call("list_runs")).result[0]?.run_id;
  });
  const started = server.home.path("runs", heldId, "scratch", "started");
  await until("its program", () => existsSync(started));
  await leaving[Symbol.asyncDispose]();
  await dropped;

  const next = { ...await series(server.home, "next"), background: true };
  const { run_id: nextId } = await staying.call("realfft", next);
  await until("the queue", async () => (await look(nextId)).progress?.stage === "queued");
  assert.equal((await look(heldId)).status, "RUNNING");

  assert.equal((await staying.call("cancel_run", { run_id: heldId })).error_code, "CANCELLED");
  const finished = await staying.call("wait_for_run", { run_id: nextId, timeout_s: 300 });
  assert.equal(finished.status, "SUCCESS");
});
