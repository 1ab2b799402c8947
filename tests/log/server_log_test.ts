import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { REDACTED, Redactor } from "../../lib/log/redaction.ts";
import { removeOldStarts, RotatingLog } from "../../lib/log/server_files.ts";
import { formatStatus } from "../../lib/log/timeline.ts";
import { makeHome } from "../support/home.ts";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const workflow_run_id = "20260101T000000Z-GROUPS";
const KEY = `sk-${"a".repeat(20)}`;

const read = (path) => readFileSync(path, "utf8");
const records = (path) => read(path).trim().split("\n").map((line) => JSON.parse(line));

test("a workflow is logged once, across restarts, without secrets", async () => {
  await using home = await makeHome();
  const input_file = await home.simulate("a.fil", { numSamples: 64 });
  let stderr;
  {
    await using server = await startServer({ home });
    await server.call("list_data_files", { workflow_run_id, api_key: "hunter2" });
    await server.refusal("inspect_artifacts", { run_id: `${KEY}\nforged`, workflow_run_id });
    await server.call("list_runs", {});
    stderr = server.stderr;
  }
  {
    const env = { ...WITHOUT_PRESTO, PRESTO_MCP_LOG_LEVEL: "WARNING" };
    await using server = await startServer({ home, env });
    await server.refusal("readfile", { input_file, workflow_run_id });
  }
  const at = (name) => home.path("logs/runs", workflow_run_id, name);
  const calls = records(at("tool_calls.jsonl"));
  assert.deepEqual(calls.map((call) => call.status), ["completed", "failed", "failed"]);
  assert.ok(calls.every((call) => call.started_at <= call.finished_at));
  assert.equal(calls[0].input_summary.api_key, REDACTED);
  const errors = records(at("errors.jsonl"));
  assert.deepEqual([errors.length, errors[0].error_type], [2, "BAD_RUN_ID"]);
  assert.match(errors[0].recovery_hint, /presto_list_runs/);
  assert.equal(JSON.parse(read(at("timeline.json"))).entries.length, 6);
  assert.match(read(at("status.md")), /\| 3 \| presto.readfile \| input_file=a.fil \| failed \|/);
  assert.match(
    read(at("run.log")),
    /^\S+\+00:00 INFO tool_call_started tool=presto.list_data_files call=\S+ - /,
  );
  const latest = records(home.path("logs/server/latest.jsonl"));
  assert.ok(latest.every(({ level }) => level !== "INFO"), "latest.* holds the last start alone");
  assert.ok(latest.some(({ event_type }) => event_type === "tool_call_failed"));
  assert.equal(readdirSync(home.path("logs/runs")).length, 2, "the ungrouped call has a folder");
  const files = readdirSync(home.path("logs"), { recursive: true }).filter((name) =>
    /\.(log|jsonl?|md)$/.test(name)
  );
  for (const text of [stderr(), ...files.map((name) => read(home.path("logs", name)))]) {
    assert.doesNotMatch(text, /hunter2|sk-aaaa|^forged/m);
  }
});

test("logs that cannot be written fail no call", async () => {
  await using home = await makeHome();
  await Deno.writeTextFile(home.path("logs"), "a file where the folder should be");
  let stderr;
  {
    await using server = await startServer({ home });
    assert.equal((await server.call("list_data_files", {})).count, 0);
    stderr = server.stderr;
  }
  assert.equal(stderr().match(/a log cannot be written/g).length, 1);
});

test("a log rotates through ten backups, and only old starts that have ended are removed", async () => {
  await using home = await makeHome();
  const start = (day) => `server-202601${day}T000000Z-AAAAAA.log`;
  using log = await RotatingLog.open(home.path(start("01")), home.path("latest.log"), 10);
  for (let at = 10; at < 25; at++) await log.append([`line ${at}\n`]);
  assert.deepEqual(
    [start("01"), `${start("01")}.10`, "latest.log"].map((name) => read(home.path(name))),
    ["line 24\n", "line 14\n", "line 24\n"],
  );
  for (const name of [start("02"), `${start("02")}.1`, start("03")]) {
    await Deno.writeTextFile(home.path(name), "");
  }
  await removeOldStarts(home.dir, 1);
  const left = readdirSync(home.dir).filter((name) => name.startsWith("server-"));
  assert.deepEqual([left.length, left.some((name) => name.includes("0102T"))], [12, false]);
});

test("a run in the background stays queued after its call has returned", () => {
  const entry = (event_type, status) => (
    {
      timestamp: "",
      event_type,
      name: "presto.search",
      status,
      duration_ms: null,
      detail: { tool_call_id: "a" },
    }
  );
  const entries = [
    entry("tool_call_started", "running"),
    entry("step_queued", "queued"),
    entry("tool_call_completed", "completed"),
  ];
  assert.match(formatStatus("w", entries), /\| queued \|/);
  assert.match(
    formatStatus("w", [...entries, entry("step_failed", "cancelled")]),
    /\| cancelled \|/,
  );
});

test("redaction knows keys, patterns, flags and the server's own token, and bounds sizes", () => {
  const redact = new Redactor(["open sesame"]);
  const secrets = [
    "Bearer x.y",
    KEY,
    `ghp_${"b".repeat(20)}`,
    "open sesame",
    "PASSWORD=x.y",
    "s3://me:x.y@host",
  ];
  for (const secret of secrets) {
    assert.doesNotMatch(redact.text(`a ${secret} z`), /x\.y|aaaa|bbbb|sesame/);
  }
  assert.equal(redact.text("task-0123456789abcdefgh.fil"), "task-0123456789abcdefgh.fil");
  assert.doesNotMatch(redact.text(`${" ".repeat(1990)}${KEY}`), /aaa/);
  assert.deepEqual(redact.value({ a: [{ "Session-Key": 1, dm: 2 }] }), {
    a: [{ "Session-Key": REDACTED, dm: 2 }],
  });
  assert.deepEqual(redact.argv(["x", "--token", "y", "z".repeat(500)]), [
    "x",
    "--token",
    REDACTED,
    `${"z".repeat(120)}…`,
  ]);
  assert.equal(redact.value(Array(80).fill(0)).length, 51);
  assert.equal(redact.tail("line\n".repeat(100)).split("\n").length, 41);
});
