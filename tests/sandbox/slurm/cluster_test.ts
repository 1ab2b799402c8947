// On the one-node Slurm that .ci/run starts. One file, since some tests take the node down.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { selfCommand } from "../../../lib/config/installation.ts";
import { readJson } from "../../../lib/files.ts";
import { makeHome } from "../../support/home.ts";
import { packedFile } from "../../support/packed.ts";
import { startServer } from "../../support/server.ts";
import { NEEDS_PRESTO, PRESTO_ENV, testWith } from "../../support/tiers.ts";
import { command, works } from "../image.ts";
import { localPrestoEnv, RUNTIMES } from "../runtimes.ts";
import {
  ended,
  isRunning,
  openJobs,
  series,
  serve,
  shell,
  startHolding,
  storedManifest,
  until,
} from "../support.ts";

const SLURM_CONF = Deno.env.get("PRESTO_TEST_SLURM_CONF");
const NEEDS = { "a test Slurm": SLURM_CONF, ...RUNTIMES.bwrap.needs };
const SLURM = { SLURM_CONF, PRESTO_SCHEDULER: "slurm", PRESTO_SLURM_POLL_SECONDS: "1" };

const slurm = (...argv) => command(argv, { env: { SLURM_CONF } });
const slurmEnv = async (more) => ({ ...await localPrestoEnv("bwrap"), ...SLURM, ...more });
const slurmTest = (name, fn) =>
  testWith(NEEDS, `slurm: ${name}`, async () => {
    await using home = await makeHome();
    await fn(home);
  });

/** The given fields of a run's jobs, in order of submission; those that have ended too if asked. */
async function jobsOf(runId, format, ...flags) {
  const listed = await slurm(
    "squeue",
    "-h",
    "--array",
    "--sort=i",
    `--format=%j ${format}`,
    ...flags,
  );
  return listed.split("\n").filter((line) => line.includes(runId)).map((line) =>
    line.replace(/^\S+ /, "")
  );
}

/** A search in small. Each batch notes its starts, and goes on until the file `go` exists. */
function miniSearch(home, count, more = {}) {
  const reported = [];
  const script = 'echo "$1" >> starts; echo "said $1"; until [ -e go ]; do sleep 0.2; done';
  const names = Array.from({ length: count }, (_, i) => `dm-${i}`);
  const scratch = (runId, name) => home.path("runs", runId, "scratch", name);
  const starts = (runId) =>
    existsSync(scratch(runId, "starts"))
      ? Deno.readTextFileSync(scratch(runId, "starts")).trim().split("\n").sort()
      : [];
  async function step(run) {
    const batches = names.filter((name) => !reported.includes(name)).map((name) => (
      { name, tasks: [{ name, commands: [shell(script, name)] }], ...more }
    ));
    await run.batches(batches, {
      onDone({ name }, { stdout }) {
        assert.equal(stdout, `said ${name}\n`);
        reported.push(name);
      },
    });
    return { starts: starts(run.id), reported: reported.toSorted() };
  }
  return {
    names,
    step,
    started: (runId, least) => until(`${least} starts`, () => starts(runId).length >= least),
    release: (runId) => Deno.writeTextFile(scratch(runId, "go"), ""),
  };
}

for (const name of ["apptainer", "docker", "rootless podman"]) {
  testWith(
    { ...NEEDS, ...RUNTIMES[name].needs },
    `slurm: a tool is one job under ${name}, which a cancel ends`,
    async () => {
      await using cleanups = new AsyncDisposableStack();
      const runtime = await RUNTIMES[name].open();
      if (runtime.close) cleanups.defer(runtime.close);
      const home = cleanups.use(await makeHome());
      const odd = "r, u:n 's' \"%j\" $(touch x) `y` é";
      // Slurm gives a job the groups of the user database, so only root can reach this Docker.
      const caller = name === "docker"
        ? { ...runtime, user: (await RUNTIMES.host.open()).user }
        : runtime;
      const server = cleanups.use(await serve(caller, home, SLURM));
      const { run_id, result } = await server.run("realfft", await series(home, "plain", odd));
      assert.equal(result.fft_file, "plain.fft");
      const { scheduler, slurm_job_ids, exit_code } = storedManifest(home, run_id);
      assert.deepEqual([scheduler, exit_code], ["slurm", 0]);
      assert.deepEqual(await jobsOf(run_id, "%i %C %m %l", "--states=all"), [
        `${slurm_job_ids} 1 8G 32:00`,
      ]);
      const held = await startHolding(server);
      const cancelled = await server.call("cancel_run", { run_id: held.run_id });
      assert.deepEqual([cancelled.error_code, cancelled.warnings], ["CANCELLED", []]);
      assert.deepEqual(await jobsOf(held.run_id, "%T"), []);
      await until("the program's end", () => !isRunning(held.stem));
    },
  );
}

