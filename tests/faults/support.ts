import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "path";
import { sha256OfFile } from "../../lib/hashing.ts";
import { manifestSchema } from "../../lib/runs/manifest.ts";
import { isRunId } from "../../lib/runs/run_id.ts";
import { storedManifest } from "../sandbox/support.ts";

/** Four seconds of 16 channels: the least in which a search has all its stages to go through. */
export const TINY = { numSamples: 2 ** 14, numChannels: 16, channelWidthMhz: 16 };

/** Every manifest on disk, parsed strictly. A folder that has none yet is no run. */
export function storedManifests(home) {
  return [...Deno.readDirSync(home.path("runs"))]
    .filter(({ name }) => isRunId(name) && existsSync(home.path("runs", name, "manifest.json")))
    .map(({ name }) => manifestSchema.parse(storedManifest(home, name)));
}

/** The server still shows the run as a success, and each product has its recorded hash. */
export async function assertWhole(server, { run_id }) {
  const { status, artifacts, artifact_sha256 } = await server.call("get_run_manifest", { run_id });
  assert.equal(status, "SUCCESS");
  assert.ok(artifacts.length > 0);
  for (const name of artifacts) {
    const path = join(server.home.path("runs", run_id, "artifacts"), name);
    assert.equal(await sha256OfFile(path), artifact_sha256[name], name);
  }
}

export function assertFailed({ status, error_code, error, hint, result }, code, remedy) {
  assert.deepEqual([status, error_code, result], ["FAILED", code, null], error);
  assert.match(hint, remedy);
}

/** Resolves once the server's process has gone. */
export function stopped(server, stop) {
  const { promise, resolve } = Promise.withResolvers();
  server.client.onclose = resolve;
  stop(server.client.transport);
  return promise;
}

export const signalled = (server, signal) => stopped(server, ({ pid }) => Deno.kill(pid, signal));
