import assert from "node:assert/strict";
import { textOf } from "../../lib/mcp/client.ts";
import { command, works } from "../sandbox/image.ts";
import { localPrestoEnv, RUNTIMES } from "../sandbox/runtimes.ts";
import { ended, series, startHolding } from "../sandbox/support.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { testWith } from "../support/tiers.ts";
import { assertFailed, assertWhole, storedManifests, TINY } from "./support.ts";

const DISK_BYTES = 16 * 2 ** 20;

/** A home whose data, runs, reports and logs all lie on one small disk. */
async function makeSmallHome() {
  await using undo = new AsyncDisposableStack();
  const home = undo.use(await makeHome());
  await command(["mount", "-t", "tmpfs", "-o", `size=${DISK_BYTES}`, "tmpfs", home.dir]);
  undo.defer(() => works(["umount", "--lazy", home.dir]));
  const ballast = home.path("ballast");
  const held = undo.move();
  return {
    ...home,
    async leaveFree(bytes) {
      await assert.rejects(Deno.writeFile(ballast, new Uint8Array(DISK_BYTES)), /No space left/);
      await Deno.truncate(ballast, (await Deno.stat(ballast)).size - bytes);
    },
    free: () => Deno.remove(ballast),
    [Symbol.asyncDispose]: () => held.disposeAsync(),
  };
}

const canMount = await makeSmallHome()
  .then((home) => home[Symbol.asyncDispose]().then(() => true), () => false);

testWith(
  { ...RUNTIMES.host.needs, "the right to mount a tmpfs": canMount },
  "a full disk is named as the cause wherever it strikes, and all works once there is room",
  async (t) => {
    await using home = await makeSmallHome();
    const plain = await series(home, "plain");
    const input_file = await home.simulate("a.fil", TINY);
    await using server = await startServer({ home, env: await localPrestoEnv("host") });
    const earlier = await server.run("realfft", plain);

    await t.step("before a run", async () => {
      await home.leaveFree(0);
      assert.match(await server.refusal("realfft", plain), /^DISK_FULL: .*runs prune/);
      await assertWhole(server, earlier);
      await home.free();
    });

    await t.step("while a program runs", async () => {
      const { run_id, release } = await startHolding(server);
      await home.leaveFree(0);
      await release();
      assertFailed(await ended(server, run_id), "DISK_FULL", /runs prune/);
      await home.free();
    });

    await t.step("at any step of a run", async () => {
      const codes = new Set();
      for (let pages = 1; !codes.has("SUCCESS"); pages += 2) {
        await home.leaveFree(4096 * pages);
        const answer = await server.connection.callRaw("presto.realfft", plain);
        const { status, error_code, error } = answer.structuredContent ?? {};
        const code = answer.isError ? textOf(answer).split(":")[0] : error_code ?? status;
        assert.match(code, /^(DISK_FULL|SUCCESS)$/, `${code}: ${error ?? textOf(answer)}`);
        if (code === "SUCCESS") await assertWhole(server, answer.structuredContent);
        codes.add(code);
        await home.free();
      }
      assert.ok(codes.has("DISK_FULL"));
    });

    await t.step("while the server writes data itself", async () => {
      const args = { input_file, period_s: 0.05, dm: 30, snr: 20 };
      await home.leaveFree(2 ** 17);
      await assert.rejects(server.run("inject_signal", args), { code: "DISK_FULL" });
      await home.free();
      await server.run("inject_signal", args);
    });

    for (const { status, artifacts } of storedManifests(home)) {
      if (status !== "SUCCESS") assert.ok(!artifacts.some((name) => name.endsWith(".fil")));
    }
    await assertWhole(server, earlier);
  },
);
