import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { addLabels } from "../../lib/candidates/labels.ts";
import { sha256OfFile } from "../../lib/hashing.ts";
import { findEarlier } from "../../lib/search/folder/earlier.ts";
import { requireUnchanged } from "../../lib/runs/inputs.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { RunStore } from "../../lib/runs/store.ts";
import { sleep } from "../../lib/waiting.ts";
import { makeWorkspace, until } from "../harness/support.ts";
import { burst, pulsar, writeRun, writeSearch } from "../report/support.ts";
import { assertNear } from "../support/assertions.ts";
import { runCommand } from "../support/command_line.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const SMALL = { numChannels: 16, channelWidthMhz: 16, sampleTimeS: 1e-3, numSamples: 2 ** 13 };
const SKY = { ...SMALL, signals: [{ timeS: 4, dm: 60, snr: 20, widthS: 0.008 }] };
const SEARCH = { input_file: "a.fil", engine: "builtin", mode: "single_pulse", dm_high: 80 };
const TIME = new Date("2026-01-05T10:00:00Z");

/** Searches a.fil, and does `meddle` once the report's folder is there, when all data are read. */
async function searchAnd(server, meddle) {
  const { home } = server;
  await home.simulate("a.fil", SKY);
  await home.simulate("b.fil", { ...SKY, seed: 2 });
  for (const name of ["a.fil", "b.fil"]) await Deno.utime(home.path("data", name), TIME, TIME);
  const { run_id } = await server.call("search", { ...SEARCH, background: true });
  await until(() => globSync("a__*", { cwd: home.path("outputs") }).length);
  await meddle(run_id, home.path("data", "a.fil"), home.path("data", "b.fil"));
  return await server.call("wait_for_run", { run_id, timeout_s: 300 });
}

const reportsIn = (home) => globSync("*", { cwd: home.path("outputs") });

test("an input replaced by another of its size and time fails the run, which leaves no report", async () => {
  await using server = await startServer();
  const { status, error_code } = await searchAnd(server, async (_, input, other) => {
    await Deno.writeFile(input, await Deno.readFile(other));
    await Deno.utime(input, TIME, TIME);
  });
  assert.deepEqual([status, error_code], ["FAILED", "INPUT_CHANGED"]);
  assert.deepEqual(reportsIn(server.home), []);
});

test("a search cancelled as it writes its report leaves none", async () => {
  await using server = await startServer();
  const { error_code } = await searchAnd(server, (run_id) => server.call("cancel_run", { run_id }));
  assert.equal(error_code, "CANCELLED");
  assert.deepEqual(reportsIn(server.home), []);
});

test("a new hard link changes no input; another file under its name is searched anew", async () => {
  await using server = await startServer();
  const { home } = server;
  const { status, run_id } = await searchAnd(
    server,
    (_, input) => Deno.link(input, `${input}.old`),
  );
  assert.equal(status, "SUCCESS");
  assert.ok(reportsIn(home).includes("latest_report.html"));
  const earlier = await server.call("get_run_manifest", { run_id });
  const input = home.path("data", "a.fil");
  assert.equal(await findEarlier([earlier], earlier.arguments, input), earlier);
  await Deno.rename(home.path("data", "b.fil"), input);
  assert.equal(await findEarlier([earlier], earlier.arguments, input), null);
});

test("a run records the hash of the file that it read, not of one that had its size and time", async () => {
  await using server = await startServer();
  const path = server.home.path("data", "a.fil");
  for (const seed of [1, 2, 3]) {
    // Only the hashes of files over 1 MB, and a second old, are remembered.
    await server.home.simulate("a.fil", { numSamples: 2 ** 14, seed });
    await Deno.utime(path, TIME, TIME);
    await sleep(seed === 3 ? 0 : 1.2);
    const { run_id } = await server.run("search", { ...SEARCH, dry_run: true });
    const { input_files } = await server.call("get_run_manifest", { run_id });
    assert.equal(input_files[0].sha256, await sha256OfFile(path));
  }
});

test("an input is seen to change within the second in which it was written", async () => {
  await using home = await makeHome();
  const path = home.path("data", "a");
  const write = (text) => home.write("a", text).then(() => Deno.utime(path, TIME, TIME));
  await write("old");
  const { identity } = await new PathGuard({ dataDir: home.path("data"), linkedDataDirs: [] })
    .resolve("a");
  const input = {
    path,
    identity,
    size_bytes: 3,
    modified_ms: +TIME,
    sha256: await sha256OfFile(path),
  };
  const manifest = { input_files: [input], started_at: new Date().toISOString() };
  await requireUnchanged(manifest);
  await write("new");
  await assert.rejects(requireUnchanged(manifest), { code: "INPUT_CHANGED" });
});

