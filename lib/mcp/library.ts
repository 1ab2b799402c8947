// @ts-types="@modelcontextprotocol/sdk/server/index"
import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  CompleteRequestSchema,
  ErrorCode,
  GetPromptRequestSchema,
  ListPromptsRequestSchema,
  ListResourcesRequestSchema,
  ListResourceTemplatesRequestSchema,
  McpError,
  ReadResourceRequestSchema,
  type ReadResourceResult,
} from "@modelcontextprotocol/sdk/types.js";
import { renderPrompt } from "../../prompts/render.ts";
import { PROMPTS } from "../../prompts/index.ts";
import { complete } from "../../resources/completion.ts";
import { JSON_TYPE, matchUri } from "../../resources/define.ts";
import { RESOURCES } from "../../resources/index.ts";
import { CodedError, quote, toCodedError } from "../errors.ts";
import type { Backend } from "./backend.ts";
import { listedName, parseName } from "./names.ts";

const RESOURCE_NOT_FOUND = -32002;
const MAX_COMPLETIONS = 100;

/** Resources and prompts have no result of their own for a refusal, so it is a protocol error. */
async function orProtocolError<T>(backend: Backend, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (thrown) {
    const { code, message } = toCodedError(thrown);
    const isAbsent = code.endsWith("NOT_FOUND");
    const number = isAbsent
      ? RESOURCE_NOT_FOUND
      : code === "INTERNAL_ERROR"
      ? ErrorCode.InternalError
      : ErrorCode.InvalidParams;
    throw new McpError(number, backend.respell(message));
  }
}

async function readResource(uri: string, backend: Backend): Promise<ReadResourceResult> {
  const resource = RESOURCES.find((known) => matchUri(known, uri));
  if (!resource) {
    const remedy = "See the resource templates.";
    throw new CodedError("RESOURCE_NOT_FOUND", `there is no resource ${quote(uri)}`, remedy);
  }
  const content = await resource.read(matchUri(resource, uri)!, backend);
  const { mimeType } = content;
  if ("bytes" in content) return { contents: [{ uri, mimeType, blob: content.bytes.toBase64() }] };
  const text = resource.mimeType === JSON_TYPE ? backend.respell(content.text) : content.text;
  return { contents: [{ uri, mimeType, text }] };
}

function serveResources(server: Server, backend: Backend): void {
  const described = RESOURCES.map(({ read: _, ...description }) => description);
  server.setRequestHandler(
    ListResourcesRequestSchema,
    () => ({ resources: described.filter(({ uri }) => !uri.includes("{")) }),
  );
  server.setRequestHandler(ListResourceTemplatesRequestSchema, () => ({
    resourceTemplates: described.filter(({ uri }) => uri.includes("{")).map(({ uri, ...rest }) => ({
      uriTemplate: uri,
      ...rest,
    })),
  }));
  server.setRequestHandler(
    ReadResourceRequestSchema,
    ({ params: { uri } }) => orProtocolError(backend, () => readResource(uri, backend)),
  );
}

function servePrompts(server: Server, backend: Backend): void {
  server.setRequestHandler(ListPromptsRequestSchema, () => ({
    prompts: PROMPTS.map((prompt) => ({
      name: listedName(prompt.name, backend.settings.toolNames),
      title: listedName(prompt.name, "dotted"),
      description: prompt.description,
      arguments: Object.entries(prompt.arguments).map((
        [name, { description, required = false }],
      ) => ({ name, description, required })),
    })),
  }));
  server.setRequestHandler(GetPromptRequestSchema, ({ params }) =>
    orProtocolError(backend, () => {
      const prompt = PROMPTS.find(({ name }) => name === parseName(params.name)?.name);
      if (!prompt) {
        throw new CodedError(
          "UNKNOWN_PROMPT",
          `Unknown prompt: ${quote(params.name)}`,
          "See the list of prompts.",
        );
      }
      const text = backend.respell(
        renderPrompt(prompt, params.arguments ?? {}, backend.servedTools.map((tool) => tool.name)),
      );
      return {
        description: prompt.description,
        messages: [{ role: "user", content: { type: "text", text } }],
      };
    }));
}

/** Resources, prompts and the completion of their arguments. None depends on the profile. */
export function serveLibrary(server: Server, backend: Backend): void {
  serveResources(server, backend);
  servePrompts(server, backend);
  server.setRequestHandler(CompleteRequestSchema, async ({ params }) => {
    const all = await complete(params.argument, params.context?.arguments ?? {}, backend);
    return {
      completion: {
        values: all.slice(0, MAX_COMPLETIONS),
        total: all.length,
        hasMore: all.length > MAX_COMPLETIONS,
      },
    };
  });
}
