import { join, relative, resolve, sep } from "path";
import { z } from "zod";
import { messageOf, quote } from "../../errors.ts";
import { ifFound, isInside, listFilesUnder, parseJson, readJson, writeJson } from "../../files.ts";
import { decodeText } from "../../formats/text.ts";
import type { Exec } from "../config/schema.ts";
import type { Identity } from "../process/identity.ts";
import { ENGINES, removeLabelled } from "../process/containers.ts";
import { resolveExec } from "../process/launch.ts";
import { type Ending, supervise } from "../process/supervise.ts";
import { checkSchema, VERDICTS } from "../terms.ts";
import type { Workspace } from "../workspace.ts";
import { ACTIVE_FILE, runDir } from "./record.ts";

const resultSchema = z.object({
  status: z.enum(VERDICTS),
  checks: z.array(checkSchema).default([]).refine(
    (checks) => new Set(checks.map(({ name }) => name)).size === checks.length,
    "two checks have one name",
  ),
  metrics: z.record(z.string(), z.unknown()).default({}),
  artifacts: z.array(z.string()).default([]),
  versions: z.record(z.string(), z.unknown()).default({}),
  reason: z.string().nullish(),
  scope: z.unknown().optional(),
  terminal_confirmed: z.boolean().default(false),
});
export type AdapterResult = z.infer<typeof resultSchema>;

const containerSchema = z.object({ engine: z.enum(ENGINES), label: z.string().regex(/^.+=.+$/) });
const activeSchema = z.object({ containers: z.array(containerSchema).default([]) }).prefault({});

export interface AdapterCall {
  exec: Exec;
  runId: string;
  /** Under the run's folder. */
  folder: string;
  request: Record<string, unknown>;
  authState: unknown;
  signal?: AbortSignal;
  onStart?(identity: Identity): Promise<void>;
}

export interface AdapterOutcome extends Ending {
  result: AdapterResult;
}

function resultOf(status: AdapterResult["status"], reason: string): AdapterResult {
  return resultSchema.parse({ status, reason });
}

/** Null if the adapter wrote none. Artifacts become paths from the run's folder. */
async function readResult(dir: string, runFolder: string): Promise<AdapterResult | null> {
  const bytes = await ifFound(Deno.readFile(join(dir, "result.json")));
  if (!bytes) return null;
  const json = parseJson(decodeText(bytes));
  const { data: result, error } = resultSchema.safeParse(json);
  if (error) {
    const fault = json === undefined ? "it is not JSON" : z.prettifyError(error);
    return resultOf("blocked", `the adapter's result is invalid: ${fault}`);
  }
  const artifacts = [];
  for (const name of result.artifacts) {
    const path = await ifFound(Deno.realPath(resolve(dir, name)));
    if (!path || !isInside(await Deno.realPath(dir), path)) {
      return resultOf("blocked", `the artifact ${quote(name)} is missing or outside ECHO_RUN_DIR`);
    }
    artifacts.push(relative(await Deno.realPath(runFolder), path).replaceAll(sep, "/"));
  }
  return { ...result, artifacts };
}

function judge(ending: Ending, given: AdapterResult | null, isCommand: boolean): AdapterResult {
  const { stoppedBy, exitCode } = ending;
  const result = given ?? resultOf("unverified", "the adapter wrote no result");
  if (stoppedBy === "timeout") return { ...result, status: "failed", reason: "timeout" };
  if (stoppedBy) return { ...result, status: "interrupted", reason: "interrupted" };
  if (exitCode !== 0) {
    const reason = given?.reason ?? `the adapter exited with ${exitCode}`;
    return { ...result, status: "failed", reason };
  }
  if (!given && isCommand) return { ...result, status: "passed", reason: null, scope: "command" };
  return result;
}

function containerLabel(runId: string): string {
  return `echo-kit.run=${runId}`;
}

/** Those with the run's label, and those whose label the adapter put in active.json. */
export async function removeContainersOf(workspace: Workspace, runId: string): Promise<boolean> {
  const active = await readJson(join(runDir(workspace, runId), ACTIVE_FILE));
  let allGone = await removeLabelled(containerLabel(runId)) !== "left";
  const declared = activeSchema.safeParse(active).data?.containers;
  if (!declared) return false;
  for (const { label, engine } of declared) {
    if (await removeLabelled(label, engine) !== "gone") allGone = false;
  }
  return allGone;
}

/** Runs one adapter to its end, once, and masks known secrets in all that it wrote. */
export async function runAdapter(
  workspace: Workspace,
  call: AdapterCall & { isCommand?: boolean },
): Promise<AdapterOutcome> {
  const { secrets } = workspace;
  const runFolder = runDir(workspace, call.runId);
  const dir = join(runFolder, call.folder);
  const launch = await resolveExec(workspace, call.exec);
  await Deno.mkdir(dir, { recursive: true });
  await writeJson(join(dir, "request.json"), call.request);
  const logPath = join(dir, "stdout.log");
  await Deno.writeTextFile(logPath, "");
  const env = {
    ...launch.env,
    ECHO_REQUEST: join(dir, "request.json"),
    ECHO_RESULT: join(dir, "result.json"),
    ECHO_RUN_DIR: dir,
    ECHO_ACTIVE: join(runFolder, ACTIVE_FILE),
    ECHO_CONTAINER_LABEL: containerLabel(call.runId),
  };
  const ending = await supervise({ ...launch, env }, {
    timeoutS: call.exec.timeout,
    signal: call.signal,
    onStart: call.onStart,
    stdin: JSON.stringify({ auth: call.authState }),
    onOutput: (lines) => Deno.writeTextFileSync(logPath, secrets.mask(lines), { append: true }),
  });
  const given = await readResult(dir, runFolder).catch((error) =>
    resultOf("blocked", `the adapter's result is unreadable: ${messageOf(error)}`)
  );
  for (const path of await listFilesUnder(dir)) await secrets.maskFile(join(dir, path));
  return { ...ending, result: secrets.maskValue(judge(ending, given, call.isCommand ?? false)) };
}
