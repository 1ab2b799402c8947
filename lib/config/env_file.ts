import { parseEnv } from "node:util";
import { ifFound } from "../files.ts";
import { readText } from "../formats/text.ts";

// parseEnv reads `\n` inside double quotes as a line break, which would wreck "C:\new".
const BACKSLASH_STAND_IN = "\ue000";

export function parseEnvFile(text: string): Record<string, string> {
  const entries = Object.entries(parseEnv(text.replaceAll("\\", BACKSLASH_STAND_IN)));
  return Object.fromEntries(
    entries.map(([name, value]) => [name, String(value).replaceAll(BACKSLASH_STAND_IN, "\\")]),
  );
}

export async function readEnvFile(path: string): Promise<Record<string, string>> {
  return parseEnvFile(await ifFound(readText(path)) ?? "");
}
