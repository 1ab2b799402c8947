import { CodedError, messageOf, quote } from "../errors.ts";
import { writeStderr } from "../log/stderr.ts";
import { textOf } from "../mcp/client.ts";
import { listedName, parseName } from "../mcp/names.ts";
import { catalogueOf } from "../mcp/tool_list.ts";
import { nearestName } from "../nearest_name.ts";
import { openHome, withServer } from "./connect.ts";
import { formatParameters } from "./parameter_help.ts";
import { withProgressBar } from "./progress_bar.ts";
import {
  formatTable,
  type Invocation,
  parseFlags,
  print,
  printJson,
  usageError,
} from "./terminal.ts";

const FAILED_STATUSES = ["FAILED", "TIMEOUT", "failed"];
const EXAMPLE = `'{"input_file": "a.fil"}'`;

const bareName = (typed: string): string => parseName(typed)?.name ?? typed;

export function helpDetails([typed]: string[]): string {
  const tools = catalogueOf("all").filter(({ ui }) => !ui?.visibility);
  if (typed.startsWith("-")) {
    const rows = tools.map((
      { name, description },
    ) => [`  ${name}`, description.split(/(?<=\.) /)[0]]);
    return `${formatTable(rows)}\n\n\`call TOOL --help\` lists a tool's parameters.`;
  }
  const nearest = nearestName(bareName(typed), tools.map(({ name }) => name));
  const { description, inputSchema } = tools.find(({ name }) => name === nearest)!;
  const { background: _, ...properties } = inputSchema.properties;
  const parameters = formatParameters(Object.entries(properties), inputSchema.required);
  return `${nearest}: ${description}\n\n${parameters}`;
}

export function parseToolArguments(json: string): Record<string, unknown> {
  let parsed: unknown;
  try {
    parsed = JSON.parse(json);
  } catch (error) {
    throw usageError(`the arguments must be JSON, such as ${EXAMPLE}: ${messageOf(error)}`);
  }
  if (typeof parsed === "object" && parsed !== null && !Array.isArray(parsed)) return { ...parsed };
  throw usageError(`the arguments must be a JSON object, such as ${EXAMPLE}`);
}

async function savePicture(base64: string | undefined, file: string | undefined): Promise<void> {
  if (!base64 || !file) {
    if (base64) writeStderr("The result has a picture: add --image FILE to save it.\n");
    if (file) writeStderr(`The result has no picture, so ${file} was not written.\n`);
    return;
  }
  await Deno.writeFile(file, Uint8Array.fromBase64(base64)).catch((error) => {
    const problem = `the picture cannot be saved as ${quote(file)}: ${messageOf(error)}`;
    throw new CodedError("BAD_PATH", problem, "Name a file in a folder that you may write.");
  });
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const options = { json: { type: "boolean" }, image: { type: "string" } } as const;
  const { values, positionals: [tool, json = "{}", ...extra] } = parseFlags(args, options);
  if (!tool || extra.length > 0) {
    throw usageError(`call takes a tool and one JSON object in quotes, such as ${EXAMPLE}`);
  }
  // The server ends with this command, so a run cannot be left in the background.
  const { background: _, ...toolArguments } = parseToolArguments(json);
  const name = listedName(bareName(tool), "dotted");
  const result = await withServer(
    await openHome(homeDir),
    {},
    (server) => withProgressBar((progress) => server.callRaw(name, toolArguments, progress)),
  );
  if (result.isError) {
    if (values.json) printJson({ error: textOf(result) });
    writeStderr(`${textOf(result)}\n`);
    return 1;
  }
  await savePicture(result.content.find((block) => block.type === "image")?.data, values.image);
  if (result.structuredContent) printJson(result.structuredContent);
  else if (values.json) printJson({ text: textOf(result) });
  else print(textOf(result));
  const { status, run_id } = result.structuredContent ?? {};
  return run_id && FAILED_STATUSES.includes(String(status)) ? 1 : 0;
}
