import { z } from "zod";
import { dataListingShape, listDataFiles as list } from "../../lib/runs/data_files.ts";
import { defineTool, type Tool } from "../define.ts";

export const listDataFiles: Tool = defineTool({
  name: "list_data_files",
  description: "List the files in the data folder, by the paths that other tools take.",
  profiles: ["core"],
  input: {
    limit: z.int().min(1).max(10_000).default(100),
    extensions: z.array(z.string()).max(64).optional().describe("Such as fil"),
    include_hidden: z.boolean().default(false),
  },
  output: dataListingShape,
  restHint: "Narrow the list with extensions.",
  handle: ({ limit, extensions, include_hidden }, { settings, warnings }) =>
    list(settings, { limit, extensions, includeHidden: include_hidden }, warnings),
});