slurmTest("batches go out as arrays of the cluster's size, with the plan's needs", async (home) => {
  const PRESTO_RUNS_DIR = "r, u:n 's' \"%j\" $(touch x) `y` é";
  const env = await slurmEnv({
    PRESTO_DEFAULT_CPUS: "8",
    PRESTO_DEFAULT_MEMORY_MB: "90000",
    PRESTO_RUNS_DIR,
  });
  // The login node has no runtime, and is smaller than the limits.
  await using server = await openJobs(home, env, { absentProgram: "bwrap" });
  const tasks = ["a", "b", "c"].map((name) => ({ name, commands: [shell("true")] }));
  const estimate = { seconds: 300, memoryMb: 20480 };
  const batches = Array.from({ length: 6 }, (_, i) => ({ name: `dm-${i}`, tasks, estimate }));
  const manifest = await server.run(async (run) => {
    const done = [];
    await run.batches(batches, { onDone: ({ name }) => void done.push(name) });
    return { done: done.sort() };
  });
  assert.deepEqual(manifest.result?.done, batches.map(({ name }) => name), manifest.error);
  assert.deepEqual([manifest.cpus, manifest.memory_mb], [8, 90000]);
  const [first, second, ...others] = manifest.slurm_job_ids;
  assert.deepEqual(others, []);
  assert.deepEqual(
    (await jobsOf(manifest.run_id, "%i %C %m %l", "--states=all")).sort(),
    [0, 1, 2, 3].map((i) => `${first}_${i}`).concat(`${second}_0`, `${second}_1`).map((id) =>
      `${id} 3 40G 22:00`
    ).sort(),
  );
});

slurmTest(
  "the width holds across arrays, the queue shows, and a cancel empties it",
  async (home) => {
    await using server = await openJobs(home, await slurmEnv({ PRESTO_SLURM_ARRAY_WIDTH: "2" }));
    const search = miniSearch(home, 6);
    const runId = await server.start(search.step);
    await until("the queue's state", async () =>
      /\(Slurm: 2 running, 4 waiting for \w+\)$/.test(
        (await server.jobs.manifest(runId)).progress.stage,
      ));
    assert.equal((await jobsOf(runId, "%T", "--states=RUNNING")).length, 2);
    await until("job ids on disk", () => storedManifest(home, runId).slurm_job_ids.length === 2);
    assert.equal((await server.jobs.cancel(runId)).error_code, "CANCELLED");
    assert.deepEqual(await jobsOf(runId, "%T"), []);
  },
);

slurmTest(
  "jobs outlive the server, and a resumed run takes them up and runs none twice",
  async (home) => {
    const env = await slurmEnv({ PRESTO_SLURM_ARRAY_WIDTH: "2" });
    const search = miniSearch(home, 5);
    async function liveUntil(what, resumeRunId) {
      await using server = await openJobs(home, env);
      const runId = await server.start(search.step, { isResumable: true, resumeRunId });
      await what(runId, server);
      return runId;
    }
    const runId = await liveUntil(async (runId) => {
      await search.started(runId, 2);
      await until("both arrays", () => storedManifest(home, runId).slurm_job_ids.length === 2);
    });
    const { slurm_job_ids, error_code } = storedManifest(home, runId);
    assert.equal(error_code, "INTERRUPTED");
    assert.equal((await jobsOf(runId, "%T")).length, 5);
    // One server finds the jobs running and waiting; the next finds them done.
    await liveUntil(
      () =>
        until(
          "the queue's state",
          () => /2 running, 3 waiting for/.test(storedManifest(home, runId).progress?.stage),
        ),
      runId,
    );
    await search.release(runId);
    await until("the jobs' end", async () => (await jobsOf(runId, "%T")).length === 0);
    await liveUntil((_, server) => server.wait(runId), runId);
    const manifest = storedManifest(home, runId);
    assert.deepEqual(manifest.result, { starts: search.names, reported: search.names });
    assert.deepEqual(manifest.slurm_job_ids, slurm_job_ids);
  },
);

slurmTest(
  "a stop ends a single tool's job, and cancel_run the jobs that a stop left",
  async (home) => {
    const search = miniSearch(home, 1);
    const runIds = [];
    {
      await using server = await openJobs(home, await slurmEnv());
      for (const isResumable of [false, true]) {
        runIds.push(
          await server.start(search.step, { isResumable }),
        );
      }
      for (const runId of runIds) await search.started(runId, 1);
    }
    assert.deepEqual([await jobsOf(runIds[0], "%T"), await jobsOf(runIds[1], "%T")], [[], [
      "RUNNING",
    ]]);
    await using server = await openJobs(home, await slurmEnv());
    await server.jobs.cancel(runIds[1]);
    assert.deepEqual(await jobsOf(runIds[1], "%T"), []);
  },
);

