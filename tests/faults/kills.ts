import assert from "node:assert/strict";
import { readCandidatesFile } from "../../lib/candidates/candidate.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { settlesWithin } from "../../lib/waiting.ts";
import { ended, storedManifest } from "../sandbox/support.ts";
import { makeHome } from "../support/home.ts";
import { assertWhole, signalled, storedManifests, TINY } from "./support.ts";

const SIGNALS = [{ periodS: 0.0371, dm: 40, snr: 30, widthS: 0.003 }];

/**
 * Kills servers at seeded moments of a search until `count` kills have met a live run. Each server
 * resumes what the last one left, so a search is often killed several times before it ends.
 */
export async function killSearches({ start, args, count, afterKill }) {
  await using home = await makeHome();
  const input_file = await home.simulate("a.fil", { ...TINY, signals: SIGNALS });
  const found = (runId) =>
    readCandidatesFile(home.path("runs", runId, "artifacts/candidates.json"));
  const random = new Random(9);
  let server = await start({ home });
  try {
    const reference = await server.run("search", { input_file, ...args });
    const expected = await found(reference.run_id);
    assert.equal(reference.result.strong_count, 1);
    assert.ok(reference.result.plan.num_batches > 1);
    let spanSeconds = storedManifest(home, reference.run_id).duration_s;
    let unfinishedId = null;
    for (let kills = 0; kills < count;) {
      const request = unfinishedId ? { resume_run_id: unfinishedId } : { input_file, ...args };
      const { run_id } = await server.call("search", { ...request, background: true });
      await settlesWithin(ended(server, run_id).catch(() => {}), random.uniform() * spanSeconds);
      await signalled(server, "SIGKILL");
      const { status, error } = storedManifests(home).find((one) => one.run_id === run_id);
      server = await start({ home });
      await afterKill?.(run_id);
      if (status === "RUNNING") {
        assert.equal((await server.call("wait_for_run", { run_id })).error_code, "INTERRUPTED");
        unfinishedId = run_id;
        kills++;
        continue;
      }
      assert.equal(status, "SUCCESS", error);
      assert.deepEqual(await found(run_id), expected);
      await assertWhole(server, { run_id });
      // The first search also fills caches, so later ones can be much quicker.
      if (!unfinishedId) spanSeconds = storedManifest(home, run_id).duration_s;
      unfinishedId = null;
    }
    const last = await server.run("search", { resume_run_id: unfinishedId });
    assert.deepEqual(await found(last.run_id), expected);
    for (const { run_id, artifacts } of storedManifests(home)) {
      assert.deepEqual(artifacts, storedManifest(home, reference.run_id).artifacts);
      await assertWhole(server, { run_id });
    }
  } finally {
    await server[Symbol.asyncDispose]();
  }
}
