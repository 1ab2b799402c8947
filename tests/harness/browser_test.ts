import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { onPath, testWith } from "../support/tiers.ts";
import { freePort, makeWorkspace, NEEDS_POSIX, PASS, sh } from "./support.ts";

const withBrowser = (browser, key) => ({
  browser,
  cases: {
    page: {
      command: sh(`grep -q '"${key}"' "$ECHO_REQUEST" && ${PASS}`),
      browser: true,
      required_checks: ["ok"],
    },
  },
});

const serveWebSocket = (port) =>
  Deno.serve(
    { hostname: "127.0.0.1", port, onListen() {} },
    (request) => Deno.upgradeWebSocket(request).response,
  );

testWith(NEEDS_POSIX, "an external browser is only connected to; none at all blocks", async () => {
  const port = freePort();
  await using workspace = await makeWorkspace(withBrowser({ executable: "no-such-browser" }, "-"));
  assert.match((await workspace.harness("verify run page")).json[0].reason, /there is no browser/);
  await workspace.configure(withBrowser({ endpoint: `ws://127.0.0.1:${port}/` }, "endpoint"));
  assert.equal((await workspace.harness("verify run page")).json[0].status, "blocked");
  await using _server = serveWebSocket(port);
  assert.equal((await workspace.harness("verify run page")).code, 0);
  assert.equal((await workspace.harness("browser down")).json.status, "available");
});

// It keeps its one container's label in a file, and is down while the file `down` exists.
const ENGINE_STAND_IN = `#!/bin/sh
cd "$(dirname "$0")"
test -e down && exit 1
case $1 in
  image) echo sha256:abc ;;
  run) echo "$*" | sed 's/.*--label=[^=]*=//; s/ .*//' > label; echo "$*" > started; echo c1 ;;
  container) test -e label && echo "running $(cat label)" ;;
  rm) rm label ;;
esac
`;

testWith(NEEDS_POSIX, "a browser's container is not called stopped on no evidence", async () => {
  const port = freePort();
  await using workspace = await makeWorkspace(withBrowser({ image: "pw:1", port }, "endpoint"));
  await Deno.writeTextFile(workspace.path("docker"), ENGINE_STAND_IN, { mode: 0o755 });
  const env = { PATH: `${workspace.dir}:${Deno.env.get("PATH")}` };
  const run = workspace.harness("verify run page", env);
  assert.match(await workspace.awaitFile("started"), /--pull=never.* --publish=127\.0\.0\.1:/);
  await using _server = serveWebSocket(port);
  const { code, text, json: [{ browser }] } = await run;
  assert.deepEqual([code, browser.image_id], [0, "sha256:abc"], text);
  await Deno.writeTextFile(workspace.path("down"), "");
  assert.match((await workspace.harness("browser down", env)).json.error, /state of c1 is unknown/);
  await Deno.remove(workspace.path("down"));
  assert.equal((await workspace.harness("browser down", env)).json.status, "stopped");
  assert.ok(!existsSync(workspace.path("label")));
});

testWith(
  { Chromium: await onPath("chromium") },
  "Chromium is started, kept and ended",
  async () => {
    const args = ["--host-resolver-rules=MAP * ~NOTFOUND"];
    await using workspace = await makeWorkspace(withBrowser({ port: 0, args }, "cdp_endpoint"));
    try {
      const { code, text, json: [run] } = await workspace.harness("verify run page");
      assert.equal(code, 0, text);
      assert.deepEqual((await workspace.harness("browser up")).json, run.browser);
    } finally {
      assert.equal((await workspace.harness("browser down")).json.status, "stopped");
    }
  },
);
