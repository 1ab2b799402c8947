import process from "node:process";
import { z } from "zod";
import type { Settings } from "../config/settings.ts";
import { CodedError, quote } from "../errors.ts";
import { sha256 } from "../hashing.ts";
import { sleep } from "../waiting.ts";
import type { Limits } from "./batch.ts";
import { excerpt, type Finished, runShort } from "./process.ts";
import type { Programs } from "./programs.ts";
import {
  type CheckOptions,
  type Engine,
  type Findings,
  type Launch,
  MAX_PIDS,
  mountOption,
  type Runtime,
  UNENFORCED,
} from "./runtime.ts";

const RUN_LABEL = "presto-mcp.run";

const imageSchema = z.object({ Id: z.string(), RepoDigests: z.array(z.string()).nullish() });

/** What the command line depends on. */
export interface Abilities {
  isRootless: boolean;
  enforces: Record<"memory" | "cpu" | "processes", boolean>;
}

export type EngineInfo = Abilities & Pick<Engine, "version" | "cpus" | "memoryMb">;

/** The label of every container that works for this runs folder. */
export function storeLabel(runsDir: string): string {
  return `presto-mcp.store=${sha256(runsDir).slice(0, 16)}`;
}

/** Observatory data is often readable by a project's group only. */
export function supplementaryGroups(): number[] {
  return (process.getgroups?.() ?? []).filter((gid) => gid !== Deno.gid());
}

/** What Docker and Podman share, which is nearly their whole command line. */
export abstract class ContainerEngine implements Runtime {
  readonly hasMounts = true;
  protected abstract readonly name: "docker" | "podman";
  /** A guess until `check` has asked the engine, which a login node may not have. */
  protected abstract abilities: Abilities;

  constructor(protected readonly settings: Settings, private readonly programs: Programs) {}

  protected abstract info(options: CheckOptions): Promise<EngineInfo>;
  protected ownFlags?(): string[];
  /** The image's name as `pull` wants it, where that is another. */
  protected pullName?(): string;

  #error(kind: string, problem: string, remedies: string[]): CodedError {
    return new CodedError(`${this.name}_${kind}`.toUpperCase(), problem, remedies);
  }

  protected call(args: string[], options?: Parameters<typeof runShort>[2]): Promise<Finished> {
    const { name } = this;
    if (!this.programs[name]) {
      throw this.#error("CLI_MISSING", `the ${name} command was not found`, [
        `Install ${name}, or put it on the PATH that your MCP client gives, and restart the server.`,
        "Or set PRESTO_RUNTIME to another of docker, podman, apptainer and bwrap.",
      ]);
    }
    return runShort([this.programs[name], ...args], this.settings.childEnv, options);
  }

  get unenforced(): string[] {
    const limits = ["memory", "cpu", "processes"] as const;
    return limits.filter((name) => !this.abilities.enforces[name]).map((name) => UNENFORCED[name]);
  }

  async check(options: CheckOptions): Promise<Findings> {
    const { version, cpus, memoryMb, ...abilities } = await this.info(options);
    this.abilities = abilities;
    const mayPull = options.repair && this.settings.pullImageOnStart;
    const image = await this.#image(mayPull, options.signal);
    const imageDigest = image.RepoDigests?.[0] ?? null;
    return { version, cpus, memoryMb, imageId: image.Id, imageDigest };
  }

  async #image(mayPull: boolean, signal?: AbortSignal): Promise<z.infer<typeof imageSchema>> {
    const { name, settings: { image, pullTimeoutSeconds: timeoutSeconds } } = this;
    const found = await this.call(["image", "inspect", image]);
    if (found.code === 0) return imageSchema.parse(JSON.parse(found.stdout)[0]);
    const pullName = this.pullName?.() ?? image;
    const remedies = [
      `Run \`${name} pull ${pullName}\`, or \`${name} load\` a saved copy of it.`,
      `Or set PRESTO_IMAGE to an image with PRESTO that \`${name} images\` lists.`,
    ];
    if (!mayPull) {
      throw this.#error("IMAGE_MISSING", `${name} has no image ${quote(image)}`, remedies);
    }
    const pull = await this.call(["pull", "--quiet", pullName], { timeoutSeconds, signal });
    if (pull.code === 0) return await this.#image(false);
    const cause = pull.timedOut ? `not done in ${timeoutSeconds} s` : excerpt(pull.stderr, 300);
    const problem = `the image ${quote(image)} could not be pulled: ${cause}`;
    throw this.#error("IMAGE_PULL_FAILED", problem, remedies);
  }

  /** An engine may refuse to start with a limit that it cannot keep. */
  #limitFlags({ cpus, memoryMb }: Limits): string[] {
    const { enforces } = this.abilities;
    return [
      ...enforces.processes ? [`--pids-limit=${Math.max(MAX_PIDS, 8 * Math.ceil(cpus))}`] : [],
      ...enforces.cpu ? [`--cpus=${cpus}`] : [],
      ...enforces.memory ? [`--memory=${memoryMb}m`, `--memory-swap=${memoryMb}m`] : [],
    ];
  }

  #userFlags(passwdFile: string): string[] {
    // A rootless engine maps its root, and no other user, to the caller.
    if (this.abilities.isRootless) return ["--user=0:0"];
    if (Deno.uid() === null) return [];
    return [
      `--user=${Deno.uid()}:${Deno.gid()}`,
      ...supplementaryGroups().map((gid) => `--group-add=${gid}`),
      `--mount=${mountOption({ hostPath: passwdFile, path: "/etc/passwd", writable: false })}`,
    ];
  }

  commandLine({ runId, batchName, mounts, passwdFile, limits, argv }: Launch): string[] {
    return [
      this.programs[this.name] ?? this.name,
      "run",
      "--rm",
      "--interactive",
      "--pull=never",
      `--name=presto-${runId}-${batchName}`,
      `--label=${RUN_LABEL}=${runId}`,
      `--label=${storeLabel(this.settings.runsDir)}`,
      "--log-driver=none",
      "--network=none",
      "--read-only",
      "--tmpfs=/tmp",
      "--cap-drop=ALL",
      "--security-opt=no-new-privileges",
      "--stop-timeout=5",
      ...this.#limitFlags(limits),
      ...this.#userFlags(passwdFile),
      ...this.ownFlags?.() ?? [],
      ...mounts.map((mount) => `--mount=${mountOption(mount)}`),
      this.settings.image,
      ...argv,
    ];
  }

  async #listNames(label: string): Promise<string[]> {
    const listed = await this.call(["ps", "-a", `--filter=label=${label}`, "--format={{.Names}}"]);
    return listed.stdout.split("\n").filter(Boolean);
  }

  async remove(runId: string): Promise<void> {
    // The engine removes a container some time after it ends, so look until none is left.
    for (let attempt = 0; attempt < 50; attempt++) {
      const names = await this.#listNames(`${RUN_LABEL}=${runId}`);
      if (names.length === 0) return;
      if ((await this.call(["rm", "--force", ...names])).code !== 0) await sleep(0.1);
    }
  }

  async listRunIds(): Promise<string[]> {
    const names = await this.#listNames(storeLabel(this.settings.runsDir));
    return names.map((name) => name.split("-").slice(1, 3).join("-"));
  }
}
