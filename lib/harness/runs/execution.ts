import { join } from "path";
import { messageOf } from "../../errors.ts";
import { removeTree, writeJson } from "../../files.ts";
import { AuthSession } from "../auth/session.ts";
import { browserResources, browserUp } from "../browser/browser.ts";
import { inStartOrder, type Table } from "../config/load.ts";
import type { Case } from "../config/schema.ts";
import { Claim, exclusive, ResourceBusy } from "../operations/claim.ts";
import type { Resource } from "../operations/journal.ts";
import { identify } from "../process/identity.ts";
import { resolveExec } from "../process/launch.ts";
import { servicesUp } from "../services/lifecycle.ts";
import { serviceResources, servicesStatus } from "../services/status.ts";
import { digestProgram, versionsOf } from "../source.ts";
import { type Check, digestOf, newId, timestamp, worst } from "../terms.ts";
import type { Workspace } from "../workspace.ts";
import { type AdapterOutcome, removeContainersOf, runAdapter } from "./adapter.ts";
import { runCleanupAdapter } from "./cleanup.ts";
import { ACTIVE_FILE, closeRecord, runDir, saveRecord } from "./record.ts";
import { recordSchema, type RunRecord } from "./record_schema.ts";

export interface RunRequest {
  kind: "lab" | "verify";
  caseName: string;
  variant: string;
  iteration: number;
  inputs: Table;
}

/** Missing evidence never passes. */
function missingProof({ required_checks, protocol }: Case, kind: string, given: Check[]): Check[] {
  const absent = required_checks.filter((name) => !given.some((check) => check.name === name));
  const status = "unverified";
  // With protocol = "command", the exit status is the declared check.
  if (kind === "verify" && required_checks.length === 0 && protocol !== "command") {
    return [{
      name: "required_checks",
      status,
      detail: "verify needs at least one required check",
    }];
  }
  return absent.map((name) => ({
    name,
    status,
    detail: "required, but the adapter did not report it",
  }));
}

/** One run of one case, from the claim to the sealed evidence. */
export class Execution {
  readonly #case: Case;
  readonly #dir: string;
  readonly #record: RunRecord;
  #authState: unknown = null;

