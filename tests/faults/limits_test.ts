import assert from "node:assert/strict";
import { MAX_CHANNELS } from "../../lib/observation/observation.ts";
import {
  encodeSigprocHeader,
  MAX_SIGPROC_HEADER_BYTES,
} from "../../lib/formats/raw/sigproc_header.ts";
import { sigprocFields } from "../../lib/formats/raw/sigproc_writer.ts";
import { MAX_RESULT_BYTES } from "../../lib/mcp/result_size.ts";
import { MAX_MESSAGE_BYTES } from "../../lib/mcp/stdio.ts";
import { MAX_QUEUED_RUNS } from "../../lib/runs/jobs.ts";
import { MAX_DM_TRIALS } from "../../lib/search/planning/dm_plan.ts";
import { DEFAULT_SIMULATION } from "../../lib/search/simulation/simulated_file.ts";
import { writeSamples } from "../fuzz/samples.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const MIB = 2 ** 20;
const PAGE = await Deno.readTextFile(new URL("../../docs/reference/limits.md", import.meta.url));

/** The figure in the page's row that begins so. */
function stated(row) {
  const line = PAGE.split("\n").find((line) => line.startsWith(`| ${row}`));
  const [, figure, unit] = /([\d,]+)( MiB)?/.exec(line.split("|")[2]);
  return Number(figure.replaceAll(",", "")) * (unit ? MIB : 1);
}

test("the page of limits has the code's figures", () => {
  assert.deepEqual(
    ["One message", "Runs that wait", "DM trials of one search", "Channels", "SIGPROC header"]
      .map(stated),
    [MAX_MESSAGE_BYTES, MAX_QUEUED_RUNS, MAX_DM_TRIALS, MAX_CHANNELS, MAX_SIGPROC_HEADER_BYTES],
  );
  assert.ok(PAGE.includes(`more than ${MAX_RESULT_BYTES.toLocaleString("en")} bytes`));
});

test("just past each stated limit a call is refused, and no run is made", async () => {
  await using server = await startServer();
  const { home } = server;
  await writeSamples(home);
  const past = (row) => stated(row) + 1;
  const list = (row, item) => Array(past(row)).fill(item);
  const header = (name, changes, more = []) =>
    home.write(
      name,
      encodeSigprocHeader([...sigprocFields({ ...DEFAULT_SIMULATION, ...changes }), ...more]),
    );
  const longText = ["rawdatafile", "x".repeat(stated("A text in"))];
  const input_file = "a.fil";
  const calls = [
    ["inspect_file", { file: "x".repeat(past("A path")) }, /^BAD_PATH: .*longer than 1024/],
    ["search", { input_file, dm_high: past("DM  ") }, /^INVALID_ARGUMENT: dm_high/],
    [
      "search",
      { input_file, dm_high: stated("DM trials of one search") / 1000, dm_step: 0.001 },
      /^SEARCH_TOO_LARGE: .*DM trials/,
    ],
    [
      "prepsubband",
      {
        input_file,
        dm_low: 0,
        dm_step: 0.01,
        num_subbands: 8,
        num_dms: past("DM trials of one `"),
      },
      /^INVALID_ARGUMENT: .*num_dms/,
    ],
    ["sifting", { accel_files: list("Files in a list", "a") }, /^INVALID_ARGUMENT: accel_files/],
    [
      "search",
      { input_file, more_input_files: list("Files of one", "a").slice(1) },
      /^INVALID_ARGUMENT: more_input_files/,
    ],
    ["generate_report_html", { run_ids: list("Runs in one", "a") }, /^INVALID_ARGUMENT: run_ids/],
    [
      "search",
      { input_file: await header("wide.fil", { numChannels: past("Channels") }) },
      /^BAD_FILE: .*262145 channels/,
    ],
    [
      "search",
      { input_file: await header("long.fil", {}, Array(1024).fill(longText)) },
      /^BAD_FILE: .*SIGPROC header/,
    ],
  ];
  for (const [tool, args, expected] of calls) {
    assert.match(await server.refusal(tool, args), expected);
  }
  await Deno.rename(home.path("data", "groups.txt"), home.path("data", "a.groups"));
  const rows = {
    "a.par": "`.inf`",
    "series.bestprof": "`.inf`",
    "series_ACCEL_0": "`_ACCEL_`",
    "series.singlepulse": "`.singlepulse`",
    "a.groups": "`.singlepulse`",
    "a.mask": "`.mask`",
    "a.spd": "`.mask`",
    "a.stats": "`.stats`",
    "a.pfd": "`.stats`",
  };
  for (const [file, row] of Object.entries(rows)) {
    await Deno.truncate(home.path("data", file), past(row));
    const expected = new RegExp(`^BAD_FILE: .*has ${past(row)} bytes`);
    assert.match(await server.refusal("inspect_file", { file }), expected);
    await Deno.remove(home.path("data", file));
  }
  assert.deepEqual((await server.call("list_runs")).result, []);
});
