import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { QUICK_HASH_BYTES } from "../../lib/runs/hashes.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { RunStore } from "../../lib/runs/store.ts";
import { openJobs, storedManifest, until } from "../sandbox/support.ts";
import { makeHome } from "../support/home.ts";
import { WITHOUT_PRESTO } from "../support/server.ts";
import { test } from "../support/tiers.ts";

const sha256 = (content) => createHash("sha256").update(content).digest("hex");

async function reading(home, ...names) {
  const roots = { dataDir: home.path("data"), runsDir: home.path("runs"), linkedDataDirs: [] };
  const inputs = await Promise.all(names.map((name) => new PathGuard(roots).resolve(name)));
  return { needs: null, inputs };
}

test("a manifest has the hashes of inputs and products, a large file's in the end", async () => {
  await using home = await makeHome();
  await using server = await openJobs(home, WITHOUT_PRESTO);
  const large = new Uint8Array(QUICK_HASH_BYTES + 1);
  const step = async (run) => ({ file: await run.files.writeArtifact("out", "made") });
  const { run_id, artifact_sha256 } = await server.run(
    step,
    await reading(home, await home.write("in", large)),
  );
  assert.deepEqual(artifact_sha256, { out: sha256("made") });
  assert.equal(
    await until("the hash", () => storedManifest(home, run_id).input_files[0].sha256),
    sha256(large),
  );
  const child = await server.run(step, await reading(home, `${run_id}/artifacts/out`));
  assert.deepEqual([child.parent_runs, child.input_files[0].sha256], [[run_id], sha256("made")]);
});

test("a run whose input grows meanwhile is no success", async () => {
  await using home = await makeHome();
  await using server = await openJobs(home, WITHOUT_PRESTO);
  const step = async () => ({ name: await home.write("in", "still being recorded") });
  const { status, error_code, result } = await server.run(
    step,
    await reading(home, await home.write("in", "still")),
  );
  assert.deepEqual([status, error_code, result], ["FAILED", "INPUT_CHANGED", null]);
});

test("a run ends while its working files are still being deleted, and stays locked", async () => {
  await using home = await makeHome();
  await using server = await openJobs(home, WITHOUT_PRESTO);
  const removal = Promise.withResolvers();
  const step = (run) => {
    run.files.removeIntermediates = () => removal.promise;
    return Promise.resolve({});
  };
  const { run_id, status } = await server.run(step, { needs: null });
  const store = new RunStore(home.path("runs"));
  assert.deepEqual([status, await store.isLive(run_id)], ["SUCCESS", true]);
  removal.resolve();
  await until("the lock to go", async () => !await store.isLive(run_id));
});