slurmTest("a batch that a node failure takes is submitted again", async (home) => {
  await using server = await openJobs(home, await slurmEnv());
  const search = miniSearch(home, 2);
  const runId = await server.start(search.step);
  await search.started(runId, 2);
  await slurm("scontrol", "update", "NodeName=localhost", "State=DOWN", "Reason=test");
  await slurm("scontrol", "update", "NodeName=localhost", "State=RESUME");
  await search.started(runId, 4);
  await search.release(runId);
  const { result, warnings } = await server.wait(runId);
  assert.deepEqual(result, { starts: ["dm-0", "dm-0", "dm-1", "dm-1"], reported: search.names });
  assert.match(warnings.join(), /submitted again/);
});

slurmTest("a batch that is pre-empted time and again is given up", async (home) => {
  await using server = await openJobs(home, await slurmEnv({ PRESTO_SLURM_RETRIES: "1" }));
  const search = miniSearch(home, 1);
  const runId = await server.start(search.step);
  for (const attempt of [1, 2]) {
    await search.started(runId, attempt);
    await slurm(
      "sbatch",
      "--partition=urgent",
      "--cpus-per-task=16",
      "--output=/dev/null",
      "--wrap=true",
    );
  }
  const { error_code, error, hint } = await server.wait(runId);
  assert.equal(error_code, "SLURM_JOB_LOST");
  assert.match(`${error} ${hint}`, /PREEMPTED.*attempt 2.*PRESTO_SLURM_RETRIES/);
});

slurmTest(
  "what Slurm will not run, or kills, fails with its reason and the setting",
  async (home) => {
    const grow = { argv: ["python3", "-c", "import time; x = b'x' * 2**28; time.sleep(999)"] };
    async function fails(
      [settings, code, pattern, { program = shell("sleep 999"), onceRunning } = {}],
    ) {
      await using server = await openJobs(home, await slurmEnv(settings));
      const runId = await server.start((run) => run.exec(program));
      if (onceRunning) {
        const id = await until(
          "a start",
          async () => (await jobsOf(runId, "%i", "--states=RUNNING"))[0],
        );
        await onceRunning(id);
      }
      const { error_code, error, hint } = await server.wait(runId);
      assert.equal(error_code, code, error);
      assert.match(`${error} ${hint}`, pattern);
      assert.deepEqual(await jobsOf(runId, "%T"), []);
    }
    await Promise.all([
      [
        { PRESTO_SLURM_PARTITION: "a b; c" },
        "SLURM_REFUSED",
        /invalid partition.*a b; c.*Set PRESTO_SLURM_PARTITION/,
      ],
      [
        { PRESTO_SLURM_PARTITION: "members", PRESTO_SLURM_ACCOUNT: "x" },
        "SLURM_REFUSED",
        /account.*Set PRESTO_SLURM_ACCOUNT/,
      ],
      [
        { PRESTO_SLURM_PARTITION: "short" },
        "SLURM_REFUSED",
        /--time=32.*Partition(TimeLimit|Config).*Lower PRESTO_SLURM_TIME_MINUTES/,
      ],
      [
        { PRESTO_SLURM_MEMORY_MB: "900000" },
        "SLURM_REFUSED",
        /Memory.*Lower PRESTO_SLURM_MEMORY_MB/,
      ],
      [
        { PRESTO_SLURM_MEMORY_MB: "100" },
        "MEMORY_LIMIT",
        /job \d+.*100 MB.*PRESTO_SLURM_MEMORY_MB/,
        { program: grow },
      ],
      [{ PRESTO_DEFAULT_TIMEOUT_SECONDS: "1" }, "TIME_LIMIT", /PRESTO_DEFAULT_TIMEOUT_SECONDS/],
      [{}, "SLURM_CANCELLED", /job \d+.*CANCELLED/, {
        onceRunning: (id) => slurm("scancel", id),
      }],
      [
        { PRESTO_SLURM_TIME_MINUTES: "1" },
        "TIME_LIMIT",
        /TIMEOUT.*PRESTO_SLURM_TIME_MINUTES above 1/,
        {
          onceRunning: (id) => slurm("scontrol", "update", `JobId=${id}`, "EndTime=now+2"),
        },
      ],
    ].map(fails));
  },
);

const BEAM = { numChannels: 16, channelWidthMhz: 20, sampleTimeS: 0.001, numSamples: 2 ** 13 };
const beamOf = (seed) => ({
  ...{ ...BEAM, seed },
  signals: [{ periodS: 0.031 * seed, widthS: 0.002 * seed, dm: 20 + 10 * seed, snr: 20 }],
});
const QUICK = { dm_high: 80, zmax: 0, max_folds: 2 };

