import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "path";
import { parseListener } from "../../lib/config/listener.ts";
import { checkSite, MAX_CONNECTIONS } from "../../lib/mcp/http.ts";
import { connectOverHttp } from "../../lib/mcp/http_client.ts";
import { MAX_SESSIONS } from "../../lib/mcp/http_sessions.ts";
import { MAX_MESSAGE_BYTES } from "../../lib/mcp/stdio.ts";
import { startHttpServer } from "../support/http_server.ts";
import { test } from "../support/tiers.ts";

const TOKEN = crypto.randomUUID();
const BEARER = { Authorization: `Bearer ${TOKEN}` };
const PING = JSON.stringify({ jsonrpc: "2.0", id: 2, method: "ping" });
const INITIALIZE = JSON.stringify({
  jsonrpc: "2.0",
  id: 1,
  method: "initialize",
  params: {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "test", version: "1" },
  },
});

/** Through node:http, since fetch will not set Host. */
async function send(url, headers, body = INITIALIZE, method = "POST") {
  const usual = {
    "Content-Type": "application/json",
    Accept: "application/json, text/event-stream",
  };
  const sent = request(url, { method, agent: false, headers: { ...usual, ...headers } }).end(body);
  const [response] = await once(sent, "response");
  const text = (await Array.fromAsync(response)).join("");
  return { status: response.statusCode, headers: response.headers, text };
}

async function openSession(url) {
  return { ...BEARER, "Mcp-Session-Id": (await send(url, BEARER)).headers["mcp-session-id"] };
}

