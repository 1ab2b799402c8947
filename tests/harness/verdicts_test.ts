import assert from "node:assert/strict";
import { loadConfig } from "../../lib/harness/config/load.ts";
import { compareMetrics } from "../../lib/harness/runs/compare.ts";
import { worst } from "../../lib/harness/terms.ts";
import { assertNear } from "../support/assertions.ts";
import { test, testWith } from "../support/tiers.ts";
import { answer, makeWorkspace, NEEDS_POSIX, PASS, sh } from "./support.ts";

const ok = { name: "ok", status: "passed" };
const OUTCOMES = {
  good: [PASS, "passed"],
  silent: ["true", "unverified"],
  crashed: [`${PASS}; exit 3`, "failed"],
  garbled: ['echo { > "$ECHO_RESULT"', "blocked"],
  unreadable: ['mkdir "$ECHO_RESULT"', "blocked"],
  unproved: [answer({ status: "passed" }), "unverified"],
  excused: [answer({ ...ok, checks: [{ ...ok, status: "not_applicable" }] }), "unverified"],
  contradicted: [answer({ ...ok, checks: [ok, { name: "other", status: "failed" }] }), "failed"],
  doubled: [answer({ ...ok, checks: [ok, ok] }), "blocked"],
  lost: [answer({ ...ok, checks: [ok], artifacts: ["absent.png"] }), "blocked"],
  outside: [answer({ ...ok, checks: [ok], artifacts: ["../run.json"] }), "blocked"],
};

testWith(NEEDS_POSIX, "each way an adapter can end has its own verdict", async () => {
  const names = Object.keys(OUTCOMES);
  const branches = names.map((name) => `*'"${name}"'*) ${OUTCOMES[name][0]};;`).join("\n");
  await using workspace = await makeWorkspace({
    cases: {
      all: {
        command: sh(`case "$(cat "$ECHO_REQUEST")" in\n${branches}\nesac`),
        required_checks: ["ok"],
        variants: Object.fromEntries(names.map((name) => [name, {}])),
      },
      unchecked: { command: sh(PASS) },
      plain: { command: ["true"], protocol: "command" },
      slow: { command: ["sleep", "600"], timeout: 0.2 },
    },
  });
  const { code, json } = await workspace.harness(`verify run all --variants ${names.join(" ")}`);
  assert.deepEqual(json.map((run) => run.status), names.map((name) => OUTCOMES[name][1]));
  assert.equal(code, 1, "a failure outranks a block");

  const unchecked = await workspace.harness("verify run unchecked");
  assert.deepEqual([unchecked.code, unchecked.json[0].status], [2, "unverified"]);
  const plain = await workspace.harness("verify run plain");
  assert.deepEqual([plain.code, plain.json[0].scope], [0, "command"]);
  const [slow] = (await workspace.harness("lab run slow")).json;
  assert.deepEqual([slow.status, slow.reason, slow.cleanup], [
    "failed",
    "timeout",
    "local_process_only",
  ]);

  const listed = await workspace.harness("runs list --limit 2");
  assert.deepEqual([listed.code, listed.json.map((run) => run.case)], [0, ["plain", "slow"]]);
  assert.equal((await workspace.harness("runs prune --keep 1")).json.removed.length, 13);
});

test("no checks at all, or a status that is unknown, is no pass", () => {
  assert.equal(worst([]), "unverified");
  assert.equal(worst(["passed", "running"]), "unverified");
  assert.equal(worst(["passed", "not_applicable"]), "passed");
  assert.equal(worst(["blocked", "interrupted", "failed"]), "interrupted");
});

test("a mistake in the configuration is named", async () => {
  await using workspace = await makeWorkspace({});
  const command = ["true"];
  const service = (depends) => ({ command, depends, resource_id: "r", ready: { command } });
  for (
    const [config, message] of [
      [{ cases: { a: { command, require_checks: ["x"] } } }, /cases\.a: .*require_checks/],
      [{ default_environment: "lokal" }, /no environment "lokal"/],
      [{ cases: { a: { command, services: ["db"] } } }, /no service "db"/],
      [{ services: { a: service(["b"]), b: service(["a"]) } }, /a > b > a/],
      [{ services: { a: { command, ready: { command } } } }, /so that it can be locked/],
      [{ browser: { image: "playwright:latest" } }, /fixed tag/],
    ]
  ) {
    await workspace.configure(config);
    await assert.rejects(loadConfig(workspace.dir), message);
  }
});

test("local settings and then the environment win, in files saved on Windows too", async () => {
  await using workspace = await makeWorkspace({
    cases: { a: { command: ["x", "y"], inputs: { kept: 1, level: 1 } } },
    environments: { site: { cases: { a: { inputs: { level: 3 } } } } },
  });
  await Deno.mkdir(workspace.path(".echo-kit"));
  const local = '\ufeff[cases.a]\r\ncommand = ["z"]\r\ninputs = { level = 2 }\r\n';
  await Deno.writeTextFile(workspace.path(".echo-kit", "local.toml"), local);
  assert.equal((await loadConfig(workspace.dir)).config.cases.a.inputs.level, 2);
  const { command, inputs } = (await loadConfig(workspace.dir, "site")).config.cases.a;
  assert.deepEqual([command, inputs], [["z"], { kept: 1, level: 3 }]);
});

test("a comparison gives the paired interval and judges by the tolerance", () => {
  const runs = (values) => values.map((snr) => ({ metrics: { snr } }));
  const compare = (right, absolute) =>
    compareMetrics(runs([10, 20, 30]), runs(right), { snr: { absolute, relative: 0 } })[0];
  const { left, delta, delta_interval, verdict } = compare([11, 22, 33], 1.5);
  assert.deepEqual([left, delta, verdict], [{ n: 3, mean: 20, spread: 10 }, 2, "failed"]);
  assertNear(delta_interval[1], 2 + 4.303 / Math.sqrt(3), 1e-3);
  assert.equal(compare([11, 22, 33], 2).verdict, "passed");
  assert.equal(compare([20, undefined, 20], 2).verdict, "unverified");
});