/** As stored, so that beams which were searched later change nothing. */
async function candidatesOf(home, runId) {
  const { candidates } = await readJson(home.path("runs", runId, "artifacts", "candidates.json"));
  assert.equal(candidates[0].verdict, "strong");
  return candidates;
}

slurmTest("four beams are one array, and give the candidates of a local search", async (home) => {
  for (const seed of [1, 2, 3, 4]) await home.simulate(`night/${seed}.fil`, beamOf(seed));
  const env = { PRESTO_DEFAULT_CPUS: "1", PATH: "/usr/bin:/bin", HOME: home.dir };
  const args = { folder: "night", engine: "builtin", ...QUICK };
  const command = [await packedFile()];
  await using server = await startServer({ home, command, env: { ...env, ...SLURM } });
  const { run_id, result } = await server.run("search_folder", args);
  const [arrayId] = storedManifest(home, run_id).slurm_job_ids;
  assert.deepEqual(
    (await jobsOf(run_id, "%i", "--states=all")).sort(),
    [0, 1, 2, 3].map((index) => `${arrayId}_${index}`),
  );
  assert.doesNotMatch(server.stderr(), /searched DMs/);
  const again = await server.run("search_folder", args);
  assert.deepEqual(again.result.reused_run_ids, result.run_ids);
  assert.deepEqual(storedManifest(home, again.run_id).slurm_job_ids, []);

  await using local = await startServer({ home, command, env });
  const { run_ids } = (await local.run("search_folder", { ...args, again: true })).result;
  assert.match(local.stderr(), /searched DMs/);
  assert.equal(result.run_ids.length, 4);
  for (const [at, runId] of run_ids.entries()) {
    assert.deepEqual(await candidatesOf(home, result.run_ids[at]), await candidatesOf(home, runId));
  }
});

slurmTest("a search is one job, which outlives the server; its faults come back", async (home) => {
  const input_file = await home.simulate("beam.fil", beamOf(1));
  const options = { home, env: { PRESTO_DEFAULT_CPUS: "1", PATH: "/usr/bin:/bin", ...SLURM } };
  const args = { input_file, engine: "builtin", ...QUICK, background: true };
  let runId;
  {
    await using server = await startServer(options);
    runId = (await server.call("search", args)).run_id;
    await until("a job", () => storedManifest(home, runId).slurm_job_ids.length === 1);
  }
  await using server = await startServer(options);
  const { result } = await server.run("search", { resume_run_id: runId });
  assert.deepEqual([result.strong_count, existsSync(result.report_html)], [1, true]);
  assert.equal((await jobsOf(runId, "%i", "--states=all")).length, 1);

  const bytes = await Deno.readFile(home.path("data", input_file));
  await home.write("flat.fil", bytes.fill(7, -BEAM.numChannels * BEAM.numSamples));
  const flat = await server.call("search", { ...args, input_file: "flat.fil" });
  assert.match((await ended(server, flat.run_id)).error, /constant or masked in every channel/);
});

testWith(
  { "a test Slurm": SLURM_CONF, ...NEEDS_PRESTO },
  "slurm: PRESTO's DMs go between two jobs of our own, and give the local candidates",
  async () => {
    await using home = await makeHome();
    const args = { input_file: await home.simulate("beam.fil", beamOf(1)), ...QUICK };
    const env = { ...PRESTO_ENV, PRESTO_DEFAULT_CPUS: "1" };
    await using server = await startServer({ home, env: { ...env, ...SLURM } });
    await using local = await startServer({ home, env });
    const [there, here] = [await server.run("search", args), await local.run("search", args)];
    assert.deepEqual(await candidatesOf(home, there.run_id), await candidatesOf(home, here.run_id));
    const { slurm_job_ids, scheduler } = storedManifest(home, there.run_id);
    assert.deepEqual([slurm_job_ids.length >= 3, scheduler], [true, "slurm"]);
    assert.doesNotMatch(server.stderr(), /searched DMs/);
  },
);

testWith(
  { ...NEEDS, "a private mount": await works(["unshare", "--mount", "true"]) },
  "slurm: a runs folder that the nodes cannot see is named as the cause",
  async () => {
    await using home = await makeHome();
    await Deno.mkdir(home.path("runs"));
    const mountThen = [
      'mount -t tmpfs none "$0" && exec "$@"',
      home.path("runs"),
      ...selfCommand(),
    ];
    const command = ["unshare", "--mount", "sh", "-c", ...mountThen];
    await using server = await startServer({ home, command, env: await slurmEnv() });
    const { run_id } = await server.call("realfft", await series(home, "plain"));
    const { error_code, error, hint } = await ended(server, run_id);
    assert.equal(error_code, "SLURM_FOLDER_NOT_SHARED", error);
    assert.match(hint, /PRESTO_RUNS_DIR/);
  },
);