test("a damaged or missing manifest is named wherever runs are listed or built on", async () => {
  await using server = await startServer();
  const { home } = server;
  await home.simulate("a.fil", SMALL);
  const damaged = await writeRun(home, "inject_signal", {
    "a.fil": await Deno.readFile(home.path("data", "a.fil")),
  });
  const [missing, whole] = [await writeRun(home, "readfile"), await writeRun(home, "readfile")];
  await Deno.writeTextFile(home.path("runs", damaged, "manifest.json"), '{"run_id": "2026');
  await Deno.writeTextFile(home.path("runs", missing, "stdout.log"), "");
  await Deno.remove(home.path("runs", missing, "manifest.json"));
  const named = ({ warnings = [] }) => warnings.join().match(/\d{8}T\d{6}Z-\w{6}/g)?.sort();

  const listed = await server.call("list_runs");
  assert.deepEqual(listed.result.map(({ run_id }) => run_id), [whole]);
  const { contents } = await server.client.readResource({ uri: "presto://runs" });
  const answers = [listed, JSON.parse(contents[0].text)];
  for (const action of ["list", "prune"]) {
    answers.push((await runCommand(home, "runs", action, "--json")).json());
  }
  for (const answer of answers) assert.deepEqual(named(answer), [damaged, missing]);
  const input_file = `${damaged}/artifacts/a.fil`;
  assert.deepEqual(named(await server.run("search", { ...SEARCH, input_file, dry_run: true })), [
    damaged,
  ]);
});

test("a damaged record of the harness is named by its list", async () => {
  await using workspace = await makeWorkspace({});
  const id = "20260105-100000-0123456789";
  await Deno.mkdir(workspace.evidence(id), { recursive: true });
  await Deno.writeTextFile(workspace.evidence(id, "run.json"), '{"id": "2026');
  assert.ok((await workspace.harness("runs list")).text.includes(`${id} is left out`));
});

test("a damaged line of labels is named by the list and by the report", async () => {
  await using server = await startServer();
  const run_id = await writeSearch(server.home, "a.fil", [pulsar(1), burst(2)]);
  await server.call("label_candidate", { run_id, candidate_id: "per-0001", label: "known" });
  const path = server.home.path("runs", run_id, "labels.jsonl");
  await Deno.writeTextFile(path, '{"candidate_id":"sp-0002","la\r\n\r\n{}\n', { append: true });
  const listed = await server.call("list_candidates", { run_id });
  assert.deepEqual(listed.candidates.map(({ label }) => label), ["known", null]);
  const report = await server.call("export_candidates_csv", { run_ids: [run_id] });
  for (const { warnings } of [listed, report]) {
    assert.match(warnings.join(), /labels\.jsonl is damaged at line 3, 5,/);
  }
});

test("a label is stored where, as on Windows, a handle that only appends cannot be locked", async () => {
  await using home = await makeHome();
  const runId = await writeRun(home, "search");
  const { open } = Deno;
  using restore = new DisposableStack();
  restore.defer(() => Deno.open = open);
  Deno.open = async (path, options) => {
    const file = await open(path, options);
    const refusal = new Deno.errors.PermissionDenied("Access is denied. (os error 5)");
    if (options?.append && !options.read) file.lock = () => Promise.reject(refusal);
    return file;
  };
  const label = { candidate_id: "per-0001", label: "known", note: null, labelled_by: "a" };
  await addLabels(new RunStore(home.path("runs")), runId, [label]);
  assert.match(await Deno.readTextFile(home.path("runs", runId, "labels.jsonl")), /"known"/);
});

test("inject_signal says what S/N clipping leaves", async () => {
  await using server = await startServer();
  await server.home.simulate("a.fil", SMALL);
  const inject = (args) =>
    server.run("inject_signal", { time_s: 4, dm: 0, width_s: 0.01, ...args });
  const faint = await inject({ input_file: "a.fil", snr: 20 });
  const bright = await inject({ input_file: "a.fil", snr: 1000 });
  assert.doesNotMatch(faint.warnings.join(), /clipped/);
  assert.match(bright.warnings.join(), /clipped .* of the 1000 asked for/);
  assert.match((await inject({ snr: 5000 })).warnings.join(), /clipped/);
  assert.equal(faint.result.snr_after_clipping, 20);

  // What was really added, from the bytes of the two files, whose noise is 12 counts.
  const samplesOf = async (path) => (await Deno.readFile(path)).slice(-16 * SMALL.numSamples);
  const before = await samplesOf(server.home.path("data", "a.fil"));
  const after = await samplesOf(bright.hostPath("synthetic.fil"));
  const snr = Math.sqrt(after.reduce((sum, value, at) => sum + (value - before[at]) ** 2, 0)) / 12;
  assert.ok(snr < 300);
  assertNear(bright.result.snr_after_clipping, snr, 0.05 * snr);
});
