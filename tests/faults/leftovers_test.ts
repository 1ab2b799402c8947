// What a kill leaves only now and then, put in place on purpose.
import assert from "node:assert/strict";
import { command, dockerTestEnv, NEEDS_DOCKER, works } from "../sandbox/image.ts";
import { openJobs, shell } from "../sandbox/support.ts";
import { makeHome } from "../support/home.ts";
import { WITHOUT_PRESTO } from "../support/server.ts";
import { test, testWith } from "../support/tiers.ts";

test("a file that was half written when the server died is no product of the resumed run", async () => {
  await using home = await makeHome();
  await using server = await openJobs(home, WITHOUT_PRESTO);
  const write = async ({ files }) => ({ name: await files.writeArtifact("a.mask", "whole") });
  const { run_id } = await server.run(write, { needs: null });
  await Deno.writeTextFile(home.path("runs", run_id, "artifacts/a.mask.0123abcd.tmp"), "wh");
  const resumed = await server.run(write, { needs: null, resumeRunId: run_id });
  assert.deepEqual(resumed.artifacts, ["a.mask"]);
});

testWith(
  NEEDS_DOCKER,
  "docker: a container that a dead server left does not block the resume",
  async () => {
    await using home = await makeHome();
    const env = await dockerTestEnv();
    await using server = await openJobs(home, env);
    const step = async (run) => ({ said: (await run.exec(shell("echo here"))).stdout.trim() });
    const { run_id, docker_argv } = await server.run(step);
    const identity = docker_argv.filter((word) => /^--(name|label)=/.test(word));
    const leftId = await command(["docker", "create", ...identity, env.PRESTO_IMAGE, "sh"]);
    try {
      const resumed = await server.run(step, { resumeRunId: run_id });
      assert.deepEqual(resumed.result, { said: "here" }, resumed.error);
    } finally {
      await works(["docker", "rm", "--force", leftId]);
    }
  },
);
