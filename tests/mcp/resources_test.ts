import assert from "node:assert/strict";
import { writePythonRun } from "../support/python_runs.ts";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const RUN = "20260105T100000Z-AAAAAA";
const PNG = Uint8Array.of(0x89, 0x50, 0x4e, 0x47, 0, 1, 2);

test("resources come with their own type, in bounded size, and can be completed", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_TOOL_PROFILE: "single_pulse" },
  });
  const { client, home } = server;
  await writePythonRun(home, RUN, {}, {
    "a b+é.png": PNG,
    "a.csv": "x,y\n",
    "a.dat": PNG,
    "big.txt": "x".repeat(2 ** 20 + 1),
  });
  await Deno.writeTextFile(home.path("runs", RUN, "stdout.log"), `first${"-".repeat(2 ** 22)}last`);
  await Deno.symlink(
    home.path("data", await home.write("obs.fil", "private")),
    home.path("runs", RUN, "artifacts", "link.txt"),
  );
  const read = async (uri) => (await client.readResource({ uri })).contents[0];
  const readJson = async (uri) => JSON.parse((await read(uri)).text);
  const base = `presto://runs/${RUN}`;

  assert.equal((await readJson("presto://data")).files[0].relative_path, "obs.fil");
  assert.equal((await readJson("presto://runs")).count, 1);
  assert.equal((await readJson(`${base}/manifest`)).tool, "prepdata");
  assert.deepEqual((await readJson(`${base}/summary`)).next_suggested_tools, [
    "presto_single_pulse_search",
  ]);
  const { text: log } = await read(`${base}/stdout`);
  assert.ok(log.length < 140_000);
  assert.match(log, /^first-+\n\[\d+ bytes left out.*\]\n-+last$/);
  assert.equal((await read(`${base}/stderr`)).text, "");

  const [image, csv, binary, big] = await Promise.all(
    (await readJson(`${base}/artifacts`)).artifacts.map((a) => read(a.resource_uri)),
  );
  assert.deepEqual([image.mimeType, Uint8Array.fromBase64(image.blob)], ["image/png", PNG]);
  assert.deepEqual([csv.mimeType, csv.text], ["text/csv", "x,y\n"]);
  assert.deepEqual([binary, big].map(({ text }) => JSON.parse(text).kind), [
    "binary-artifact",
    "artifact-metadata",
  ]);
  await assert.rejects(read(`${base}/artifacts/link.txt`), /symlink/);
  await assert.rejects(read(`${base}/artifacts/..%2Fmanifest.json`), /BAD_PATH/);
  await assert.rejects(read("presto://runs/20260105T100000Z-ZZZZZZ/stdout"), { code: -32002 });

  const ref = { type: "ref/resource", uri: "presto://runs/{run_id}/artifacts/{filename}" };
  const complete = async (ref, name, value, others = {}) =>
    (await client.complete({ ref, argument: { name, value }, context: { arguments: others } }))
      .completion.values;
  assert.deepEqual(await complete(ref, "run_id", "202601"), [RUN]);
  assert.deepEqual(await complete(ref, "filename", "a.", { run_id: RUN }), ["a.csv", "a.dat"]);
  assert.deepEqual(
    await complete({ type: "ref/prompt", name: "presto_periodic_search_plan" }, "input_file", "O"),
    ["obs.fil"],
  );
});

test("validate_environment names what is missing, and what Deno grants", async () => {
  await using server = await startServer();
  await server.home.write("placeholder.fil", "");
  const { status, checks, runtime_compatibility, permissions } = await server.call(
    "validate_environment",
  );
  const faults = checks.filter((check) => check.status !== "OK");
  assert.deepEqual([status, runtime_compatibility], ["ERROR", null]);
  assert.deepEqual(faults.map((check) => check.name), [
    "data_dir.zero_byte_files",
    "docker.cli",
    "tool_readiness",
  ]);
  assert.ok(faults.every((check) => check.remediation));
  const granted = (kind) =>
    permissions.filter((p) => p.granted && p.permission === kind).map((p) => p.target);
  assert.deepEqual(
    granted("write"),
    ["runs", "outputs", "logs"].map((name) => server.home.path(name)),
  );
  assert.deepEqual([granted("net"), granted("run"), granted("env")], [[], [], []]);
});
