import { z } from "zod";

export const RUN_STATUSES = ["PENDING", "RUNNING", "SUCCESS", "FAILED", "TIMEOUT"] as const;

const orNull = <T extends z.ZodType>(schema: T): z.ZodDefault<z.ZodNullable<T>> =>
  schema.nullable().default(null);
const strings = z.array(z.string()).default(() => []);
const stringMap = z.record(z.string(), z.string()).default(() => ({}));

export const progressSchema = z.object({
  stage: z.string(),
  done: z.number(),
  total: z.number(),
  /** This and `percent` are the whole run's; the other fields are the stage's. */
  eta_s: z.number().nullable(),
  percent: z.number().default(0),
});
export type Progress = z.infer<typeof progressSchema>;

const inputRecordSchema = z.object({
  given: z.string(),
  path: z.string(),
  size_bytes: z.number(),
  modified_ms: z.number(),
  identity: orNull(z.string()),
  sha256: z.string().nullable(),
});

/**
 * The Python server's manifest, in its order, and then our own keys. Each later key has a default,
 * so that every stored manifest opens, and keys unknown to us are kept.
 */
export const manifestSchema = z.looseObject({
  schema_version: z.number().default(1),
  run_id: z.string(),
  tool: z.string(),
  status: z.enum(RUN_STATUSES),
  exit_code: orNull(z.number()),
  started_at: z.string(),
  finished_at: orNull(z.string()),
  duration_s: orNull(z.number()),
  timeout_s: z.number(),
  image: z.string(),
  image_digest: orNull(z.string()),
  docker_argv: strings,
  presto_argv: strings,
  inputs: stringMap,
  container_inputs: stringMap,
  cpus: z.number(),
  memory_mb: z.number(),
  resource_usage: orNull(z.record(z.string(), z.number().nullable())),
  label: orNull(z.string()),
  stdout_path: z.string().default("stdout.log"),
  stderr_path: z.string().default("stderr.log"),
  artifacts: strings,
  error: orNull(z.string()),

  error_code: orNull(z.string()),
  hint: orNull(z.string()),
  warnings: strings,
  progress: orNull(progressSchema),
  result: orNull(z.record(z.string(), z.unknown())),
  /** The call's arguments, from which the run can be made again. */
  arguments: orNull(z.record(z.string(), z.unknown())),
  /** The first commands; the plans in batches/ hold them all. */
  commands: z.array(z.array(z.string())).default(() => []),
  input_files: z.array(inputRecordSchema).default(() => []),
  artifact_sha256: stringMap,
  parent_runs: strings,
  /** True if any input descends from an injected signal. */
  synthetic: z.boolean().default(false),
  queued_s: orNull(z.number()),
  runtime: orNull(z.string()),
  scheduler: orNull(z.string()),
  slurm_job_ids: strings,
  unenforced_limits: strings,
  image_id: orNull(z.string()),
  presto_version: orNull(z.string()),
  server_version: orNull(z.string()),
  workflow_run_id: orNull(z.string()),
});
export type Manifest = z.infer<typeof manifestSchema>;

export function isUnfinished({ status }: Manifest): boolean {
  return status === "RUNNING" || status === "PENDING";
}

export function runLabel(tool: string, inputPath: string | undefined): string {
  const stem = inputPath?.split(/[/\\]/).pop()?.replace(/\.[^.]*$/, "");
  return stem ? `${stem}__${tool}` : tool;
}

/** Whether it is of a tool that leaves a list of judged candidates. */
export function listsCandidates({ tool }: Pick<Manifest, "tool">): boolean {
  return tool === "search" || tool === "confirm_candidate";
}
