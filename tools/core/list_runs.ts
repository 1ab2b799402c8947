import { z } from "zod";
import { runRowSchema, toRunRow } from "../../lib/runs/summaries.ts";
import { defineTool, type Tool } from "../define.ts";

export const listRuns: Tool = defineTool({
  name: "list_runs",
  description: "List runs, newest first.",
  profiles: ["core"],
  input: { limit: z.int().min(1).max(1000).default(50) },
  output: { result: z.array(runRowSchema) },
  restHint: "The command `presto-mcp runs list` prints them all.",
  handle: async ({ limit }, { store, warnings }) => ({
    result: (await store.list(limit, warnings)).map(toRunRow),
  }),
});
