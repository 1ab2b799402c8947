import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { writeJson } from "../../lib/files.ts";
import { RunStore } from "../../lib/runs/store.ts";
import { commandIn, runCommand } from "../support/command_line.ts";
import { makeHome } from "../support/home.ts";
import { pythonSeries, writePythonRun } from "../support/python_runs.ts";
import { test } from "../support/tiers.ts";

const SMALL = { numSamples: 2 ** 14, numChannels: 16, channelWidthMhz: 16 };

/** Sends SIGINT to the command alone, as soon as its search reports progress. */
async function interrupt(home, ...args) {
  const child = commandIn(home.dir, args, { stdout: "null" }).spawn();
  let stderr = "";
  for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
    if (!/masking/.test(stderr) && /masking/.test(stderr + text)) child.kill("SIGINT");
    stderr += text;
  }
  return { code: (await child.status).code, stderr };
}

test("demo finds its pulsar and burst with no PRESTO, and says which engine it used", async () => {
  await using home = await makeHome();
  const { code, stdout } = await runCommand(home, "demo");
  assert.equal(code, 0, stdout);
  assert.match(stdout, /built-in engine, because PRESTO is not ready \(DOCKER_CLI_MISSING/);
  assert.match(stdout, /Pulsar period \(s\) +0\.0371234 +0\.03712\d* +ok/);
  assert.ok(existsSync(/^Report: (.*report\.html)$/m.exec(stdout)[1]));
});

test("search takes a folder: a bad file stops nothing, and a second run skips what is done", async () => {
  await using home = await makeHome();
  await using elsewhere = await makeHome();
  await elsewhere.simulate("beam 1.fil", {
    ...SMALL,
    signals: [{ periodS: 0.05, dm: 30, snr: 25, widthS: 0.004 }],
  });
  await elsewhere.write("beam 2.fil", "cut");
  await elsewhere.simulate("night2/beam3.FIL", { ...SMALL, seed: 2 });
  await elsewhere.write("notes.txt", "no observation");
  const search = (...more) =>
    runCommand(home, "search", elsewhere.path("data"), "--engine", "builtin", "--json", ...more);

  const first = await search("--dm-high", "50");
  const { searches, report_html } = first.json();
  assert.equal(first.code, 1);
  assert.deepEqual(searches.map((one) => one.result?.strong_count), [1, undefined, 0]);
  assert.match(searches[1].error, /^BAD_FILE: "beam 2.fil"/);
  assert.match(await Deno.readTextFile(report_html), /beam3\.FIL/);
  const second = (await search("--dm-high=50")).json().searches;
  assert.deepEqual([second[0].skipped, second[2].run_id], [true, searches[2].run_id]);
  assert.equal((await search("--dm-high", "40")).json().searches[0].skipped, false);

  const replay = (await runCommand(home, "runs", "replay", searches[0].run_id, "--json")).json();
  assert.deepEqual([replay.same_result, replay.different, replay.missing], [true, [], []]);
  assert.ok(replay.identical.includes("candidates.json"));
  await elsewhere.simulate("beam 1.fil", { ...SMALL, seed: 9 });
  const changed = (await runCommand(home, "runs", "replay", searches[0].run_id, "--json")).json();
  assert.ok(changed.different.includes("candidates.json"));
  assert.match(changed.notes.join(), /beam 1\.fil has changed/);
});

test("without PRESTO, search names the other engine's flag once, and a dry run reads as a plan", async () => {
  await using home = await makeHome();
  await using disk = await makeHome();
  await disk.simulate("a.fil", SMALL);
  await disk.simulate("night/b.fil", SMALL);
  await Deno.mkdir(home.path("survey"));
  await Deno.symlink(disk.path("data"), home.path("survey", "disk"));
  const { code, stderr } = await runCommand(home, "search", home.path("survey"));
  assert.equal(code, 1);
  assert.match(stderr, /^a\.fil, night\/b\.fil: DOCKER_CLI_MISSING.* add --engine builtin.*\n$/);
  const plan = await runCommand(
    home,
    "search",
    home.path("survey"),
    "--dry-run",
    "--dm-high=9",
    "--dm-step=3",
  );
  assert.match(plan.stdout, /^DM +0 to 9 in steps of 3[^]*^night\/b\.fil /m);
  assert.match((await runCommand(home, "runs")).stdout, /SUCCESS .* a\.fil +dry run/);
});

test("Ctrl-C stops a search in order, and it resumes although its file lies elsewhere", async () => {
  await using home = await makeHome();
  await using elsewhere = await makeHome();
  await elsewhere.simulate("obs.fil", SMALL);
  await home.write("obs.fil", "another file of the same name");
  const search = ["search", elsewhere.path("data/obs.fil"), "--engine=builtin", "--dm-high=50"];
  const stopped = await interrupt(home, ...search);
  assert.equal(stopped.code, 130);
  assert.match(stopped.stderr, /INTERRUPTED: .* Run it again to go on where it stopped\.\n$/);
  const [run] = await new RunStore(home.path("runs")).list(1);
  // On a quick machine the search ends before its server does.
  const asStopped = { ...run, status: "FAILED", error_code: "INTERRUPTED" };
  await writeJson(home.path("runs", run.run_id, "manifest.json"), asStopped);
  assert.match((await runCommand(home, "runs")).stdout, /FAILED .* INTERRUPTED/);
  const resumed = await runCommand(home, "search", "--resume-run-id", run.run_id, "--json");
  assert.deepEqual([resumed.code, resumed.json().run_id], [0, run.run_id], resumed.stdout);
});

test("prune shows first, and spares manifests, new runs and live runs", async () => {
  await using home = await makeHome();
  const [old, live, recent] = ["AAAAAA", "BBBBBB", "CCCCCC"].map((end) =>
    `20260105T100000Z-${end}`
  );
  await writePythonRun(home, old, { finished_at: "2020-01-01T00:00:00Z" }, pythonSeries());
  await writePythonRun(home, live, {
    status: "RUNNING",
    started_at: "2020-01-01T00:00:00Z",
    finished_at: null,
  }, pythonSeries());
  await writePythonRun(home, recent, { finished_at: new Date().toISOString() }, pythonSeries());
  using _lock = await new RunStore(home.path("runs")).lock(live);
  const withSeries = () =>
    [old, live, recent].filter((id) => existsSync(home.path("runs", id, "artifacts", "prep.dat")));

  assert.match(
    (await runCommand(home, "runs", "prune", "--older-than", "30d")).stdout,
    /AAAAAA.*0\.3 MB.*\nNothing was deleted/,
  );
  assert.equal((await runCommand(home, "runs", "prune", "--yes")).code, 2);
  assert.equal(withSeries().length, 3);
  await runCommand(home, "runs", "prune", "--older-than", "30d", "--yes");
  assert.deepEqual(withSeries(), [live, recent]);
  await runCommand(home, "runs", "prune", "--keep-under", "1k", "--yes");
  assert.deepEqual(withSeries(), [live]);
  assert.equal((await runCommand(home, "runs", "list", "--json")).json().count, 3);
  assert.match((await runCommand(home, "runs", "show", old)).stdout, /Command +prepdata -dm 50\.0/);
});

test("call prints a result, and fails with a refusal", async () => {
  await using home = await makeHome();
  assert.equal((await runCommand(home, "call", "list_data_files")).json().count, 0);
  const refused = await runCommand(home, "call", "presto_readfile", '{"input_file": "a.fil"}');
  assert.deepEqual([refused.code, refused.stderr.split(":")[0]], [1, "FILE_NOT_FOUND"]);
  assert.equal((await runCommand(home, "call", "readfile", "{oops")).code, 2);
});
