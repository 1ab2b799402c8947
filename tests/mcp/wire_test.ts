import assert from "node:assert/strict";
import { selfCommand } from "../../lib/config/installation.ts";
import { textOf } from "../../lib/mcp/client.ts";
import { makeHome } from "../support/home.ts";
import { cleanEnv, startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { test } from "../support/tiers.ts";

async function pipeThrough(input, env = {}) {
  await using home = await makeHome();
  const [program, ...args] = selfCommand();
  const child = new Deno.Command(program, {
    args: [...args, "--directory", home.dir],
    env: cleanEnv({ ...WITHOUT_PRESTO, ...env }),
    clearEnv: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const [{ code, stdout, stderr }] = await Promise.all([
    child.output(),
    new Blob([input]).stream().pipeTo(child.stdin).catch(() => {}),
  ]);
  const lines = new TextDecoder().decode(stdout).split("\n").filter(Boolean);
  return {
    code,
    messages: lines.map((line) => JSON.parse(line)),
    stderr: new TextDecoder().decode(stderr),
  };
}

test("stdout holds protocol only; blank, broken and huge lines do not stop the server", async () => {
  const ping = (id) => JSON.stringify({ jsonrpc: "2.0", id, method: "ping" });
  const { code, messages } = await pipeThrough(
    `\n \r\n${ping(1)}\r\n{oops\n${"x".repeat(5 * 2 ** 20)}\n${ping(2)}`,
  );
  assert.equal(code, 0);
  assert.deepEqual(messages.filter((m) => m.result).map((m) => m.id), [1, 2]);
  assert.deepEqual(messages.filter((m) => m.error).map((m) => m.error.code), [-32700, -32600]);
});

test("an unusable setting ends the server with status 2 and a banner", async () => {
  const { code, messages, stderr } = await pipeThrough("", { PRESTO_DEFAULT_CPUS: "many" });
  assert.deepEqual([code, messages], [2, []]);
  assert.match(stderr, /Problem: PRESTO_DEFAULT_CPUS is "many".*\nCode: +BAD_SETTING/);
});

test("calls are lenient, and results fit", async () => {
  await using server = await startServer();
  for (let at = 0; at < 300; at++) await server.home.write(`beam-${at}.fil`, "x");
  const lenient = await server.call("list_data_files", {
    limit: "2.0",
    extensions: "fil",
    include_hidden: null,
    limt: 1,
  });
  assert.equal(lenient.count, 2);
  assert.match(lenient.warnings[0], /"limt" was ignored; the nearest known one is limit/);
  const cut = await server.connection.callRaw("presto_list_data_files", { limit: 1000 });
  assert.ok(textOf(cut).length <= 20_000);
  assert.deepEqual(JSON.parse(textOf(cut)), cut.structuredContent);
  assert.match(cut.structuredContent.warnings[0], /^Cut to fit: files to \d+ of 300/);
  assert.equal(
    (await server.connection.call("list_data_files", { limit: 1000 })).files.length,
    300,
  );
  assert.match(await server.refusal("serch"), /^UNKNOWN_TOOL: .*nearest is presto_search/);
});

test("dotted listing changes names and hints, and a profile hides the other tools", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_TOOL_NAMES: "dotted", PRESTO_TOOL_PROFILE: "core" },
  });
  const { tools } = await server.client.listTools();
  assert.equal(tools.length, 7);
  assert.ok(tools.every((tool) => tool.name.startsWith("presto.")));
  assert.match(
    await server.refusal("readfile", { input_file: "absent.fil" }),
    /See presto\.list_data_files/,
  );
  const error = await server.connection.call("readfile", { input_file: "a. B presto_view" })
    .catch((thrown) => thrown);
  assert.deepEqual([error.code, error.problem], [
    "FILE_NOT_FOUND",
    'there is no file "a. B presto_view"',
  ]);
  assert.match(error.hint, /^See presto\.list_data_files/);
  const name = await server.home.write("for presto_view.txt", "");
  assert.equal((await server.call("list_data_files")).files[0].relative_path, name);
  assert.match(await server.refusal("realfft"), /not in the profile core/);
  assert.doesNotMatch(server.client.getInstructions(), /presto.search/);
});

test("a slow run returns RUNNING, is waited for with rising progress, and is saved", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_FOREGROUND_SECONDS: "0" },
  });
  const args = {
    input_file: await server.home.simulate("a.fil", { numSamples: 2 ** 15 }),
    engine: "builtin",
    dm_high: 100,
  };
  const { run_id, status, result, hint } = await server.call("search", args);
  assert.deepEqual([status, result], ["RUNNING", null]);
  assert.match(hint, /presto_wait_for_run/);
  const values = [];
  const percentOf = {};
  const ended = await server.call("wait_for_run", { run_id, timeout_s: 600 }, {
    onProgress: ({ progress, message }) => {
      values.push(progress);
      percentOf[message.split(",")[0]] ??= Math.round(progress);
    },
  });
  assert.equal(ended.status, "SUCCESS");
  assert.ok(
    values.length > 1 && values.every((value, at) => at === 0 || value > values[at - 1]),
    String(values),
  );
  const [folding, reporting] = [percentOf["folding"], percentOf["writing the report"]];
  assert.ok(folding > 0 && reporting > folding && reporting < 100, JSON.stringify(percentOf));
  const stored = JSON.parse(
    await Deno.readTextFile(server.home.path("runs", run_id, "manifest.json")),
  );
  assert.deepEqual(stored.result, ended.result);
  assert.match(stored.input_files[0].sha256, /^[0-9a-f]{64}$/);
  assert.deepEqual(Object.keys(stored.artifact_sha256).sort(), stored.artifacts);
  assert.equal(
    (await server.connection.call("search", args)).status,
    "SUCCESS",
    "the dotted name waits",
  );
});
