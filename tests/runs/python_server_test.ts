import assert from "node:assert/strict";
import { assertNear } from "../support/assertions.ts";
import { makeHome } from "../support/home.ts";
import { pythonSeries, writePythonRun } from "../support/python_runs.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const [DONE, STALE, LIVE, BROKEN] = ["AAAAAA", "BBBBBB", "CCCCCC", "DDDDDD"].map((end) =>
  `20260105T100000Z-${end}`
);
const PYTHON_ENV = `PRESTO_IMAGE=alex88ridolfi/presto5:png
PRESTO_DATA_DIR=./data
PRESTO_RUNS_DIR=./runs
PRESTO_DEFAULT_CPUS=4.0
PRESTO_NETWORK=none
PRESTO_PYTHON_BIN=
PRESTO_AUTO_START_DOCKER=False
PRESTO_MCP_LOG_LEVEL=info
PRESTO_LOGS_DIR=./old-logs
PRESTO_EXPORT_CLASSES=final
`;

test("the Python server's .env and runs work unchanged", async () => {
  await using home = await makeHome();
  await Deno.writeTextFile(home.path(".env"), PYTHON_ENV);
  const written = await writePythonRun(home, DONE, { a_later_key: 1 }, pythonSeries());
  const running = { status: "RUNNING", exit_code: null, finished_at: null, duration_s: null };
  await writePythonRun(home, STALE, running);
  await writePythonRun(home, LIVE, { ...running, started_at: new Date().toISOString() });
  await writePythonRun(home, BROKEN, { tool: undefined });
  await Deno.writeTextFile(home.path("runs", "INDEX.md"), "# Runs\n");
  const before = await Deno.readTextFile(home.path("runs", STALE, "manifest.json"));
  await using server = await startServer({ home });

  const rows = (await server.connection.call("list_runs")).result;
  assert.deepEqual(rows.map((row) => [row.run_id, row.status]), [[LIVE, "RUNNING"], [
    STALE,
    "FAILED",
  ], [DONE, "SUCCESS"]]);
  assert.equal(rows[2].label, "obs__prepdata");
  const manifest = await server.connection.call("get_run_manifest", { run_id: DONE });
  assert.deepEqual({ ...manifest, ...written }, manifest);
  assert.equal(
    (await server.call("get_run_manifest", { run_id: STALE })).error,
    "run appears stale: status RUNNING exceeded timeout_s=1800",
  );
  assert.match(
    await server.refusal("get_run_manifest", { run_id: BROKEN }),
    /^BAD_MANIFEST: .*tool/,
  );
  const summary = await server.call("summarize_run", { run_id: DONE });
  assert.deepEqual(summary.next_suggested_tools, ["presto_single_pulse_search", "presto_realfft"]);
  assert.equal((await server.call("validate_environment")).checks[0].status, "OK");

  const found = await server.run("search", {
    input_file: `${DONE}/artifacts/prep.dat`,
    engine: "builtin",
  });
  assertNear(onlyStrong(found).period_sec, 0.0417, 1e-5);
  assert.deepEqual((await server.call("get_run_manifest", { run_id: found.run_id })).parent_runs, [
    DONE,
  ]);
  assert.equal(await Deno.readTextFile(home.path("runs", STALE, "manifest.json")), before);
});
