// A runtime or an image that is not to be had, and the forms that an image can take.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { parseSettings } from "../../lib/config/settings.ts";
import { withRegistry } from "../../lib/sandbox/podman.ts";
import { makeHome } from "../support/home.ts";
import { startServer } from "../support/server.ts";
import { test, testWith } from "../support/tiers.ts";
import { command, dockerTestEnv, imageArchive, NEEDS_DOCKER } from "./image.ts";
import { RUNTIMES } from "./runtimes.ts";
import { openJobs, series, serve, storedManifest, until } from "./support.ts";

const NEEDS_SHELL = { "a POSIX shell": Deno.build.os !== "windows" };

async function readiness(env) {
  await using home = await makeHome();
  await using server = await openJobs(home, env);
  return await server.sandbox.ready();
}

/** A registry on loopback that holds the test image as `tiny`, and nothing else. */
async function openRegistry() {
  const tar = await Deno.readFile(await imageArchive());
  const layer = await new Response(
    new Blob([tar]).stream().pipeThrough(new CompressionStream("gzip")),
  ).bytes();
  const digest = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
  const config = JSON.stringify({
    architecture: Deno.build.arch === "aarch64" ? "arm64" : "amd64",
    os: "linux",
    config: { Env: ["PATH=/usr/local/bin:/usr/bin:/bin"] },
    rootfs: { type: "layers", diff_ids: [digest(tar)] },
  });
  const entry = (type, bytes) => (
    { mediaType: `application/vnd.oci.image.${type}`, digest: digest(bytes), size: bytes.length }
  );
  const mediaType = "application/vnd.oci.image.manifest.v1+json";
  const manifest = JSON.stringify({
    schemaVersion: 2,
    mediaType,
    config: entry("config.v1+json", config),
    layers: [entry("layer.v1.tar+gzip", layer)],
  });
  const bodies = {
    "/v2/": "{}",
    "/v2/tiny/manifests/latest": manifest,
    [`/v2/tiny/manifests/${digest(manifest)}`]: manifest,
    [`/v2/tiny/blobs/${digest(config)}`]: config,
    [`/v2/tiny/blobs/${digest(layer)}`]: layer,
  };
  return Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
    const body = bodies[new URL(url).pathname];
    const headers = { "content-type": mediaType, "docker-content-digest": digest(body ?? "") };
    return new Response(body, { status: body ? 200 : 404, headers });
  });
}

test("with no Docker the server starts, lists its tools, and answers with code and remedy", async () => {
  await using server = await startServer();
  assert.ok((await server.client.listTools()).tools.some(({ name }) => name === "presto_realfft"));
  const refusal = await server.refusal("realfft", await series(server.home, "plain"));
  assert.match(refusal, /^DOCKER_CLI_MISSING: .* 1\. Install docker.* 2\. Or set PRESTO_RUNTIME/);
  assert.deepEqual([...Deno.readDirSync(server.home.path("runs"))], []);
  await until("the banner", () => server.stderr().includes("DOCKER_CLI_MISSING"));
});

test("each missing command has its code", async () => {
  for (
    const [env, code] of [
      [{ PRESTO_RUNTIME: "podman" }, "PODMAN_CLI_MISSING"],
      [{ PRESTO_RUNTIME: "apptainer" }, "APPTAINER_CLI_MISSING"],
      [{ PRESTO_RUNTIME: "bwrap" }, "BWRAP_MISSING"],
      [{ PRESTO_RUNTIME: "host" }, "CONTAINER_PYTHON_MISSING"],
      [{ PRESTO_SCHEDULER: "slurm" }, "SLURM_CLI_MISSING"],
    ]
  ) await assert.rejects(readiness({ PATH: "/nonexistent", ...env }), { code });
});

testWith(
  NEEDS_DOCKER,
  "docker: an engine that is down, an absent image, a failed pull, no Python",
  async () => {
    await using home = await makeHome();
    await using registry = await openRegistry();
    const PRESTO_IMAGE = `127.0.0.1:${registry.addr.port}/absent`;
    for (
      const [env, code] of [
        [{ DOCKER_HOST: `unix://${home.path("no.sock")}` }, "DOCKER_DAEMON_DOWN"],
        [{ PRESTO_IMAGE }, "DOCKER_IMAGE_MISSING"],
        [{ PRESTO_IMAGE, PRESTO_PULL_IMAGE_ON_START: "true" }, "DOCKER_IMAGE_PULL_FAILED"],
        [{ ...await dockerTestEnv(), PRESTO_PYTHON_BIN: "python9" }, "CONTAINER_PYTHON_MISSING"],
      ]
    ) await assert.rejects(readiness(env), { code });
  },
);

