import assert from "node:assert/strict";
import { cp } from "node:fs/promises";
import { join } from "path";
import { CHECKOUT_DIR } from "../../lib/config/installation.ts";
import { listFilesUnder } from "../../lib/files.ts";
import { seal } from "../../lib/harness/runs/seal.ts";
import { Secrets } from "../../lib/harness/secrets.ts";
import { onPath, test, testWith } from "../support/tiers.ts";
import { answer, freePort, makeWorkspace, NEEDS_POSIX, PASS, sh } from "./support.ts";

// Stands in for the desktop's keyring, so that no test touches the real one.
const SECRET_TOOL = `#!/bin/sh
case $1 in
  store) cat > "$0.held";;
  lookup) cat "$0.held";;
  clear) rm "$0.held";;
esac`;

const LINUX = { Linux: Deno.build.os === "linux" };

testWith(LINUX, "a secret reaches the adapter and no evidence file", async () => {
  const reply = { valid: true, account: "me", target: "site", state: { token: "TOKEN" } };
  const login = `grep -qE 'pass-word|token-of' && echo '${JSON.stringify(reply)}'`;
  const leaky = `cat > got; echo "$KEY:$UNLISTED" >> got; cat got; cp got "$ECHO_RUN_DIR/copy"; ` +
    `${PASS}; sed -i "s/^{/{\\"reason\\":\\"$KEY\\",/" "$ECHO_RESULT"`;
  await using workspace = await makeWorkspace({
    auth: {
      site: {
        command: sh(`${login} | sed s/TOKEN/token-of-session/`),
        account: "me",
        target: "site",
        credentials: { password: "MY_PASSWORD" },
      },
    },
    cases: {
      a: { command: sh(leaky), auth: "site", env_refs: { KEY: "MY_KEY" }, required_checks: ["ok"] },
    },
  });
  await Deno.writeTextFile(workspace.path("data", "secret-tool"), SECRET_TOOL, { mode: 0o755 });
  const env = {
    MY_PASSWORD: "pass-word",
    MY_KEY: "key-4711",
    UNLISTED: "unlisted",
    PATH: `${workspace.path("data")}:${Deno.env.get("PATH")}`,
  };
  const { code, text, json: [run] } = await workspace.harness("verify run a", env);
  assert.deepEqual([code, run.reason, run.auth.persistent], [0, "[masked]", true]);
  assert.equal(
    await workspace.awaitFile("got"),
    '{"auth":{"token":"token-of-session"}}key-4711:\n',
  );
  const secret = /pass-word|key-4711|token-of-session/;
  assert.doesNotMatch(text, secret);
  for (const folder of [".echo-kit", "journal"]) {
    for (const name of await listFilesUnder(workspace.path(folder))) {
      assert.doesNotMatch(await Deno.readTextFile(workspace.path(folder, name)), secret, name);
    }
  }
  const log = await Deno.readTextFile(workspace.evidence(run.id, "adapter", "stdout.log"));
  assert.equal(log, '{"auth":{"token":"[masked]"}}[masked]:\n');

  assert.equal((await workspace.harness("auth login site", env)).json.reused, true);
  assert.equal((await workspace.harness("auth logout site", env)).code, 0);
  assert.deepEqual(await listFilesUnder(workspace.path("data")), ["secret-tool"]);
});

testWith(NEEDS_POSIX, "a changed evidence file fails the check, wherever it is", async () => {
  const result = answer({ status: "failed", reason: "<script>alert(1)</script>" });
  await using workspace = await makeWorkspace({ cases: { a: { command: sh(result) } } });
  const [{ id }] = (await workspace.harness("lab run a")).json;
  const report = await Deno.readTextFile(workspace.evidence(id, "report.html"));
  assert.ok(report.includes("&lt;script&gt;") && !report.includes("<script"));

  await using elsewhere = await makeWorkspace(null);
  const copy = elsewhere.path("copy");
  await cp(workspace.evidence(id), copy, { recursive: true });
  const intact = await elsewhere.harness(`runs check ${copy}`);
  assert.deepEqual([intact.code, intact.json.files], [0, 5]);

  await Deno.writeTextFile(join(copy, "adapter", "stdout.log"), "all fine");
  await Deno.rename(join(copy, "report.html"), join(copy, "other.html"));
  const { code, json: { changed, missing, added } } = await elsewhere.harness(`runs check ${copy}`);
  assert.deepEqual([code, changed, missing, added], [
    1,
    ["adapter/stdout.log"],
    ["report.html"],
    ["other.html"],
  ]);
  await seal(copy);
  const resealed = await elsewhere.harness(`runs check ${copy} --digest ${intact.json.digest}`);
  assert.deepEqual([resealed.code, resealed.json.changed], [1, ["SHA256SUMS"]]);

  await Deno.writeTextFile(workspace.evidence(id, "adapter", "result.json"), "{}");
  assert.match((await workspace.harness(`runs report ${id}`)).json.error, /was altered/);
});

testWith({ python3: await onPath("python3") }, "the example workspace passes", async () => {
  await using workspace = await makeWorkspace(null);
  await cp(join(CHECKOUT_DIR, "docs", "example_workspace"), workspace.dir, { recursive: true });
  const config = await Deno.readTextFile(workspace.path("echo-kit.toml"));
  await Deno.writeTextFile(workspace.path("echo-kit.toml"), config.replaceAll("8731", freePort()));
  try {
    assert.equal((await workspace.harness("doctor")).json.status, "unverified");
    const verified = await workspace.harness("verify run period");
    assert.equal(verified.code, 0, verified.text);
    assert.deepEqual(verified.json[0].artifacts, ["adapter/arrivals.txt"]);
    const { code, json } = await workspace.harness("lab compare period --repeat 2");
    const [{ name, verdict, right }] = json.comparisons[0].metrics;
    assert.deepEqual([code, name, verdict, right.n], [0, "period_s", "passed", 2]);
  } finally {
    await workspace.harness("services down");
  }
});

test("init and skills need no configuration and overwrite nothing", async () => {
  await using workspace = await makeWorkspace(null);
  assert.equal((await workspace.harness("workspace init")).code, 0);
  assert.equal((await workspace.harness("workspace init")).code, 2);
  assert.equal((await workspace.harness("workspace check")).json.status, "passed");
  assert.equal((await workspace.harness(`skills export ${workspace.path("data")}`)).code, 0);
  const skill = await Deno.readTextFile(workspace.path("data", "echo-lab", "SKILL.md"));
  assert.match(skill, /^---\nname: echo-lab\ndescription: /);
  assert.match((await workspace.harness(`skills export ${workspace.dir}`)).json.error, /not empty/);
});

test("a secret that is part of a verdict's word leaves the verdict whole", () => {
  const secrets = new Secrets();
  secrets.add("fail");
  assert.deepEqual(
    secrets.maskValue({ status: "failed", reason: "fail", metrics: { status: "fail" } }),
    { status: "failed", reason: "[masked]", metrics: { status: "[masked]" } },
  );
});
