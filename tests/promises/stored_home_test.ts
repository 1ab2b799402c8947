// The second promise: what a release stored opens whole. The archive is a home as 0.1.0 left it, at
// another path: a finished search with labels and a report, a search whose server was killed after
// its first batch, and harness evidence. Both searches are of field.fil, which holds these signals.
import assert from "node:assert/strict";
import { unzipSync } from "fflate";
import { dirname } from "path";
import answers from "../fixtures/releases/0.1.0/answers.json" with { type: "json" };
import { assertNear } from "../support/assertions.ts";
import { commandIn, outcomeOf } from "../support/command_line.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const PULSAR = { periodS: 0.0371234, dm: 40 };
const BURST = { timeS: 9.5, dm: 220 };
const FINISHED = "20261227T134447Z-622KV2";
const HALF_DONE = "20261227T134504Z-IZKDTY";
const REPORT = "field__20261227T134503Z";
const STORED = unzipSync(
  await Deno.readFile(new URL("../fixtures/releases/0.1.0/home.zip", import.meta.url)),
);

async function storedHome() {
  const home = await makeHome();
  for (const [name, bytes] of Object.entries(STORED)) {
    await Deno.mkdir(dirname(home.path(name)), { recursive: true });
    await Deno.writeFile(home.path(name), bytes);
  }
  return home;
}

/** Today's answer may have more fields, and has the release's with their values. */
function assertKeeps(now, then, path = "answer") {
  if (typeof then !== "object" || then === null) return assert.equal(now, then, path);
  if (Array.isArray(then)) {
    assert.equal(now?.length, then.length, `${path}: ${JSON.stringify(now)}`);
  }
  for (const key of Object.keys(then)) assertKeeps(now?.[key], then[key], `${path}.${key}`);
}

async function assertUntouched(home, ...folders) {
  for (const [name, bytes] of Object.entries(STORED)) {
    if (!folders.some((folder) => name.startsWith(folder))) continue;
    assert.deepEqual(await Deno.readFile(home.path(name)), bytes, name);
  }
}

test("a search, its labels and its report, as 0.1.0 stored them, are read unchanged", async () => {
  await using home = await storedHome();
  await using server = await startServer({ home });
  const { connection } = server;
  const { result: rows, warnings } = await connection.call("list_runs");
  assert.deepEqual(warnings, []);
  assertKeeps(rows, [{ run_id: HALF_DONE, status: "FAILED" }, {
    run_id: FINISHED,
    status: "SUCCESS",
  }]);
  for (const tool of ["list_candidates", "get_run_manifest"]) {
    assertKeeps(await connection.call(tool, { run_id: FINISHED }), answers[tool], tool);
  }

  const report = await connection.call("generate_report_html", { run_ids: [FINISHED] });
  assertKeeps(report, { status: "success", candidate_count: 2, errors: [] });
  const summaryIn = async (dir) => JSON.parse(await Deno.readTextFile(`${dir}/summary.json`));
  const [now, then] = [
    await summaryIn(report.output_dir),
    await summaryIn(home.path("outputs", REPORT)),
  ];
  const essence = ({ candidate_id, dm, period_sec, time_sec, snr_or_sigma, verdict, label }) => (
    { candidate_id, dm, period_sec, time_sec, snr_or_sigma, verdict, label }
  );
  assert.deepEqual(now.top_candidates.map(essence), then.top_candidates.map(essence));
  const page = await Deno.readTextFile(`${report.output_dir}/report.html`);
  assert.ok(page.includes("Narrow, and in every subband"));
  for (const picture of ["per-0001.png", "sp-0001.png"]) assert.ok(page.includes(picture), picture);
  assert.ok((await Deno.readTextFile(home.path("outputs", "index.json"))).includes(REPORT));
  await assertUntouched(home, `runs/${FINISHED}/`, `outputs/${REPORT}/`);

  await connection.call("label_candidate", {
    run_id: FINISHED,
    candidate_id: "sp-0001",
    label: "frb",
  });
  const { candidates } = await connection.call("list_candidates", { run_id: FINISHED });
  assert.deepEqual(candidates.map(({ label }) => label), ["promising", "frb"]);
});

test("a search that 0.1.0 left half done goes on under its id, and finds its signals", async () => {
  await using home = await storedHome();
  await using server = await startServer({ home });
  const { run_id, result } = await server.run("search", { resume_run_id: HALF_DONE });
  assert.equal(run_id, HALF_DONE);
  const strong = result.candidates.filter(({ verdict }) => verdict === "strong");
  assert.deepEqual(strong.map((one) => one.candidate_type), ["periodic", "single_pulse"]);
  const [pulsar, burst] = strong;
  assertNear(pulsar.period_sec, PULSAR.periodS, 1e-5, "period");
  assertNear(pulsar.dm, PULSAR.dm, 5, "the pulsar's DM");
  assertNear(burst.time_sec, BURST.timeS, 0.01, "time");
  assertNear(burst.dm, BURST.dm, 15, "the burst's DM");
});

test("harness evidence of 0.1.0 is shown as it was, and its seal holds", async () => {
  await using home = await storedHome();
  const harness = async (...words) => {
    const args = ["harness", "--workspace", home.dir, "--json", ...words];
    const env = { ECHO_KIT_DATA_HOME: home.path("journal") };
    return (await outcomeOf(commandIn(home.dir, args, { env }))).json();
  };
  const [{ id, operation_id }] = answers.harness_runs;
  assertKeeps(await harness("runs", "list"), answers.harness_runs);
  assertKeeps(await harness("runs", "check", id), { status: "passed", files: 6 });
  assertKeeps(await harness("operations", "list"), [{ id: operation_id, state: "finished" }]);
  await assertUntouched(home, ".echo-kit/");
});
