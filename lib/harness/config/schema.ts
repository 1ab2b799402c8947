import { z } from "zod";
import { NAME_PATTERN } from "../terms.ts";

const name = z.string().regex(NAME_PATTERN, "use letters, digits, _ . and -");
const command = z.array(z.string()).min(1);
const strings = z.record(z.string(), z.string()).default({});
const values = z.record(z.string(), z.unknown());
const port = z.int().min(1).max(65535);
const project = z.string().optional();
const names = z.array(z.string()).default([]);

const exec = (timeoutS: number) => ({
  command,
  env: strings,
  env_refs: strings,
  timeout: z.number().positive().default(timeoutS),
});

const ready = z.strictObject({
  ...exec(3),
  command: command.optional(),
  url: z.url({ protocol: /^https?$/ }).optional(),
  status: z.int().min(100).max(599).default(200),
  port: port.optional(),
  host: z.string().default("127.0.0.1"),
}).refine((probe) => probe.url ?? probe.port ?? probe.command, "give url, port or command");

const service = z.strictObject({
  ...exec(30),
  command: command.optional(),
  project,
  mode: z.enum(["managed", "external"]).default("managed"),
  depends: names,
  port: port.optional(),
  resource_id: name.optional(),
  artifacts: names,
  ready,
  prepare: z.strictObject(exec(120)).optional(),
}).refine((given) => given.mode === "external" || given.command, "a managed one needs a command")
  .refine(
    (given) => given.resource_id ?? given.port ?? given.ready.port ?? given.ready.url,
    "give a port, a ready address or a resource_id, so that it can be locked",
  );

const auth = z.strictObject({
  ...exec(30),
  project,
  account: z.string().min(1),
  target: z.string().min(1),
  credentials: strings,
  persist: z.boolean().default(true),
});

const browser = z.strictObject({
  endpoint: z.url({ protocol: /^wss?$/ }).optional(),
  port: z.int().min(0).max(65535).default(19323),
  image: z.string().regex(/^\w\S*:(?!latest$)[\w.-]+$/, "name a fixed tag").optional(),
  executable: z.string().optional(),
  args: names,
  timeout: z.number().positive().default(90),
});

const tolerance = z.strictObject({
  absolute: z.number().min(0).default(0),
  relative: z.number().min(0).default(0),
});

const testCase = z.strictObject({
  ...exec(60),
  project,
  inputs: values.default({}),
  variants: z.record(z.string(), values).default({}),
  required_checks: names,
  tolerances: z.record(z.string(), tolerance).default({}),
  mode: z.string().default("unspecified"),
  protocol: z.literal("command").optional(),
  services: names,
  auth: z.string().optional(),
  browser: z.boolean().default(false),
  creates_tasks: z.boolean().default(false),
  cleanup: z.strictObject({ ...exec(60), project }).optional(),
});

/** Strict throughout: a misspelt `required_checks` must not turn into a pass. */
export const configSchema = z.strictObject({
  schema_version: z.literal(1),
  name: z.string().optional(),
  default_environment: name.default("local"),
  output: z.string().min(1).default(".echo-kit/runs"),
  environments: z.record(name, values).default({}),
  projects: z.record(z.string(), z.strictObject({ path: z.string() })).default({}),
  services: z.record(name, service).default({}),
  auth: z.record(z.string(), auth).default({}),
  browser: browser.prefault({}),
  cases: z.record(z.string(), testCase).default({}),
});

export type Config = z.infer<typeof configSchema>;
export type Service = z.infer<typeof service>;
export type Auth = z.infer<typeof auth>;
export type Case = z.infer<typeof testCase>;
export type Tolerance = z.infer<typeof tolerance>;
export type Exec = Pick<Service, "command" | "env" | "env_refs" | "timeout" | "project">;
