import { SUPPORTED_PROTOCOL_VERSIONS } from "@modelcontextprotocol/sdk/types.js";
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { join } from "path";
import { referenceDocs } from "../../lib/build/reference_docs.ts";
import { CHECKOUT_DIR } from "../../lib/config/installation.ts";
import { VIEWER_URI } from "../../lib/runs/uris.ts";
import release from "../fixtures/releases/0.1.0/interface.json" with { type: "json" };
import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { publicDataTest, publicFile, test } from "../support/tiers.ts";

async function servedIn(profile) {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_TOOL_PROFILE: profile },
  });
  const { client } = server;
  return {
    ...await client.listTools(),
    ...await client.listPrompts(),
    ...await client.listResources(),
    ...await client.listResourceTemplates(),
    instructions: client.getInstructions(),
  };
}

// One of period_seconds, accel_file and par_file will do, and the last two bring a DM.
const NO_LONGER_REQUIRED = { "presto.prepfold": ["period_seconds", "dm"] };

const ADDED_PROMPTS = ["presto.night_plan", "presto.timing_plan"];

publicDataTest("all of the Python server's interface is served", async () => {
  const contract = JSON.parse(await Deno.readTextFile(publicFile("../reference-contract.json")));
  const wanted = Object.entries({ ...contract.tools, ...contract.later_tools });
  for (const profile of new Set(wanted.flatMap(([, tool]) => tool.profiles))) {
    const { tools, prompts, resources, resourceTemplates } = await servedIn(profile);
    for (const [name, { required, optional, profiles }] of wanted) {
      const schema = tools.find((tool) => tool.title === name)?.inputSchema;
      assert.equal(schema !== undefined, profiles.includes(profile), `${name} in ${profile}`);
      if (!schema) continue;
      const stillRequired = required.filter((parameter) =>
        !NO_LONGER_REQUIRED[name]?.includes(parameter)
      );
      assert.deepEqual((schema.required ?? []).toSorted(), stillRequired.toSorted(), name);
      assert.deepEqual(
        [...required, ...optional].filter((parameter) => !schema.properties[parameter]),
        [],
        name,
      );
    }
    const names = (prompt, required) =>
      prompt.arguments.filter((a) => a.required === required).map((a) => a.name);
    const served = prompts.filter(({ title }) => !ADDED_PROMPTS.includes(title)).map((
      prompt,
    ) => [prompt.title, { required: names(prompt, true), optional: names(prompt, false) }]);
    assert.deepEqual(Object.fromEntries(served), contract.prompts);
    assert.deepEqual([
      ...resources.map((r) => r.uri).filter((uri) => uri !== VIEWER_URI),
      ...resourceTemplates.map((r) => r.uriTemplate),
    ], contract.resources);
  }
});

test("the tool list keeps to what clients accept", async () => {
  const { tools, instructions } = await servedIn("all");
  assert.ok(instructions.length < 2048);
  for (const { name, description, inputSchema, annotations } of tools) {
    assert.match(name, /^presto_[a-z0-9_]{1,50}$/);
    assert.ok(description.length > 15 && description.length < 400, name);
    assert.equal(Object.keys(annotations).length, 4, name);
    assert.doesNotMatch(
      JSON.stringify(inputSchema),
      /"(anyOf|oneOf|allOf|\$ref|prefixItems|exclusiveM\w+|multipleOf|null)"/,
      name,
    );
    assert.ok(
      Object.values(inputSchema.properties).every(({ type }) =>
        typeof type === "string" && type !== "object"
      ),
      name,
    );
  }
});

test("survey is a short list, and what it once listed can still be called", async () => {
  await using server = await startServer({
    env: { ...WITHOUT_PRESTO, PRESTO_TOOL_PROFILE: "survey" },
  });
  const listed = (await server.client.listTools()).tools.map(({ name }) => name);
  assert.ok(listed.length <= 24);
  for (const name of ["search_folder", "view", "review_candidates", "generate_report_html"]) {
    assert.ok(listed.includes(`presto_${name}`), name);
  }
  const earlier = release.tools.filter(({ profiles }) =>
    profiles.includes("survey") || profiles.includes("core")
  );
  for (const { name } of earlier.filter(({ name }) => !listed.includes(`presto_${name}`))) {
    assert.match(
      await server.refusal(name, { run_id: [], snr: [], run_ids: [[]] }),
      /INVALID_ARGUMENT/,
      name,
    );
  }
  assert.match(await server.refusal("rfifind", {}), /not in the profile survey/);
});

test("every tool and parameter that a prompt or description names exists", async () => {
  await using server = await startServer();
  const { tools } = await server.client.listTools();
  const texts = [server.client.getInstructions(), ...tools.map((tool) => tool.description)];
  for (const prompt of (await server.client.listPrompts()).prompts) {
    for (
      const given of [
        prompt.arguments,
        prompt.arguments.filter((argument) => argument.required),
      ]
    ) {
      const values = Object.fromEntries(given.map(({ name }) => [name, "1"]));
      const { messages } = await server.client.getPrompt({ name: prompt.title, arguments: values });
      texts.push(messages[0].content.text);
    }
  }
  const calls = [...texts.join("\n").matchAll(/(presto_\w+)(?:\((.*?)\)`)?/g)];
  assert.ok(calls.length > 150);
  for (const [whole, name, args] of calls) {
    const schema = tools.find((tool) => tool.name === name)?.inputSchema;
    assert.ok(schema, whole);
    if (args === undefined) continue;
    const named = [...args.matchAll(/(\w+)=/g)].map((match) => match[1]);
    assert.deepEqual(named.filter((parameter) => !schema.properties[parameter]), [], whole);
    assert.deepEqual(
      (schema.required ?? []).filter((parameter) => !named.includes(parameter)),
      [],
      whole,
    );
  }
  await assert.rejects(
    server.client.getPrompt({ name: "presto_fold_qc_plan" }),
    /pfd_file is missing/,
  );
});

test("the manual names the protocol revisions that are served", async () => {
  const [page] = globSync("docs/**/calling.md", { cwd: CHECKOUT_DIR });
  const [, named] = /MCP revisions (.*), and the/.exec(
    await Deno.readTextFile(join(CHECKOUT_DIR, page)),
  );
  assert.deepEqual(named.split(/, | and /), SUPPORTED_PROTOCOL_VERSIONS);
});

test("the generated pages are current: run `deno task docs` if not", async () => {
  for (const [path, content] of Object.entries(referenceDocs())) {
    assert.equal(await Deno.readTextFile(join(CHECKOUT_DIR, path)), content, path);
  }
});