  constructor(private readonly workspace: Workspace, private readonly request: RunRequest) {
    const { kind, caseName, variant, iteration, inputs } = request;
    this.#case = workspace.config.cases[caseName];
    this.#record = recordSchema.parse({
      id: newId(),
      case: caseName,
      kind,
      environment: workspace.environment,
      variant,
      iteration,
      mode: this.#case.mode,
      started: timestamp(),
      status: "running",
      input_keys: Object.keys(inputs).sort(),
      events: [],
      resources: [],
    });
    this.#dir = runDir(workspace, this.#record.id);
  }

  async run(): Promise<RunRecord> {
    const { workspace, request: { kind, caseName } } = this;
    const record = this.#record;
    await Deno.mkdir(this.#dir, { recursive: true });
    record.owner = await identify(Deno.pid) ?? undefined;
    let claim: Claim | null = null;
    try {
      const run = { id: record.id, dir: this.#dir };
      claim = await Claim.take(workspace, `${kind} ${caseName}`, await this.#resources(), run);
      record.operation_id = claim.operation.id;
      record.resources = [...claim.operation.resources];
      await this.#prepare(claim);
      await this.#execute(claim);
    } catch (error) {
      this.#noteFailure(error);
    }
    return await this.#close(claim);
  }

  async #resources(): Promise<Resource[]> {
    const { workspace, request } = this;
    const { services, browser, creates_tasks } = this.#case;
    const caseKey = `case:${workspace.root}:${workspace.environment}:${request.caseName}`;
    return [
      ...serviceResources(workspace, services, request.kind === "verify"),
      ...browser ? await browserResources(workspace, true) : [],
      ...creates_tasks ? [exclusive(caseKey)] : [],
    ];
  }

  async #note(label: string, status: string): Promise<void> {
    this.#record.events.push({ time: timestamp(), label, status });
    // The verdict is stored only once cleanup is over.
    const live = { ...this.#record, status: "running" as const };
    await saveRecord(this.#dir, this.workspace.secrets.maskValue(live));
  }

  async #enter(phase: string): Promise<void> {
    await writeJson(join(this.#dir, ACTIVE_FILE), { run_id: this.#record.id, phase });
    await this.#note(phase, "running");
  }

  async #prepare(claim: Claim): Promise<void> {
    const { workspace } = this;
    const record = this.#record;
    const { services, auth, browser } = this.#case;
    await this.#enter("preparing");
    record.versions = await versionsOf(workspace);
    record.hashes = {
      inputs: digestOf(this.request.inputs),
      configuration: digestOf(workspace.config),
      adapter: await digestProgram(await resolveExec(workspace, this.#case)),
    };
    if (this.request.kind === "lab") return;
    if (services.length > 0) {
      await servicesUp(workspace, services, claim);
      record.services = await servicesStatus(workspace, inStartOrder(workspace.config, services));
      await writeJson(join(this.#dir, "services.json"), record.services);
      await this.#note("services", "passed");
    }
    if (auth !== undefined) {
      const session = new AuthSession(workspace, auth);
      record.auth = await session.perform("login", claim);
      this.#authState = session.state;
      await this.#note("auth", "passed");
    }
    if (browser) {
      record.browser = await browserUp(workspace, claim);
      await this.#note("browser", "passed");
    }
  }

  async #execute(claim: Claim): Promise<void> {
    const { workspace, request: { inputs, variant, iteration } } = this;
    const { id } = this.#record;
    workspace.signal.throwIfAborted();
    await this.#enter("executing");
    let outcome: AdapterOutcome | null = null;
    try {
      outcome = await runAdapter(workspace, {
        exec: this.#case,
        isCommand: this.#case.protocol === "command",
        runId: id,
        folder: "adapter",
        request: {
          protocol: 1,
          run_id: id,
          environment: workspace.environment,
          inputs,
          variant,
          iteration,
          browser: this.#record.browser ?? null,
          active_file: join(this.#dir, ACTIVE_FILE),
        },
        authState: this.#authState,
        signal: workspace.signal,
        onStart: claim.noteChild,
      });
      await this.#judge(outcome);
    } finally {
      this.#record.cleanup = await this.#cleanUp(outcome, claim).catch(() => "unconfirmed");
    }
  }

  async #judge({ result, exitCode }: AdapterOutcome): Promise<void> {
    const record = this.#record;
    const checks = [...result.checks, ...missingProof(this.#case, record.kind, result.checks)];
    const statuses = checks.map(({ name, status }) =>
      status === "not_applicable" && this.#case.required_checks.includes(name)
        ? "unverified"
        : status
    );
    const { metrics, artifacts, scope, reason = null } = result;
    Object.assign(record, { checks, metrics, artifacts, scope, reason, exit_code: exitCode });
    record.versions = { ...result.versions, ...record.versions };
    record.status = worst([result.status, ...statuses]);
    await this.#note("adapter", record.status);
  }

  /** Whether anything may be left is a question of its own, and never changes the verdict. */
  async #cleanUp(outcome: AdapterOutcome | null, claim: Claim): Promise<string> {
    const { cleanup, creates_tasks } = this.#case;
    const runId = this.#record.id;
    const endedNormally = outcome !== null && !outcome.stoppedBy && outcome.exitCode === 0;
    const tasksEnded = cleanup
      ? await runCleanupAdapter(this.workspace, {
        exec: cleanup,
        runId,
        folder: outcome ? "cleanup" : "cleanup-error",
        authState: this.#authState,
        onStart: claim.noteChild,
      }).catch(() => false)
      : !creates_tasks || (!outcome?.stoppedBy && outcome?.result.terminal_confirmed);
    const containersGone = await removeContainersOf(this.workspace, runId);
    if (!tasksEnded || !containersGone || outcome?.leftNoProcess === false) return "unconfirmed";
    return endedNormally || cleanup || creates_tasks ? "confirmed" : "local_process_only";
  }

  #noteFailure(error: unknown): void {
    const record = this.#record;
    const isInterrupted = this.workspace.signal.aborted;
    record.status = isInterrupted ? "interrupted" : "blocked";
    record.reason = isInterrupted ? "interrupted" : messageOf(error);
    if (error instanceof ResourceBusy) {
      Object.assign(record, { reason: "resource_busy", occupants: error.occupants });
    }
  }

  async #close(claim: Claim | null): Promise<RunRecord> {
    const { secrets } = this.workspace;
    const record = this.#record;
    record.finished = timestamp();
    record.duration = (Date.parse(record.finished) - Date.parse(record.started)) / 1000;
    record.events.push({ time: record.finished, label: "finished", status: record.status });
    const isSettled = record.cleanup !== "unconfirmed";
    const marker = join(this.#dir, ACTIVE_FILE);
    await (isSettled ? removeTree(marker) : secrets.maskFile(marker).catch(() => {}));
    try {
      await closeRecord(this.#dir, secrets.maskValue(record));
    } finally {
      await (isSettled ? claim?.settle(record.status) : claim?.leaveUnsettled(record.status));
    }
    return record;
  }
}
