import { startServer, WITHOUT_PRESTO } from "../support/server.ts";
import { atMost } from "./benchmark.ts";

// The usual rule of thumb. Tokenisers differ from model to model.
const CHARACTERS_PER_TOKEN = 4;

async function sizeOf(profile, target) {
  const env = { ...WITHOUT_PRESTO, PRESTO_TOOL_PROFILE: profile };
  await using server = await startServer({ env });
  const { tools } = await server.client.listTools();
  const { length } = JSON.stringify(
    tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema })),
  );
  const detail = `${tools.length} tools, ${length} characters`;
  return atMost(profile, length / CHARACTERS_PER_TOKEN, target, { unit: "tokens", detail });
}

export default {
  title: "names, descriptions and input schemas of the tool list",
  run: async () => [await sizeOf("survey", 5000), await sizeOf("all", 15_000)],
};
