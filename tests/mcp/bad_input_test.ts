import assert from "node:assert/strict";
import { makeHome } from "../support/home.ts";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { test } from "../support/tiers.ts";

test("bad input is refused by its cause, before PRESTO is asked for", async () => {
  await using server = await startServer();
  const { home } = server;
  const whole = await Deno.readFile(
    home.path("data", await home.simulate("good.fil", { numSamples: 4800 })),
  );
  await Deno.writeFile(home.path("outside.fil"), whole);
  await Deno.symlink(home.path("outside.fil"), home.path("data", "escape.fil"));
  await Deno.symlink("loop.fil", home.path("data", "loop.fil"));
  await home.write("folder/empty.fil", "");
  await home.write("cut.fil", whole.subarray(0, 100));
  await home.write("text.fil", "not data at all");
  await home.simulate("headless.fil", { numSamples: 0 });
  await home.write("J1800+66.fil", whole);
  const refusals = {
    "J1800%2B66.fil": /^FILE_NOT_FOUND: .* If you meant "J1800\+66.fil", /,
    "100%.fil": /^FILE_NOT_FOUND: there is no file "100%.fil"\. See /,
    [home.path("data", "good.fil")]: /^BAD_PATH: .* is absolute\. If you meant "good.fil", /,
    "data/folder/empty.fil": /^FILE_NOT_FOUND: .* If you meant "folder\/empty.fil", /,
    "./good.fil": /^BAD_PATH: .* If you meant "good.fil", /,
    "data/escape.fil": /^FILE_NOT_FOUND: [^.]*\.fil"\. See /,
    ...Deno.build.os === "linux" && { "Good.FIL": /^FILE_NOT_FOUND: .* If you meant "good.fil"/ },
    "C:\\data\\a.fil": /^BAD_PATH: .* is absolute/,
    "../outside.fil": /^BAD_PATH: .* holds "\.\."/,
    "folder\\..\\good.fil": /^BAD_PATH: .* holds "\.\."/,
    "escape.fil": /^BAD_PATH: .*symlink.*PRESTO_LINKED_DATA_DIRS/,
    "folder": /^BAD_PATH: .* is not a regular file/,
    "loop.fil": /^FILE_NOT_FOUND/,
    "absent.fil": /^FILE_NOT_FOUND: there is no file "absent.fil"/,
    "20260101T000000Z-AAAAAA/artifacts/a.fil": /^FILE_NOT_FOUND: .*presto_inspect_artifacts/,
    "folder/empty.fil": /^BAD_FILE: "empty.fil" is empty/,
    "cut.fil": /^BAD_FILE: "cut.fil" is cut/,
    "text.fil": /^BAD_FILE: .*neither SIGPROC filterbank nor PSRFITS/,
    "headless.fil": /^BAD_FILE: .*no samples/,
    " good.fil ": /^DOCKER_CLI_MISSING: .* 1\. Install docker.* 2\. /,
  };
  for (const [input_file, expected] of Object.entries(refusals)) {
    assert.match(await server.refusal("rfifind", { input_file }), expected, input_file);
  }
  const input_file = "good.fil";
  assert.match(
    await server.refusal("rfifind", { input_file, time: 0 }),
    /^INVALID_ARGUMENT: time is 0: expected a number from 0.1 to 3600/,
  );
  assert.match(
    await server.refusal("rfifind", { input_file, output_prefix: "-o" }),
    /output_prefix is "-o"/,
  );
  assert.match(
    await server.refusal("prepdata", { input_file, dmm: 5 }),
    /dm is missing.*"dmm".*nearest known one is dm/,
  );
  assert.match(
    await server.refusal("generate_report_html", { run_id: "x" }),
    /unknown argument "run_id".*nearest known one is run_ids/,
  );
  assert.match(await server.refusal("realfft", { input_file }), /^BAD_FILE: .* is not a .dat/);
  assert.match(
    await server.refusal("realfft", { input_file: await home.write("a.dat", whole) }),
    /^SIDE_FILE_MISSING: .*"a.inf"/,
  );
  assert.match(await server.refusal("get_run_manifest", { run_id: "../x" }), /^BAD_RUN_ID/);
  assert.deepEqual((await server.call("list_runs")).result, []);
  assert.deepEqual(await Deno.readFile(home.path("data", "good.fil")), whole);
  assert.match(server.stderr(), /Code: +DOCKER_CLI_MISSING\n\nWhat to do:\n {2}1\. /);
});

test("a link into an allowed folder is listed and read", async () => {
  await using archive = await makeHome();
  await archive.simulate("night1/a.fil", { numSamples: 4800 });
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_LINKED_DATA_DIRS: archive.path("data") },
  });
  await Deno.symlink(archive.path("data", "night1"), server.home.path("data", "linked"));
  await Deno.symlink(archive.dir, server.home.path("data", "too-far"));
  await Deno.symlink("absent.fil", server.home.path("data", "broken.fil"));
  const { files, warnings } = await server.call("list_data_files", { extensions: '["FIL"]' });
  assert.deepEqual(files.map((file) => [file.relative_path, file.likely_type]), [[
    "linked/a.fil",
    "filterbank",
  ]]);
  assert.match(warnings.join("\n"), /"too-far".*PRESTO_LINKED_DATA_DIRS/);
  assert.match(warnings.join("\n"), /"broken.fil".*lead nowhere/);
  const plan = await server.run("search", {
    input_file: "linked/a.fil",
    dry_run: true,
    engine: "builtin",
  });
  assert.ok(plan.result.plan.num_dms > 0);
});
