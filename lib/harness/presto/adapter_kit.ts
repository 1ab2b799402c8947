import { ENGINE_NAMES, ENGINES } from "../../search/engines/index.ts";
import { join } from "path";
import { z } from "zod";
import { CodedError, messageOf } from "../../errors.ts";
import { readJson, writeJson } from "../../files.ts";
import { type Connection, connectToServer } from "../../mcp/client.ts";
import { storeLabel } from "../../sandbox/container_engine.ts";
import { type Check, worst } from "../terms.ts";

/** Codes that say that PRESTO is not to be had here, which is no verdict on it. */
const CANNOT_RUN =
  /^((DOCKER|PODMAN|APPTAINER|BWRAP|SLURM|HEALTH_CHECK)_\w+|(CONTAINER_PYTHON|PRESTO_PROGRAM)_MISSING|DISK_FULL|BAD_SETTING)$/;
const NO_ENGINE = /_(CLI_MISSING|DOWN)$/;

const requestSchema = z.object({
  run_id: z.string(),
  iteration: z.int(),
  inputs: z.looseObject({
    home: z.string(),
    engine: z.enum(ENGINE_NAMES),
    image: z.string().optional(),
  }),
  browser: z.object({ endpoint: z.string().optional(), cdp_endpoint: z.string().optional() })
    .nullable(),
});
export type AdapterRequest = z.infer<typeof requestSchema>;

async function declare(containers: { engine: string; label: string }[]): Promise<void> {
  const path = Deno.env.get("ECHO_ACTIVE")!;
  await writeJson(path, { ...z.looseObject({}).catch({}).parse(await readJson(path)), containers });
}

/** An embedded adapter's side of the protocol: its request, and the result as it builds up. */
export class Trial {
  readonly checks: Check[] = [];
  readonly metrics: Record<string, number> = {};
  readonly versions: Record<string, unknown> = {};
  readonly artifacts: string[] = [];
  readonly #folder = Deno.env.get("ECHO_RUN_DIR")!;

  constructor(readonly request: AdapterRequest) {}

  /** The server's settings for this variant. */
  get environment(): Record<string, string> {
    const { image } = this.request.inputs;
    return { ...Deno.env.toObject(), ...image ? { PRESTO_IMAGE: image } : {} };
  }

  /** A path in the home of the server under test. */
  path(...parts: string[]): string {
    return join(this.request.inputs.home, ...parts);
  }

  check(name: string, holds: boolean, detail: string): void {
    this.checks.push({ name, status: holds ? "passed" : "failed", detail });
  }

  async keep(name: string, content: string | Uint8Array): Promise<void> {
    const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
    await Deno.writeFile(join(this.#folder, name), bytes);
    this.artifacts.push(name);
  }

  /** Tells the harness which containers to remove should we be stopped. */
  async declareContainers(): Promise<void> {
    const { PRESTO_RUNTIME: engine, PRESTO_SCHEDULER: scheduler } = this.environment;
    if (!ENGINES[this.request.inputs.engine].needs || scheduler === "slurm") return;
    if (engine !== "docker" && engine !== "podman") return;
    await declare([{ engine, label: storeLabel(this.path("runs")) }]);
  }

  async connect(): Promise<Connection> {
    await this.declareContainers();
    const homeDir = this.request.inputs.home;
    return await connectToServer({ homeDir, env: this.environment, clientName: "verify" });
  }

  /** Keeps a run's manifest, and notes which PRESTO made it. */
  async keepManifest(server: Connection, runId: string, name: string): Promise<void> {
    const manifest = await server.call("get_run_manifest", { run_id: runId });
    await this.keep(name, JSON.stringify(manifest, null, 2));
    const { runtime, image, image_id, image_digest, presto_version } = manifest;
    if (runtime) this.versions.presto = { runtime, image, image_id, image_digest, presto_version };
  }
}

export type Adapter = (trial: Trial) => Promise<void>;

/** A fault of the product is a failure; only a missing or unusable PRESTO blocks. */
export async function playAdapter(adapter: Adapter): Promise<void> {
  const trial = new Trial(requestSchema.parse(await readJson(Deno.env.get("ECHO_REQUEST")!)));
  let ending: { status: string; reason?: string };
  try {
    await adapter(trial);
    ending = { status: worst(trial.checks.map(({ status }) => status)) };
  } catch (error) {
    const isBlocked = error instanceof CodedError && CANNOT_RUN.test(error.code);
    // Nothing was started, and an engine that is absent could never confirm that.
    if (isBlocked && NO_ENGINE.test(error.code)) await declare([]);
    ending = { status: isBlocked ? "blocked" : "failed", reason: messageOf(error) };
  }
  const { checks, metrics, versions, artifacts } = trial;
  const result = { ...ending, checks, metrics, versions, artifacts };
  await writeJson(Deno.env.get("ECHO_RESULT")!, result);
}
