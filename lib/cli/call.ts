import { messageOf } from "../errors.ts";
import { writeStderr } from "../log/stderr.ts";
import { textOf } from "../mcp/client.ts";
import { listedName, parseName } from "../mcp/names.ts";
import type { Invocation } from "./commands.ts";
import { connectForCommand } from "./connect.ts";
import { parseFlags, print, printJson, usageError } from "./terminal.ts";

const FAILED_STATUSES = ["FAILED", "TIMEOUT", "failed"];

export function parseToolArguments(json: string): Record<string, unknown> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch (error) {
    throw usageError(`the arguments are not JSON: ${messageOf(error)}`);
  }
  if (typeof parsed === "object" && parsed !== null && !Array.isArray(parsed)) return { ...parsed };
  throw usageError(`the arguments must be a JSON object, such as '{"input_file": "a.fil"}'`);
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const { values, positionals: [tool, json = "{}", ...extra] } = parseFlags(args, {
    json: { type: "boolean" },
    image: { type: "string" },
  });
  if (!tool || extra.length > 0) throw usageError("call takes a tool and one JSON object");
  // The server ends with this command, so a run cannot be left in the background.
  const { background: _, ...toolArguments } = parseToolArguments(json);
  await using server = await connectForCommand(homeDir);
  const name = listedName(parseName(tool)?.name ?? tool, "dotted");
  const result = await server.callRaw(name, toolArguments);
  if (result.isError) {
    if (values.json) printJson({ error: textOf(result) });
    writeStderr(`${textOf(result)}\n`);
    return 1;
  }
  const image = result.content.find((block) => block.type === "image");
  if (image && values.image) await Deno.writeFile(values.image, Uint8Array.fromBase64(image.data));
  else if (image) writeStderr("The result has a picture: add --image FILE to save it.\n");
  if (result.structuredContent) printJson(result.structuredContent);
  else if (values.json) printJson({ text: textOf(result) });
  else print(textOf(result));
  const { status, run_id } = result.structuredContent ?? {};
  return run_id && FAILED_STATUSES.includes(String(status)) ? 1 : 0;
}