test("HTTP mode", async (t) => {
  const env = { PRESTO_HTTP_TOKEN: TOKEN, PRESTO_MCP_LOG_LEVEL: "DEBUG" };
  await using server = await startHttpServer({ env, args: ["--allow-host", "proxy.example"] });
  const { url } = server;
  const statusOf = async (...args) => (await send(url, ...args)).status;

  await t.step("a port alone means loopback, and /health needs no token", async () => {
    assert.match(url, /^http:\/\/127\.0\.0\.1:[1-9]\d*\/mcp$/);
    const health = await send(new URL("/health", url), {}, "", "GET");
    assert.deepEqual([health.status, health.text], [200, '{"status":"ok"}']);
    assert.equal((await send(new URL("/other", url), BEARER)).status, 404);
  });

  await t.step("a missing or wrong token gets 401, in a live session too", async () => {
    for (const wrong of ["Bearer x", `Bearer ${TOKEN}x`, "Bearer ", TOKEN, `Basic ${TOKEN}`]) {
      assert.equal(await statusOf({ Authorization: wrong }), 401, wrong);
    }
    const missing = await send(`${url}?token=${TOKEN}`, {});
    assert.equal(missing.status, 401);
    assert.match(missing.headers["www-authenticate"], /^Bearer/);
    assert.equal(await statusOf({ ...await openSession(url), Authorization: "" }, PING), 401);
    await assert.rejects(connectOverHttp({ url, token: "x" }), { code: "UNAUTHORIZED" });
  });

  await t.step("a foreign Origin or Host gets 403", async () => {
    for (const Origin of ["https://other.example", "null", "http://127.0.0.1:1"]) {
      assert.equal(await statusOf({ ...BEARER, Origin }), 403, Origin);
    }
    for (const Host of ["other.example", "127.0.0.1.other.example", "a@localhost"]) {
      assert.equal(await statusOf({ ...BEARER, Host }), 403, Host);
    }
    assert.equal(await statusOf({ ...BEARER, Origin: new URL(url).origin }), 200);
    assert.equal(await statusOf({ ...BEARER, Host: "localhost:9000" }), 200);
    assert.equal(await statusOf({ ...BEARER, Host: "Proxy.Example" }), 200);
  });

  await t.step("an oversized body gets 413, declared or not; a broken one 400", async () => {
    const oversized = INITIALIZE.padEnd(MAX_MESSAGE_BYTES + 1);
    assert.equal(await statusOf(BEARER, oversized), 413);
    assert.equal(await statusOf({ ...BEARER, "Transfer-Encoding": "chunked" }, oversized), 413);
    assert.equal(await statusOf(BEARER, INITIALIZE.padEnd(MAX_MESSAGE_BYTES)), 200);
    for (const body of ["{", "null", PING]) assert.equal(await statusOf(BEARER, body), 400, body);
  });

  await t.step("an ended session gets 404, and the stalest makes room for new ones", async () => {
    const [ended, stale, used] = await Promise.all([url, url, url].map(openSession));
    assert.equal(await statusOf(ended, "", "DELETE"), 200);
    assert.equal(await statusOf(ended, PING), 404);
    for (let count = 0; count < MAX_SESSIONS; count++) {
      await openSession(url);
      if (count === 10) await send(url, used, PING);
    }
    assert.deepEqual([await statusOf(stale, PING), await statusOf(used, PING)], [404, 200]);
  });

  await t.step("connections past the cap are closed, and the server recovers", async () => {
    const sockets = [];
    const closings = [];
    for (let count = 0; count < MAX_CONNECTIONS; count++) {
      sockets.push(connect(Number(new URL(url).port), "127.0.0.1").resume());
      closings.push(new Promise((resolve) => sockets.at(-1).on("close", resolve)));
      await once(sockets.at(-1), "connect");
    }
    await assert.rejects(send(url, BEARER), { code: /ECONNRESET|EPIPE/ });
    for (const socket of sockets) socket.end();
    await Promise.all(closings);
    assert.equal(await statusOf(BEARER), 200);
  });

  await t.step("a port in use is named", async () => {
    const args = ["--http", new URL(url).host];
    await assert.rejects(startHttpServer({ args }), /EADDRINUSE.*CANNOT_LISTEN/s);
  });

  await t.step("SIGTERM ends it with a client connected, and no log has the token", async () => {
    await server.home.simulate("a.fil");
    await using connection = await connectOverHttp({ url, token: TOKEN });
    assert.match(JSON.stringify(await connection.call("list_data_files")), /a\.fil/);
    assert.equal((await server.stop()).code, 0);
    assert.match(server.stderr(), /HTTP 401/);
    const logs = readdirSync(server.home.dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => Deno.readTextFileSync(join(entry.parentPath, entry.name)));
    assert.ok([server.stderr(), ...logs].every((text) => !text.includes(TOKEN)));
  });
});

test("any address but loopback needs a token, and so does a proxy's name", () => {
  for (const address of ["8765", ":8765", "localhost:8765", "127.0.0.2:1", "[::1]:8765"]) {
    assert.match(parseListener(address, [], "").host, /^(127\.|\[::1\])/);
  }
  for (const address of ["0.0.0.0:1", "[::]:1", "0:1", "node.example:1", "127.example:1"]) {
    assert.throws(() => parseListener(address, [], ""), { code: "BAD_SETTING" }, address);
    assert.equal(parseListener(address, [], TOKEN).port, 1);
  }
  assert.throws(() => parseListener("1", ["proxy.example"], ""), { code: "BAD_SETTING" });
  assert.throws(() => parseListener("1", [], "two words"), { code: "BAD_SETTING" });
  for (const address of ["", "localhost", "::1:80", "a:70000", "http://a:1", "a:1:2"]) {
    assert.throws(() => parseListener(address, [], TOKEN), { code: "BAD_USAGE" }, address);
  }
});

test("an exposed server answers to addresses and to its own names only", () => {
  const listener = parseListener("0.0.0.0:1", ["node.example"], TOKEN);
  const hosts = ["192.0.2.7:1", "[2001:db8::1]:1", "node.example:1", "other.example:1", ""];
  const statuses = hosts.map((host) => checkSite({ host }, listener)?.status ?? 200);
  assert.deepEqual(statuses, [200, 200, 200, 403, 403]);
});