testWith(
  NEEDS_SHELL,
  "docker: the server waits for an engine only if it may have started it",
  async () => {
    async function checkLateEngine(env, complaint = "Cannot connect") {
      await using home = await makeHome();
      const script = `#!/bin/sh
[ -e "$0.asked" ] || { : > "$0.asked"; echo ${complaint} >&2; exit 1; }
case $1 in
info) echo '{"ServerVersion": "1.2", "NCPU": 1, "MemTotal": 9, "PidsLimit": false}' ;;
image) echo '[{"Id": "x"}]' ;;
esac`;
      await Deno.writeTextFile(home.path("docker"), script, { mode: 0o755 });
      await using server = await openJobs(home, {
        PATH: home.dir,
        PRESTO_AUTO_START_DOCKER: "true",
        ...env,
      });
      return await server.sandbox.checkEngine({ repair: true });
    }
    const { version, unenforced } = await checkLateEngine({});
    assert.deepEqual([version, unenforced], ["1.2", ["process limit"]]);
    const down = { code: "DOCKER_DAEMON_DOWN" };
    await assert.rejects(checkLateEngine({ PRESTO_AUTO_START_DOCKER: "false" }), down);
    await assert.rejects(checkLateEngine({ PRESTO_SKIP_HEALTHCHECK: "true" }), down);
    await assert.rejects(checkLateEngine({}, "permission denied"), down);
  },
);

test("podman: a name without a registry means what it means to Docker", () => {
  const names = ["a/b:png", "b:1.0", "localhost/b", "quay.io/a/b", "host:5000/b"];
  assert.deepEqual(names.map(withRegistry), [
    "docker.io/a/b:png",
    "docker.io/b:1.0",
    ...names.slice(2),
  ]);
});

testWith(NEEDS_SHELL, "apptainer: an image's path is relative to the home", () => {
  const image = (PRESTO_IMAGE) =>
    parseSettings("/h", { PRESTO_RUNTIME: "apptainer", PRESTO_IMAGE }).image;
  assert.deepEqual(
    ["p.sif", "./root", "root/", "/i/p.sif", "a/b:png", "docker://a/b"].map(image),
    ["/h/p.sif", "/h/root", "/h/root", "/i/p.sif", "a/b:png", "docker://a/b"],
  );
});

testWith(
  RUNTIMES.apptainer.needs,
  "apptainer: a docker:// name is pulled once, and a .sif runs",
  async () => {
    const runtime = await RUNTIMES.apptainer.open();
    await using home = await makeHome();
    await using registry = await openRegistry();
    const args = await series(home, "plain");
    // CI may have no FUSE with which to mount a .sif.
    const site = { HOME: home.dir, APPTAINER_NO_HTTPS: "true", APPTAINER_UNSQUASH: "true" };
    const start = (PRESTO_IMAGE) =>
      serve(runtime, home, { ...site, PRESTO_IMAGE, PRESTO_PULL_IMAGE_ON_START: "true" });
    async function manifestWith(image) {
      await using server = await start(image);
      return storedManifest(home, (await server.run("realfft", args)).run_id);
    }
    const host = `docker://127.0.0.1:${registry.addr.port}`;
    await assert.rejects(manifestWith(`${host}/absent`), { code: "APPTAINER_IMAGE_PULL_FAILED" });
    await assert.rejects(manifestWith("absent.sif"), { code: "APPTAINER_IMAGE_MISSING" });
    const pulled = await manifestWith(`${host}/tiny`);
    assert.match(pulled.unenforced_limits.join(), /memory limit.*CPU limit.*process limit/);
    await command([
      "cp",
      pulled.docker_argv.find((word) => word.endsWith(".sif")),
      home.path("my.sif"),
    ]);
    assert.match(pulled.image_id, /^[\da-f-]{36}$/);
    assert.equal((await manifestWith("my.sif")).image_id, pulled.image_id);
    await registry.shutdown();
    assert.equal((await manifestWith(`${host}/tiny`)).image_id, pulled.image_id);
  },
);
