import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { resolve } from "path";
import { parseEnvFile } from "../../lib/config/env_file.ts";
import { loadSettings, parseSettings } from "../../lib/config/settings.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

test("a .env as Windows saves it reads like a clean one", async () => {
  await using home = await makeHome();
  const read = async (content) => {
    await Deno.writeFile(home.path(".env"), Buffer.from(content));
    return await loadSettings(home.dir, {});
  };
  const clean = await read("PRESTO_DATA_DIR=./new/raw data\nPRESTO_DEFAULT_CPUS=3\n");
  assert.equal(clean.dataDir, home.path("new", "raw data"));
  assert.equal(clean.cpus, 3);
  const windows =
    "\ufeffPRESTO_DATA_DIR = \".\\new\\raw data\"\r\n# note\r\nexport PRESTO_DEFAULT_CPUS='3' \r\n";
  const utf16 = Buffer.from(windows, "utf16le");
  for (const content of [windows, utf16, Buffer.from(utf16).swap16()]) {
    assert.deepEqual(await read(content), clean);
  }
  const western = (text) => Buffer.from(text, "latin1");
  assert.equal((await read(western("# données\nPRESTO_DEFAULT_CPUS=3\n"))).cpus, 3);
  for (const content of [utf16.subarray(2), western("PRESTO_DATA_DIR=./données\n")]) {
    await assert.rejects(read(content), /save it as UTF-8/);
  }
});

test("backslashes in a quoted value stay as they are", () => {
  assert.deepEqual(parseEnvFile('A="C:\\new\\table\\"\nB=1'), { A: "C:\\new\\table\\", B: "1" });
});

test("the environment wins over .env", async () => {
  await using home = await makeHome();
  await Deno.writeTextFile(home.path(".env"), "PRESTO_IMAGE=a\nPRESTO_TOOL_PROFILE=' Core '");
  const { image, toolProfile } = await loadSettings(home.dir, { PRESTO_IMAGE: "b" });
  assert.deepEqual([image, toolProfile], ["b", "core"]);
});

async function settingsFrom(text, environment = {}, name = ".env") {
  await using home = await makeHome();
  await Deno.writeTextFile(home.path(name), text);
  return await loadSettings(home.dir, environment);
}

test("a line of .env that sets nothing is named, without its value", async () => {
  const { warnings } = await settingsFrom([
    "PRESTO_IMGAE=a",
    "presto_runtime=podman",
    "PRESTO_HTTP_TOKEN: hunter2",
    "set PRESTO_DATA_DIR=d",
    "# PRESTO_NOTHING=1",
    "export PRESTO_DEFAULT_CPUS = 2",
    "PRESTO=/opt/PRESTO_5",
  ].join("\r\n"));
  assert.deepEqual(warnings, [
    "Line 1 of .env is ignored: there is no setting PRESTO_IMGAE; the nearest is PRESTO_IMAGE.",
    "Line 2 of .env is ignored: there is no setting presto_runtime; the nearest is PRESTO_RUNTIME.",
    "Line 3 of .env is ignored: write PRESTO_HTTP_TOKEN=VALUE.",
    "Line 4 of .env is ignored: write PRESTO_DATA_DIR=VALUE.",
  ]);
  const byNotepad = await settingsFrom("PRESTO_IMAGE=a", {}, ".env.txt");
  assert.match(byNotepad.warnings.join(), /\.env\.txt is ignored: rename it/);
});

test("variables in .env are filled in, and one that is not set never names a folder", async () => {
  const text = "WORK=$SCRATCH/me\nPRESTO_RUNS_DIR=${WORK}_runs\nPRESTO_DATA_DIR=/c$new/$USER\n" +
    "PRESTO_HTTP_TOKEN=$USER\nOTHER=$UNSET";
  const { runsDir, dataDir, httpToken } = await settingsFrom(text, { SCRATCH: "/s", USER: "u" });
  assert.deepEqual([runsDir, dataDir, httpToken], [
    resolve("/s/me_runs"),
    resolve("/c$new/u"),
    "$USER",
  ]);
  await assert.rejects(settingsFrom(text, { USER: "u" }), {
    code: "BAD_SETTING",
    message: /PRESTO_RUNS_DIR.*\$SCRATCH/,
  });
  const overridden = await settingsFrom("PRESTO_RUNS_DIR=$UNSET", { PRESTO_RUNS_DIR: "/$r" });
  assert.equal(overridden.runsDir, resolve("/$r"));
});

test("a bad value names the variable and what is allowed", () => {
  const bad = [
    [
      { PRESTO_MAX_CONCURRENT_RUNS: "0" },
      /PRESTO_MAX_CONCURRENT_RUNS is "0"; allowed: a whole number from 1 up/,
    ],
    [{ PRESTO_DEFAULT_CPUS: "four" }, /PRESTO_DEFAULT_CPUS is "four"/],
    [{ PRESTO_RUNTIME: "lxc" }, /allowed: docker, podman, apptainer, bwrap, host/],
    [{ PRESTO_IMAGE: "--privileged" }, /PRESTO_IMAGE/],
  ];
  for (const [environment, message] of bad) {
    assert.throws(() => parseSettings(resolve("/home"), environment), {
      code: "BAD_SETTING",
      message,
    });
  }
});

test("words that the Python server let pass give its value and a warning", () => {
  const settings = parseSettings(resolve("/home"), {
    PRESTO_TOOL_PROFILE: "everything",
    PRESTO_MCP_JSON_LOGS: "maybe",
  });
  assert.deepEqual([settings.toolProfile, settings.jsonLogs, settings.warnings.length], [
    "all",
    true,
    2,
  ]);
  assert.match(settings.warnings[0], /PRESTO_TOOL_PROFILE is "everything"; allowed: all, survey/);
});

test("children get the runtime's variables and no secret", () => {
  const environment = {
    PATH: "/bin",
    DOCKER_HOST: "unix:///s",
    API_KEY: "k",
    PRESTO_HTTP_TOKEN: "t",
    TEMPO2: "/t",
  };
  assert.deepEqual(parseSettings(resolve("/home"), environment).childEnv, {
    PATH: "/bin",
    DOCKER_HOST: "unix:///s",
  });
  assert.equal(
    parseSettings(resolve("/home"), { ...environment, PRESTO_RUNTIME: "host" }).childEnv.TEMPO2,
    "/t",
  );
});

test("jobs inherit nothing of a job that the server runs in, and a local PRESTO no credentials", () => {
  const client = { SLURM_CONF: "/c", SLURM_JWT: "j" };
  const engine = { APPTAINER_DOCKER_PASSWORD: "p", CONTAINER_HOST: "unix:///s" };
  const shell = { ...client, ...engine, SLURM_ARRAY_TASK_ID: "7", SLURM_MEM_PER_CPU: "100" };
  const passed = (PRESTO_RUNTIME, PRESTO_SCHEDULER) =>
    parseSettings(resolve("/home"), { ...shell, PRESTO_RUNTIME, PRESTO_SCHEDULER }).childEnv;
  assert.deepEqual(passed("apptainer", "slurm"), { ...client, ...engine });
  assert.deepEqual(passed("bwrap", "slurm"), client);
  assert.deepEqual(passed("bwrap", "local"), {});
});
