import assert from "node:assert/strict";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { Workspace } from "../../lib/runs/workspace.ts";
import { CheckpointFolder } from "../../lib/search/checkpoints.ts";
import { cleanForSearch } from "../../lib/search/cleaning_stage.ts";
import { requireSameInputs } from "../../lib/search/resume.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

test("an input has changed if its name now means another file, though the old one is there", async () => {
  await using home = await makeHome();
  await home.write("a.fil", "first");
  const guardOf = async (dataDir) =>
    new PathGuard({ dataDir: await Deno.realPath(dataDir), runsDir: "", linkedDataDirs: [] });
  const guard = await guardOf(home.path("data"));
  const { given, path, sizeBytes, modifiedMs, identity } = await guard.resolve("a.fil");
  const input = {
    given,
    path,
    size_bytes: sizeBytes,
    modified_ms: modifiedMs,
    identity,
    sha256: null,
  };
  const manifest = { run_id: "R", input_files: [input] };
  await requireSameInputs(manifest, guard, "Search anew.");

  await Deno.mkdir(home.path("other"));
  await Deno.writeTextFile(home.path("other", "a.fil"), "another");
  await assert.rejects(
    requireSameInputs(manifest, await guardOf(home.path("other")), "Search anew."),
    { code: "INPUT_CHANGED" },
  );
});

async function cleaningRun(home) {
  const path = home.path("data", await home.simulate("a.fil", { numSamples: 1000 }));
  const { size, mtime } = await Deno.stat(path);
  const input = { given: "a.fil", path, size_bytes: size, modified_ms: mtime.getTime() };
  const run = {
    manifest: { started_at: new Date(), input_files: [{ ...input, identity: null, sha256: null }] },
    files: new Workspace(home.dir),
    limits: { cpus: 1, memoryMb: 1000 },
    signal: new AbortController().signal,
    beginStage() {},
    reportProgress() {},
    restartPace() {},
  };
  await Deno.mkdir(run.files.artifactsDir);
  const source = { observation: await readObservation(path) };
  const job = { source, plan: { cleaning: "auto" }, checkpoints: new CheckpointFolder(run) };
  return { path, run, clean: () => cleanForSearch(run, job) };
}

test("an input that changes while it is cleaned ends the search before its first checkpoint", async () => {
  await using home = await makeHome();
  const { path, run, clean } = await cleaningRun(home);
  run.reportProgress = () => Deno.utimeSync(path, 1, 1);
  await assert.rejects(clean(), { code: "INPUT_CHANGED" });
  await assert.rejects(Deno.stat(home.path("checkpoint")), Deno.errors.NotFound);
});

test("a resumed search keeps its cleaned copy and mask, unless one is damaged", async () => {
  await using home = await makeHome();
  const { run, clean } = await cleaningRun(home);
  const { recording } = await clean();
  for (const path of [...recording.files, run.files.artifactPath("search_rfifind.mask")]) {
    const bytes = await Deno.readFile(path);
    await Deno.writeFile(path, bytes.with(-1, bytes.at(-1) ^ 1));
    await Deno.utime(path, 1, 1);
    await clean();
    assert.deepEqual(await Deno.readFile(path), bytes);
  }
  run.reportProgress = () => assert.fail("it cleans again");
  await clean();
});
