import { markdownTable } from "markdown-table";
import type { z } from "zod";
import { PROMPTS } from "../../prompts/index.ts";
import { RESOURCES } from "../../resources/index.ts";
import type { Tool } from "../../tools/define.ts";
import { TOOL_GROUPS, TOOLS } from "../../tools/index.ts";
import { isInProfile, isListed, UNLISTED_IN_SURVEY } from "../../tools/profiles.ts";
import { renderEnvExample } from "../config/env_file.ts";
import { PROFILES, type Variable, VARIABLES } from "../config/variables.ts";
import { describeAllowed } from "../mcp/arguments.ts";
import { cachedJsonSchema, type ObjectSchema } from "../mcp/schemas.ts";
import stringify from "json-stringify-pretty-compact";
import type { CatalogueEntry } from "../mcp/tool_list.ts";
import { join } from "path";
import { CHECKOUT_DIR } from "../config/installation.ts";

function toCatalogueEntry(tool: Tool): CatalogueEntry {
  const { name, label, description, profiles, effect, ui, input, output } = tool;
  return {
    name,
    description: label ? `[${label}] ${description}` : description,
    profiles,
    effect,
    ...ui && { ui },
    inputSchema: cachedJsonSchema(input),
    ...output && { outputSchema: cachedJsonSchema(output) },
  };
}

/** Spread over enough lines that a diff shows which part of which tool has changed. */
function renderCatalogue(tools: Tool[]): string {
  return `${stringify(tools.map(toCatalogueEntry), { maxLength: 800 })}\n`;
}

const GENERATED = "<!-- Written by `deno task docs` from the declarations in the source. -->";
const COMMON_PARAMETERS = ["workflow_run_id", "background"];

function table(header: string[], rows: string[][]): string {
  const escaped = (cell: string): string =>
    cell.replaceAll("|", "\\|").replaceAll("<run_id>/artifacts/<name>", "`$&`");
  return markdownTable([header, ...rows].map((row) => row.map(escaped)), {
    alignDelimiters: false,
  });
}

const code = (text: unknown): string => `\`${text}\``;

function describeResult(output: z.ZodObject | null, isRun: boolean): string {
  if (!output) return "Returns a PNG image and a short text.";
  const { properties } = cachedJsonSchema(output);
  const inner = isRun
    ? (properties.result as { anyOf: ObjectSchema[] }).anyOf[0].properties
    : properties;
  const fields = Object.entries(inner).filter(([name]) => name !== "warnings")
    .map(([name, { description }]) => code(name) + (description ? ` (${description})` : ""));
  return `${isRun ? "Makes a run, whose `result` has" : "Returns"} ${fields.join(", ")}.`;
}

function toolSection(tool: Tool): string {
  const { properties, required = [] } = cachedJsonSchema(tool.input);
  const rows = Object.entries(properties).filter(([name]) => !COMMON_PARAMETERS.includes(name)).map(
    ([name, schema]) => [
      code(name),
      describeAllowed(schema),
      required.includes(name)
        ? "required"
        : schema.default === undefined
        ? ""
        : code(schema.default),
      schema.description ?? "",
    ],
  );
  return [
    `### presto_${tool.name}`,
    toCatalogueEntry(tool).description.replaceAll("<run_id>/artifacts/<name>", "`$&`"),
    table(["Parameter", "Value", "Default", "Note"], rows),
    describeResult(tool.output, "background" in properties),
  ].join("\n\n");
}

const isForModels = (tool: Tool): boolean => !tool.ui?.visibility;

function toolsPage(): string[] {
  const profileRows = PROFILES.map((profile) => {
    const tools = TOOLS.filter((tool) => isListed(tool, profile) && isForModels(tool));
    const addsToCore = !["core", "survey"].includes(profile);
    const own = tools.filter((tool) => !addsToCore || !isInProfile(tool, "core"));
    const names = `${addsToCore ? "core, and " : ""}${own.map(({ name }) => name).join(", ")}`;
    return [code(profile), String(tools.length), profile === "all" ? "every tool" : names];
  });
  return [
    "# Tools",
    "[calling.md](calling.md) has what all tools share: names, paths, the run envelope, waiting and errors.",
    "## Profiles",
    "`PRESTO_TOOL_PROFILE` picks one. `survey` goes from a folder to a timing solution; under it a program can also call " +
    `${UNLISTED_IN_SURVEY.join(", ")}.`,
    table(["Profile", "Tools", "Which"], profileRows),
    ...Object.entries(TOOL_GROUPS).flatMap((
      [title, tools],
    ) => [`## ${title}`, ...tools.filter(isForModels).map(toolSection)]),
  ];
}

function settingsPage(): string[] {
  const rows = Object.values<Variable<unknown>>(VARIABLES)
    .map((
      { name, defaultText, type, meaning },
    ) => [code(name), defaultText && code(defaultText), type.allowed, meaning]);
  return [
    "# Settings",
    "Settings come from the environment and from the `.env` in [the home](../how-to/install.md#the-home); the environment wins. Relative folders start from the home.",
    "In `.env`, `${NAME}` is filled in, as is `$NAME` at the start of a path or after a `/`. A misspelt setting gives a warning.",
    "A bad value stops the server with status 2 and names the variable. " +
    "Where the Python server let an unknown word pass (switches, profile, log level, network), it gives a warning instead.",
    table(["Variable", "Default", "Allowed", "Meaning"], rows),
  ];
}

function resourcesPage(): string[] {
  const rows = RESOURCES.map((
    { uri, mimeType, description },
  ) => [code(uri), mimeType ?? "by file", description]);
  return [
    "# Resources",
    "Every profile serves these. Clients can complete `run_id` and `filename`.",
    table(["URI", "Type", "Content"], rows),
  ];
}

function promptsPage(): string[] {
  const rows = PROMPTS.map((prompt) => [
    code(`presto_${prompt.name}`),
    Object.entries(prompt.arguments).map(([name, { required }]) =>
      code(name) + (required ? " (required)" : "")
    ).join(", "),
    prompt.description,
  ]);
  return [
    "# Prompts",
    "Each gives one message that names the tools to call; it runs nothing. Plans that judge candidates add a readiness check and " +
    "four levels of evidence, and forbid claiming a detection. Every profile serves them, under both spellings of the name.",
    table(["Prompt", "Arguments", "Purpose"], rows),
  ];
}

/** Path in the checkout to content, for every file that derives from declarations. */
export function referenceDocs(): Record<string, string> {
  const page = (blocks: string[]): string => `${[GENERATED, ...blocks].join("\n\n")}\n`;
  return {
    "docs/reference/tools.md": page(toolsPage()),
    "docs/reference/settings.md": page(settingsPage()),
    "docs/reference/resources.md": page(resourcesPage()),
    "docs/reference/prompts.md": page(promptsPage()),
    "lib/mcp/catalogue.json": renderCatalogue(TOOLS),
    ".env.example": renderEnvExample(),
  };
}

if (import.meta.main) {
  for (const [path, content] of Object.entries(referenceDocs())) {
    await Deno.writeTextFile(join(CHECKOUT_DIR, path), content);
  }
}
