import { join } from "path";
import type { z } from "zod";
import { messageOf, quote } from "../../errors.ts";
import { blocked } from "../terms.ts";
import { type Config, configSchema } from "./schema.ts";
import { parse } from "smol-toml";
import { ifFound } from "../../files.ts";
import { readText, SAVE_AS_UTF8, UNDECODED } from "../../formats/text.ts";

export type Table = Record<string, unknown>;

/** Null if the file is absent. */
async function readToml(path: string): Promise<Table | null> {
  const text = await ifFound(readText(path));
  if (text?.includes(UNDECODED)) throw blocked(`${path} cannot be decoded`, SAVE_AS_UTF8);
  try {
    return text === null ? null : parse(text);
  } catch (error) {
    throw blocked(`${path} is not TOML: ${messageOf(error).trim()}`, "Correct that line.");
  }
}

function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value) &&
    !(value instanceof Date);
}

/** Tables merge deeply; arrays and scalars replace. */
export function mergeTables(under: Table, over: Table): Table {
  const merged = new Map(Object.entries(under));
  for (const [key, value] of Object.entries(over)) {
    const old = merged.get(key);
    merged.set(key, isTable(old) && isTable(value) ? mergeTables(old, value) : value);
  }
  return Object.fromEntries(merged);
}

export const CONFIG_FILE = "echo-kit.toml";
export const STATE_FOLDER = ".echo-kit";

/** The entry of that name, or a refusal that lists the names there are. */
export function lookUp<T>(kind: string, table: Record<string, T>, name: string): T {
  if (Object.hasOwn(table, name)) return table[name];
  const known = Object.keys(table).join(", ") || "none";
  throw blocked(`there is no ${kind} ${quote(name)}`, `Defined: ${known}.`);
}

function validate<T>(schema: z.ZodType<T>, table: unknown): T {
  const parsed = schema.safeParse(table);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) =>
    `${path.join(".") || "top level"}: ${message}`
  );
  const remedy = `Correct ${CONFIG_FILE} or ${STATE_FOLDER}/local.toml.`;
  throw blocked(`the configuration is invalid (${faults.join("; ")})`, remedy);
}

/** The named services and all they depend on, each after its dependencies. */
export function inStartOrder(config: Config, names: string[]): string[] {
  const ordered = new Set<string>();
  const visit = (name: string, route: string[]): void => {
    if (route.includes(name)) {
      const cycle = [...route, name].join(" > ");
      throw blocked(`services depend on each other (${cycle})`, "Remove one dependency.");
    }
    for (const needed of lookUp("service", config.services, name).depends) {
      visit(needed, [...route, name]);
    }
    ordered.add(name);
  };
  for (const name of names) visit(name, []);
  return [...ordered];
}

function checkReferences(config: Config): void {
  const cases = Object.values(config.cases);
  inStartOrder(config, [...Object.keys(config.services), ...cases.flatMap((one) => one.services)]);
  for (const { auth } of cases) if (auth !== undefined) lookUp("auth", config.auth, auth);
  const cleanups = cases.flatMap(({ cleanup }) => cleanup ?? []);
  const others = [...Object.values(config.services), ...Object.values(config.auth)];
  for (const { project } of [...cases, ...cleanups, ...others]) {
    if (project !== undefined) lookUp("project", config.projects, project);
  }
}

export async function loadConfig(
  root: string,
  chosenEnvironment?: string,
): Promise<{ config: Config; environment: string }> {
  const committed = await readToml(join(root, CONFIG_FILE));
  if (!committed) {
    const remedy = "Name another folder with --workspace, or run `harness workspace init`.";
    throw blocked(`${root} has no ${CONFIG_FILE}`, remedy);
  }
  const base = mergeTables(committed, await readToml(join(root, STATE_FOLDER, "local.toml")) ?? {});
  const head = configSchema.pick({ default_environment: true, environments: true }).loose();
  const { default_environment, environments } = validate(head, base);
  const known = { local: {}, ...environments };
  lookUp("environment", known, default_environment);
  const environment = chosenEnvironment ?? default_environment;
  const config = validate(
    configSchema,
    mergeTables(base, lookUp("environment", known, environment)),
  );
  checkReferences(config);
  return { config, environment };
}
