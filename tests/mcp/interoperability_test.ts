import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import assert from "node:assert/strict";
import { selfCommand } from "../../lib/config/installation.ts";
import { connectOverHttp } from "../../lib/mcp/http_client.ts";
import { command } from "../sandbox/image.ts";
import { makeHome } from "../support/home.ts";
import { startHttpServer } from "../support/http_server.ts";
import { findNode, NEEDS_NPM, npmCommand } from "../support/npm.ts";
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { test, testWith } from "../support/tiers.ts";

// The suite's other scenarios call tools and prompts that only its own example server has.
const GENERIC_SCENARIOS = {
  "server-initialize": null,
  ping: null,
  "tools-list": "tools",
  "resources-list": "resources",
  "prompts-list": "prompts",
  "logging-set-level": "logging",
  "dns-rebinding-protection": null,
  "server-sse-multiple-streams": null,
};
const NODE = await findNode("22.19");
const NEEDS_CHECKERS = { ...NEEDS_NPM, "Node 22.19": NODE };

async function assertUsable(client, home) {
  await home.write("a.fil", "content");
  const { tools } = await client.listTools();
  assert.ok(tools.some(({ name }) => name === "presto_readfile"));
  const listing = await client.callTool({ name: "presto_list_data_files", arguments: {} });
  assert.match(JSON.stringify(listing.structuredContent), /a\.fil/);
  const refused = await client.callTool({ name: "presto_readfile", arguments: {} });
  assert.equal(refused.isError, true);
  assert.match(refused.content[0].text, /input_file/);
}

async function assertUsableBy2(transport, home) {
  const client = new Client({ name: "test client", version: "2" });
  await client.connect(transport);
  await assertUsable(client, home).finally(() => client.close());
}

test("a 1.x client works over stdio", async () => {
  await using server = await startServer();
  await assertUsable(server.client, server.home);
});

test("a 2.x client works over stdio", async () => {
  await using home = await makeHome();
  const [program, ...args] = [...selfCommand(), "--directory", home.dir];
  const env = { ...Deno.env.toObject(), ...WITHOUT_PRESTO };
  await assertUsableBy2(
    new StdioClientTransport({ command: program, args, env, stderr: "ignore" }),
    home,
  );
});

test("a 1.x and a 2.x client work over HTTP at once", async () => {
  await using server = await startHttpServer({ env: { PRESTO_HTTP_TOKEN: "token" } });
  await using connection = await connectOverHttp({ url: server.url, token: "token" });
  const requestInit = { headers: { Authorization: "Bearer token" } };
  const transport = new StreamableHTTPClientTransport(new URL(server.url), { requestInit });
  await assertUsableBy2(transport, server.home);
  await assertUsable(connection.client, server.home);
});

testWith(NEEDS_CHECKERS, "the generic conformance scenarios pass", async (t) => {
  const suite = await npmCommand("@modelcontextprotocol/conformance@0.1.16", "conformance");
  await using server = await startHttpServer();
  await using connection = await connectOverHttp({ url: server.url });
  for (const [scenario, capability] of Object.entries(GENERIC_SCENARIOS)) {
    if (capability && !connection.client.getServerCapabilities()[capability]) continue;
    await t.step(scenario, async () => {
      const argv = [NODE, suite, "server", "--url", server.url, "--scenario", scenario];
      assert.match(await command(argv, { cwd: server.home.dir }), /Passed: ([1-9])\/\1, 0 failed/);
    });
  }
});

testWith(
  NEEDS_CHECKERS,
  "the Inspector's strict check passes",
  async () => {
    const inspector = await npmCommand("@modelcontextprotocol/inspector@2.12.0", "mcp-inspector");
    await using server = await startHttpServer();
    const { code, stdout, stderr } = await new Deno.Command(NODE, {
      args: [inspector, "--cli", server.url, "--method", "tools/list", "--strict"],
      env: { HOME: server.home.dir },
    }).output();
    const findings = new TextDecoder().decode(stderr);
    assert.equal(code, 0, findings.slice(0, 3000));
    // It also remarks on results that are free-form on purpose.
    const isFreeForm = (path) => /outputSchema.*additionalProperties$/.test(path);
    assert.deepEqual((findings.match(/Path: .*/g) ?? []).filter((path) => !isFreeForm(path)), []);
    assert.match(new TextDecoder().decode(stdout), /presto_readfile/);
  },
);
