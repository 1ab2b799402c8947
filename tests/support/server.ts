import assert from "node:assert/strict";
import { connectToServer, textOf } from "../../lib/mcp/client.ts";
import { makeHome } from "./home.ts";
import { PRESTO_ENV } from "./tiers.ts";
import { noteToolRun } from "./tool_record.ts";

/** This process's environment without the developer's own PRESTO_ settings. */
export function cleanEnv(overrides = {}) {
  const kept = Object.entries(Deno.env.toObject()).filter(([name]) => !name.startsWith("PRESTO_"));
  return { ...Object.fromEntries(kept), PRESTO_PULL_IMAGE_ON_START: "false", ...overrides };
}

/** Settings under which there is certainly no PRESTO, and no engine is contacted. */
export const WITHOUT_PRESTO = { PATH: "/nonexistent" };

/** A real server behind a real MCP client, in `home` or a temporary one. Use with `await using`. */
export async function startServer({ env = WITHOUT_PRESTO, home: givenHome, command } = {}) {
  const home = givenHome ?? await makeHome();
  let stderr = "";
  const connection = await connectToServer({
    homeDir: home.dir,
    env: cleanEnv(env),
    command,
    clientName: "test client",
    onStderr: (text) => stderr += text,
  });
  // With the list in hand, the client checks every result against its output schema.
  await connection.client.listTools();
  return {
    home,
    connection,
    client: connection.client,
    stderr: () => stderr,
    /** By the listed name, as a model calls: the result may be RUNNING or cut. */
    async call(tool, args, options) {
      const result = await connection.callRaw(`presto_${tool}`, args, options);
      assert.ok(!result.isError, textOf(result));
      return result.structuredContent;
    },
    /** Waits for SUCCESS. `product(name)` gives the path that the next tool takes. */
    async run(tool, args, options) {
      noteToolRun(tool);
      const envelope = await connection.run(tool, args, options);
      const product = (name) => `${envelope.run_id}/artifacts/${name}`;
      return { ...envelope, product, hostPath: (name) => home.path("runs", product(name)) };
    },
    /** The text of a call that must be refused. */
    async refusal(tool, args) {
      const result = await connection.callRaw(`presto_${tool}`, args);
      assert.equal(result.isError, true, `not refused: ${textOf(result).slice(0, 500)}`);
      return textOf(result);
    },
    async [Symbol.asyncDispose]() {
      await connection[Symbol.asyncDispose]();
      if (!givenHome) await home[Symbol.asyncDispose]();
    },
  };
}

export function startPrestoServer({ env = {}, ...options } = {}) {
  return startServer({ ...options, env: { ...PRESTO_ENV, ...env } });
}
