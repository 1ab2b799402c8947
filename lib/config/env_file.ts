import { parseEnv } from "node:util";
import { CodedError, quote } from "../errors.ts";
import { ifFound } from "../files.ts";
import { readText, SAVE_AS_UTF8, UNDECODED } from "../formats/text.ts";
import { nearestName } from "../nearest_name.ts";
import type { Environment } from "./child_environment.ts";
import { type Variable, VARIABLE_NAMES, VARIABLES } from "./variables.ts";

// parseEnv reads `\n` inside double quotes as a line break, which would wreck "C:\new".
const BACKSLASH_STAND_IN = "\ue000";
// A bare $NAME counts only at the start of a path or of a part of one: shares are called c$new.
const REFERENCE = /\$\{(\w+)\}|(?<=^|[/:])\$([A-Za-z_]\w*)/g;
// The Python server passed over these of its earlier versions, and called such a set-up sound.
const RETIRED_NAME = /^PRESTO_(LOGS_DIR|LOG_TO_FILE|EXPORT_\w+)$/;

export function parseEnvFile(text: string): Environment {
  const entries = Object.entries(parseEnv(text.replaceAll("\\", BACKSLASH_STAND_IN)));
  return Object.fromEntries(
    entries.map(([name, value]) => [name, String(value).replaceAll(BACKSLASH_STAND_IN, "\\")]),
  );
}

/** Lines that look like a setting and are none. Values are not repeated: one may be the token. */
function findMistakes(text: string): string[] {
  return text.split("\n").flatMap((line, at) => {
    const [, before, name, equals] = /^([^#=]*?)(PRESTO_\w+)\s*(=?)/i.exec(line) ?? [];
    if (!name) return [];
    const ignored = `Line ${at + 1} of .env is ignored`;
    if (!equals || !/^\s*(export\s+)?$/.test(before)) return [`${ignored}: write ${name}=VALUE.`];
    if (VARIABLE_NAMES.includes(name) || RETIRED_NAME.test(name)) return [];
    const nearest = nearestName(name.toUpperCase(), VARIABLE_NAMES);
    return [`${ignored}: there is no setting ${name}; the nearest is ${nearest}.`];
  });
}

/** Each variable of the file is followed once, so that a circle of them ends. */
function expand(value: string, written: Environment, environment: Environment): string {
  return value.replace(REFERENCE, (reference, braced, bare) => {
    const name = braced ?? bare;
    const { [name]: own, ...others } = written;
    return environment[name] || (own ? expand(own, others, environment) : reference);
  });
}

function requireFilledIn(name: string, value: string): void {
  const [reference] = value.match(REFERENCE) ?? [];
  if (!reference || !VARIABLE_NAMES.includes(name)) return;
  const problem = `${name} in .env uses ${quote(reference)}, which is not set`;
  const remedy = "Write the value out: a client does not pass on your shell's variables.";
  throw new CodedError("BAD_SETTING", problem, remedy);
}

/** The file's variables that `environment` does not have, with $NAME and ${NAME} filled in. */
export async function readEnvFile(
  path: string,
  environment: Environment = Deno.env.toObject(),
  warnings: string[] = [],
): Promise<Environment> {
  const text = await ifFound(readText(path));
  if (text === null && await ifFound(Deno.stat(`${path}.txt`))) {
    warnings.push(`${path}.txt is ignored: rename it to .env.`);
  }
  warnings.push(...findMistakes(text ?? ""));
  const written = parseEnvFile(text ?? "");
  const values: Environment = {};
  for (const [name, value] of Object.entries(written)) {
    if (name in environment) continue;
    if (value.includes(UNDECODED) && VARIABLE_NAMES.includes(name)) {
      throw new CodedError("BAD_SETTING", `${name} in .env cannot be decoded`, SAVE_AS_UTF8);
    }
    const isToken = name === VARIABLES.httpToken.name;
    values[name] = isToken ? value : expand(value, written, environment);
    if (!isToken) requireFilledIn(name, values[name]);
  }
  return values;
}

const HEADING = [
  "# Settings of presto-mcp, each with its default. Remove the # before a name to change it.",
  "# The real environment wins over this file. Relative folders start from this file's folder.",
].join("\n");

function describe(
  { name, type, defaultText, meaning }: Variable<unknown>,
  chosen?: string,
): string {
  const line = chosen ? `${name}=${chosen}` : `#${name}=${defaultText}`;
  return `# ${meaning}\n# Allowed: ${type.allowed}\n${line}`;
}

/** All but the `chosen` are comments, so that a later version's defaults still apply. */
export function renderEnvExample(chosen: Environment = {}): string {
  const entries = Object.values<Variable<unknown>>(VARIABLES).map((one) =>
    describe(one, chosen[one.name])
  );
  return `${[HEADING, ...entries].join("\n\n")}\n`;
}
