// The first promise: a program written against a release keeps working.
import assert from "node:assert/strict";
import { VARIABLES } from "../../lib/config/variables.ts";
import { catalogueOf } from "../../lib/mcp/tool_list.ts";
import release from "../fixtures/releases/0.1.0/interface.json" with { type: "json" };
import { runCommand } from "../support/command_line.ts";
import { makeHome } from "../support/home.ts";
import { startHttpServer } from "../support/http_server.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { describePrompt, describeTool, lacking, narrowed } from "./interface.ts";

test("a parameter may be widened, and not narrowed", () => {
  const then = { type: "integer", minimum: 1, maximum: 8, default: 2 };
  assert.deepEqual(narrowed(then, { type: "number", minimum: 0, default: 2 }), []);
  assert.deepEqual(narrowed(then, { ...then, maximum: 4, default: 1 }), ["default", "maximum"]);
  assert.deepEqual(narrowed({ items: { enum: [1, 2] } }, { items: { enum: [2, 3] } }), ["enum"]);
  assert.deepEqual(narrowed({ type: "string" }, { type: "string", maxLength: 9 }), ["maxLength"]);
});

test("every tool of 0.1.0 keeps its profiles, parameters and result fields", () => {
  const today = catalogueOf("all").map(describeTool);
  const breaks = release.tools.flatMap((then) => {
    const now = today.find(({ name }) => name === then.name);
    if (!now) return [`${then.name} is gone`];
    return [
      ...lacking(then.profiles, now.profiles).map((profile) => `left the profile ${profile}`),
      ...lacking(now.required, then.required).map((name) => `now requires ${name}`),
      ...lacking(then.fields, now.fields).map((field) => `lost ${field}`),
      ...Object.entries(then.parameters).flatMap(([name, limits]) =>
        narrowed(limits, now.parameters[name]).map((limit) => `${name}: ${limit}`)
      ),
    ].map((fault) => `${then.name} ${fault}`);
  });
  assert.deepEqual(breaks, []);
});

test("the tools, resources and prompts of 0.1.0 are served", async () => {
  await using server = await startServer();
  const { client } = server;
  const listed = (await client.listTools()).tools.map(({ name }) => name);
  assert.deepEqual(lacking(release.tools.map(({ name }) => `presto_${name}`), listed), []);
  const uris = [
    ...(await client.listResources()).resources.map(({ uri }) => uri),
    ...(await client.listResourceTemplates()).resourceTemplates.map((one) => one.uriTemplate),
  ];
  assert.deepEqual(lacking(release.resources, uris), []);
  const prompts = (await client.listPrompts()).prompts.map(describePrompt);
  for (const then of release.prompts) {
    const now = prompts.find(({ name }) => name === then.name);
    assert.deepEqual(lacking(then.arguments, now?.arguments), [], then.name);
    assert.deepEqual(lacking(now.required, then.required), [], then.name);
  }
});

test("every setting of 0.1.0 takes the values that it took", () => {
  for (const [name, values] of Object.entries(release.settings)) {
    const variable = Object.values(VARIABLES).find((one) => one.name === name);
    assert.ok(variable, `${name} is gone`);
    assert.deepEqual(values.filter((value) => variable.type.parse(value) === undefined), [], name);
  }
});

test("every command of 0.1.0 knows its flags", async () => {
  await using home = await makeHome();
  for (const [command, flags] of Object.entries(release.commands)) {
    // The first flag that a command does not know is named, and nothing is done.
    const { stdout, stderr } = await runCommand(home, ...command.split(" "), ...flags, "--last");
    assert.match(stdout + stderr, /there is no flag \\?"--last/, command);
  }
  const { stdout: help } = await runCommand(home, "harness", "help");
  assert.deepEqual(release.harness.filter((name) => !help.includes(`\n  ${name}`)), []);
});

test("the routes of 0.1.0 answer", async () => {
  await using server = await startHttpServer();
  for (const [route, status] of Object.entries(release.routes)) {
    const response = await fetch(new URL(route, server.url));
    await response.body?.cancel();
    assert.equal(response.status, status, route);
  }
});
