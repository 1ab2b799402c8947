// What a one-node Slurm cannot be made to do, against scripts that stand in for its commands.
import assert from "node:assert/strict";
import { parseSettings } from "../../../lib/config/settings.ts";
import { parseArrayLimit } from "../../../lib/sandbox/slurm/client.ts";
import { isHopeless, refused } from "../../../lib/sandbox/slurm/states.ts";
import { makeHome } from "../../support/home.ts";
import { test, testWith } from "../../support/tiers.ts";
import { localPrestoEnv, RUNTIMES } from "../runtimes.ts";
import { openJobs, shell } from "../support.ts";

const RUN_THE_JOB = 'shift $(($# - 3)); bash "$@"';

/** One command through a made-up Slurm, whose squeue has the job's name in $name. */
async function runThrough(
  { sbatch = ":", squeue = ":", scontrol = "echo MaxArraySize = 9", script = "echo hi" },
) {
  await using home = await makeHome();
  const notes = home.path("submissions");
  const scripts = {
    sbatch: `echo "\${2#*=}" >> ${notes}; (${sbatch}) >/dev/null; echo "7;cluster"`,
    squeue: `name=$(tail -n 1 ${notes}); ${squeue}`,
    scancel: ":",
    scontrol,
  };
  for (const [name, script] of Object.entries(scripts)) {
    await Deno.writeTextFile(home.path(name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  await Deno.writeTextFile(notes, "");
  const local = await localPrestoEnv("host");
  await using server = await openJobs(home, {
    ...local,
    PATH: `${home.dir}:${local.PATH}`,
    PRESTO_SCHEDULER: "slurm",
    PRESTO_SLURM_POLL_SECONDS: "1",
    PRESTO_SLURM_RETRIES: "1",
  });
  const manifest = await server.run(async (run) => ({
    said: (await run.exec(shell(script))).stdout,
  }));
  return { ...manifest, submissions: (await Deno.readTextFile(notes)).split("\n").length - 1 };
}

testWith(
  RUNTIMES.host.needs,
  "slurm: a kill for memory, a forgotten job, a silent controller",
  async () => {
    const silent = "echo 'slurm_load_jobs error: Unable to contact slurm controller' >&2; exit 1";
    const [killed, forgotten, doneUnseen, down, unlaunched, preempted, failed] = await Promise.all([
      runThrough({ squeue: 'echo "7|7|N/A|$name|OUT_OF_MEMORY|OutOfMemory"' }),
      runThrough({}),
      runThrough({ sbatch: RUN_THE_JOB, squeue: silent }),
      runThrough({ scontrol: silent }),
      runThrough({ squeue: 'echo "7|7|N/A|$name|FAILED|JobLaunchFailure"' }),
      ...["PREEMPTED", "COMPLETED"].map((state) =>
        runThrough({
          sbatch: RUN_THE_JOB,
          script: "exit 1",
          squeue: `echo "7|7|N/A|$name|${state}|None"`,
        })
      ),
    ]);
    assert.deepEqual([killed.error_code, killed.submissions], ["MEMORY_LIMIT", 1]);
    assert.match(killed.hint, /PRESTO_SLURM_MEMORY_MB above 8192/);
    assert.deepEqual([forgotten.error_code, forgotten.submissions], ["SLURM_JOB_LOST", 2]);
    assert.deepEqual([doneUnseen.result, doneUnseen.slurm_job_ids], [{ said: "hi\n" }, ["7"]]);
    assert.deepEqual([down.error_code, down.submissions], ["SLURM_DOWN", 0]);
    assert.deepEqual([unlaunched.error_code, unlaunched.submissions], ["SLURM_JOB_LOST", 2]);
    // A command that fails as its job is taken away is not PRESTO's failure.
    assert.deepEqual([preempted.error_code, preempted.submissions], ["SLURM_JOB_LOST", 2]);
    assert.deepEqual([failed.error_code, failed.submissions], ["PRESTO_FAILED", 1]);
  },
);

test("slurm: the smaller of the two array limits holds, and none means no arrays", () => {
  const config = "MaxArraySize            = 1001\nSchedulerParameters     = bf_continue";
  assert.equal(parseArrayLimit(config), 1001);
  assert.equal(parseArrayLimit(`${config},max_array_tasks=200`), 200);
  assert.equal(parseArrayLimit("MaxArraySize = 0"), 1);
});

test("slurm: a job is given up only for a reason that waiting cannot mend", () => {
  for (
    const reason of [
      "QOSMaxWallDurationPerJobLimit",
      "AssocMaxCpuPerJobLimit",
      "QOSMaxMemoryPerJob",
    ]
  ) {
    assert.ok(isHopeless(reason), reason);
  }
  for (
    const reason of [
      "Priority",
      "QOSMaxJobsPerUserLimit",
      "AssocGrpCpuLimit",
      "PartitionDown",
      "JobArrayTaskLimit",
    ]
  ) {
    assert.ok(!isHopeless(reason), reason);
  }
});

test("slurm: a refusal by a site's limits names the setting of that limit", () => {
  const policy =
    "Job violates accounting/QOS policy (job submit limit, user's size and/or time limits)";
  for (
    const [said, setting] of [
      [`QOSMaxWallDurationPerJobLimit sbatch: error: ${policy}`, /^Lower PRESTO_SLURM_TIME/],
      [`QOSMaxCpuPerJobLimit sbatch: error: ${policy}`, /^Lower PRESTO_DEFAULT_CPUS/],
      [`QOSMaxSubmitJobPerUserLimit sbatch: error: ${policy}`, /other jobs/],
      ["Invalid account or account/partition combination specified", /^Set PRESTO_SLURM_ACCOUNT/],
      ["Invalid qos specification", /^Set PRESTO_SLURM_QOS/],
    ]
  ) assert.match(refused(said, []).hint, setting);
});

test("slurm: all CPUs is no request", () => {
  const env = { PRESTO_SCHEDULER: "slurm", PRESTO_DEFAULT_CPUS: "0" };
  assert.throws(() => parseSettings("/home", env), /BAD_SETTING: PRESTO_DEFAULT_CPUS is 0/);
});
