import assert from "node:assert/strict";
import { join } from "path";
import { readJson } from "../../lib/files.ts";
import { runShort } from "../../lib/sandbox/process.ts";
import { dockerTestEnv, NEEDS_DOCKER } from "../sandbox/image.ts";
import { NEEDS_PACK, packedFile } from "../support/packed.ts";
import { cleanEnv, WITHOUT_PRESTO } from "../support/server.ts";
import { onPath, test, testWith } from "../support/tiers.ts";
import { makeWorkspace, until } from "./support.ts";
import { ENGINES } from "../../lib/search/engines/index.ts";

const statuses = ({ runs }) => Object.fromEntries(runs.map((run) => [run.case, run.status]));

testWith(
  NEEDS_PACK,
  "the packed file verifies its built-in engine and seals the proof",
  async () => {
    await using home = await makeWorkspace(null);
    const env = cleanEnv({ ...home.env, XDG_CACHE_HOME: home.path("cache") });
    const program = [await packedFile(), "--directory", home.dir];
    const run = (...args) => runShort([...program, ...args], env, { timeoutSeconds: 900 });
    const { code, stdout, stderr } = await run("verify", "--engine", "builtin", "--json");
    assert.equal(code, 0, stdout + stderr);
    const bundle = JSON.parse(stdout);
    const { report, ...others } = statuses(bundle);
    assert.deepEqual(others, {
      pulsar: "passed",
      binary: "passed",
      burst: "passed",
      noise: "passed",
      http: "passed",
    });
    assert.ok(report === "passed" || (bundle.not_covered.report && !await onPath("chromium")));
    const check = () => run("harness", "runs", "check", bundle.evidence, "--digest", bundle.digest);
    assert.equal((await check()).code, 0);
    await Deno.writeTextFile(join(bundle.evidence, "runs", bundle.runs[0].id, "run.json"), "{}");
    assert.equal((await check()).code, 1);
  },
);

test("without PRESTO verify is blocked, and a missing browser is not covered", async () => {
  await using home = await makeWorkspace(null, WITHOUT_PRESTO);
  const { code, json } = await home.startCommand(["verify", "--json"]).ended;
  const { http, ...others } = statuses(json);
  assert.deepEqual([code, http, [...new Set(Object.values(others))]], [2, "passed", ["blocked"]]);
  assert.match(json.runs[0].reason, /^DOCKER_CLI_MISSING/);
  assert.match(json.not_covered.report, /no Chromium/);
  const record = await readJson(join(json.evidence, "runs", json.runs[0].id, "run.json"));
  assert.equal(record.cleanup, "confirmed");
});

test("a comparison of settings fails where one of them loses the pulsar", async () => {
  await using home = await makeWorkspace(null, WITHOUT_PRESTO);
  const settings = ['{"mode":"periodic"}', '{"mode":"periodic","min_period_s":1}'];
  const flags = ["--engine", "builtin", "--repeat", "1", "--json"];
  const { code, json } = await home.startCommand(["verify", "settings", ...settings, ...flags])
    .ended;
  assert.deepEqual([code, json.runs.map((run) => run.metrics.recovered)], [1, [1, 0]]);
});

test("a comparison that could compare nothing is blocked, and never passes", async () => {
  await using home = await makeWorkspace(null, WITHOUT_PRESTO);
  async function blockedBy(args, env) {
    const { code, text } = await home.startCommand(["verify", ...args, "--repeat=1"], env).ended;
    assert.equal(code, 2, text);
    return text;
  }
  assert.match(await blockedBy(["images", "a:1", "b:2"], { PRESTO_RUNTIME: "host" }), /no image/);
  assert.match(await blockedBy(["images", "a:1", ""]), /name is empty/);
  assert.match(await blockedBy(["settings", "{}", '{"input_file":"a.fil"}']), /input_file is set/);
  const refused = ['{"engine":"builtin","numharm":-1}', '{"engine":"builtin","dm_low":99}'];
  assert.match(await blockedBy(["settings", ...refused]), /BAD_SETTING.*numharm[^]*BAD_SETTING/);
});

testWith(NEEDS_DOCKER, "Ctrl-C during verify's search leaves no container", async () => {
  // Only the search's first command hangs: the health check tries these programs too.
  const script = '#!/bin/sh\nif test "$1" = -blocks; then exec sleep 600; fi\n';
  const standIns = ENGINES.presto.needs.programs.map((name) => [name, script]);
  const image = await dockerTestEnv(Object.fromEntries(standIns));
  const env = { DOCKER_HOST: Deno.env.get("DOCKER_HOST") ?? "", ...image };
  await using home = await makeWorkspace(null, env);
  const list = [
    "docker",
    "ps",
    "-a",
    `--filter=ancestor=${image.PRESTO_IMAGE}`,
    "--format={{.Names}}",
  ];
  const containers = async () => (await runShort(list, Deno.env.toObject())).stdout;
  const { child, ended } = home.startCommand(["verify", "--json"]);
  await until(async () => /^presto-\d/m.test(await containers()));
  child.kill("SIGINT");
  const { code, json } = await ended;
  assert.deepEqual([code, statuses(json)], [130, { pulsar: "interrupted" }]);
  assert.equal(await containers(), "");
});

testWith(NEEDS_DOCKER, "the isolation checks pass in Docker and fail with no sandbox", async () => {
  const env = { DOCKER_HOST: Deno.env.get("DOCKER_HOST") ?? "" };
  await using workspace = await makeWorkspace(null, env);
  const inputs = { home: workspace.dir, engine: "presto" };
  const under = (env) => ({ command: ["{self}", "verify", "adapter", "isolation"], env, inputs });
  const [docker, host] = [under(await dockerTestEnv()), under({ PRESTO_RUNTIME: "host" })];
  await workspace.configure({ cases: { docker, host } });
  const confined = await workspace.harness("lab run docker");
  assert.equal(confined.code, 0, confined.text);
  const { code, json: [{ checks }] } = await workspace.harness("lab run host");
  const failed = checks.filter(({ status }) => status === "failed").map(({ name }) => name);
  assert.deepEqual([code, ...failed.slice(0, 3)], [
    1,
    "no_network",
    "inputs_read_only",
    "host_files_hidden",
  ]);
});
