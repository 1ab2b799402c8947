import { ENGINE_NAMES, ENGINES } from "../../search/engines/index.ts";
import { join } from "path";
import { z } from "zod";
import { CodedError, invalidArgument, messageOf } from "../../errors.ts";
import { readJson, writeJson } from "../../files.ts";
import { type Connection, connectToServer } from "../../mcp/client.ts";
import { storeLabel } from "../../sandbox/container_engine.ts";
import { type Check, worst } from "../terms.ts";
import { searchResult } from "../../../tools/search/search_result.ts";
import { type Candidate, coverageSchema } from "../../candidates/candidate.ts";
import { figures } from "../../report/plots/numbers.ts";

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

/** Arguments of inject_signal. */
export const signalSchema = z.object({
  period_s: z.number().optional(),
  time_s: z.number().optional(),
  dm: z.number(),
  snr: z.number(),
  acceleration_m_s2: z.number().optional(),
});
export type SeededSignal = z.infer<typeof signalSchema>;

const resultSchema = z.object({ ...searchResult, coverage: coverageSchema });
export type Found = z.infer<typeof resultSchema> & { strong: Candidate[]; seconds: number };

/** Gives the file's path as tools take it. The seed is the iteration, so variants share it. */
export async function inject(trial: Trial, server: Connection): Promise<string> {
  const { inputs, iteration: seed } = trial.request;
  const args = { ...signalSchema.parse(inputs.signal), seed };
  const { run_id, result } = await server.run("inject_signal", args);
  return `${run_id}/artifacts/${result.fil_file}`;
}

/** With the case's `search` input as further arguments. */
export async function search(
  trial: Trial,
  server: Connection,
  inputFile: string,
  changes: Record<string, unknown> = {},
): Promise<Found> {
  const { engine, search: given } = trial.request.inputs;
  const args = { engine, ...Object(given), ...changes, input_file: inputFile };
  const startMs = performance.now();
  const { run_id, result, warnings } = await server.run("search", args);
  const seconds = (performance.now() - startMs) / 1000;
  // The server only warns of an unknown argument, and a comparison would then compare nothing.
  const ignored = warnings.find((warning) => /unknown argument/i.test(warning));
  if (ignored) throw invalidArgument(ignored.replace(/\.$/, ""), "Correct it or leave it out.");
  await trial.keepManifest(server, run_id, `search-${args.engine}-${run_id}.json`);
  const found = resultSchema.parse(result);
  const strong = found.candidates.filter(({ verdict }) => verdict === "strong");
  return { ...found, strong, seconds };
}

/** Checks that two numbers agree, and says by how much they may differ. */
export function checkNear(
  trial: Trial,
  name: string,
  [found, expected]: [number | null, number | null | undefined],
  tolerance: number,
): void {
  const brief = (value: number | null | undefined, digits: number): string =>
    typeof value === "number" ? figures(value, digits) : "none";
  const detail = `${brief(found, 7)}; expected ${brief(expected, 7)} ± ${brief(tolerance, 2)}`;
  trial.check(name, Math.abs((found ?? NaN) - (expected ?? NaN)) <= tolerance, detail);
}
