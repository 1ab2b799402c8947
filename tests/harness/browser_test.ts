import assert from "node:assert/strict";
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

testWith(NEEDS_POSIX, "an external browser is only connected to; none at all blocks", async () => {
  const port = freePort();
  await using workspace = await makeWorkspace(withBrowser({ executable: "no-such-browser" }, "-"));
  assert.match((await workspace.harness("verify run page")).json[0].reason, /there is no browser/);
  await workspace.configure(withBrowser({ endpoint: `ws://127.0.0.1:${port}/` }, "endpoint"));
  assert.equal((await workspace.harness("verify run page")).json[0].status, "blocked");
  await using _server = Deno.serve(
    { hostname: "127.0.0.1", port, onListen() {} },
    (request) => Deno.upgradeWebSocket(request).response,
  );
  assert.equal((await workspace.harness("verify run page")).code, 0);
  assert.equal((await workspace.harness("browser down")).json.status, "available");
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
