import assert from "node:assert/strict";
import { parseSettings } from "../../lib/config/settings.ts";
import { Run } from "../../lib/runs/run.ts";
import { releaseCpuShare, takeCpuShare } from "../../lib/sandbox/cpu_share.ts";
import { hostResources } from "../../lib/sandbox/runtime.ts";
import { test } from "../support/tiers.ts";

test("the time left is the whole run's, at its own pace, also after a resume", () => {
  using restore = new DisposableStack();
  let nowS = 0;
  performance.now = () => 1000 * nowS;
  restore.defer(() => delete performance.now);
  const services = { settings: parseSettings("/home", {}), store: { path: () => "/run" } };
  const run = new Run({}, services);
  const after = (seconds, done) => {
    nowS += seconds;
    run.reportProgress(run.stageName, done, 100);
    return [run.manifest.progress.percent, run.manifest.progress.eta_s];
  };
  // This machine takes three times as long as expected.
  run.expectStages({ cleaning: 10, searching: 80, folding: 10 });
  run.beginStage("cleaning");
  assert.deepEqual([after(1, 3), after(14, 50)], [[0.3, null], [5, 285]]);
  run.beginStage("searching");
  after(15, 50);
  run.restartPace();
  assert.deepEqual(after(60, 75), [70, 90]);
});

test("those that work side by side divide the CPUs, and get them back", () => {
  const { cpus } = hostResources(), [one, other] = [{}, {}];
  const half = Math.ceil(cpus / 2);
  assert.deepEqual([one, other, one].map(takeCpuShare), [cpus, half, half]);
  releaseCpuShare(other);
  assert.equal(takeCpuShare(one), cpus);
  releaseCpuShare(one);
});
