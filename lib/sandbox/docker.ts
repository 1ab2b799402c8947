import { createHash } from "node:crypto";
import process from "node:process";
import { z } from "zod";
import type { Settings } from "../config/settings.ts";
import { CodedError, quote } from "../errors.ts";
import { sleep } from "../waiting.ts";
import { excerpt, type Finished, runShort } from "./process.ts";
import type { Programs } from "./programs.ts";
import { type Engine, type Launch, MAX_PIDS, type Mount, type Runtime } from "./runtime.ts";

const RUN_LABEL = "presto-mcp.run";
const STORE_LABEL = "presto-mcp.store";

const infoSchema = z.object({
  ServerVersion: z.string().min(1),
  NCPU: z.number(),
  MemTotal: z.number(),
  MemoryLimit: z.boolean().default(true),
  CpuCfsQuota: z.boolean().default(true),
  PidsLimit: z.boolean().default(true),
  SecurityOptions: z.array(z.string()).nullish(),
});
const imageSchema = z.object({ Id: z.string(), RepoDigests: z.array(z.string()).nullish() });

/** The option is a CSV record, so a path with a comma or quote must be quoted. */
export function mountOption({ hostPath, path, writable }: Mount): string {
  const fields = ["type=bind", `src=${hostPath}`, `dst=${path}`, ...writable ? [] : ["readonly"]];
  return fields.map((field) => /[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)
    .join(",");
}

export class DockerRuntime implements Runtime {
  readonly hasMounts = true;
  #isRootless = false;
  readonly #storeId: string;

  constructor(private readonly settings: Settings, private readonly programs: Programs) {
    this.#storeId = createHash("sha256").update(settings.runsDir).digest("hex").slice(0, 16);
  }

  #docker(args: string[], options?: Parameters<typeof runShort>[2]): Promise<Finished> {
    if (!this.programs.docker) {
      throw new CodedError("DOCKER_CLI_MISSING", "the docker command was not found", [
        "Install Docker, or put it on the PATH that your MCP client gives, and restart the server.",
        "Or set PRESTO_RUNTIME to podman, apptainer or bwrap.",
      ]);
    }
    return runShort([this.programs.docker, ...args], this.settings.childEnv, options);
  }

  async check({ repair, signal }: { repair: boolean; signal?: AbortSignal }): Promise<Engine> {
    const { autoStartDocker, autoStartTimeoutSeconds, autoStartWaitSeconds } = this.settings;
    const waitSeconds = Math.min(autoStartTimeoutSeconds, autoStartWaitSeconds);
    const info = await this.#info(repair && autoStartDocker ? waitSeconds : 0, signal);
    this.#isRootless = info.SecurityOptions?.includes("name=rootless") ?? false;
    const image = await this.#image(repair && this.settings.pullImageOnStart, signal);
    const limits = { memory: info.MemoryLimit, CPU: info.CpuCfsQuota, process: info.PidsLimit };
    return {
      version: info.ServerVersion,
      imageId: image.Id,
      imageDigest: image.RepoDigests?.[0] ?? null,
      cpus: info.NCPU,
      memoryMb: Math.floor(info.MemTotal / 2 ** 20),
      unenforced: Object.entries(limits).filter(([, kept]) => !kept).map(([name]) =>
        `${name} limit`
      ),
    };
  }

  async #info(waitSeconds: number, signal?: AbortSignal): Promise<z.infer<typeof infoSchema>> {
    // Auto-start happens once, as the server starts; later checks have nothing to wait for.
    while (true) {
      const answer = await this.#docker(["info", "--format", "{{json .}}"], { signal });
      const parsed = answer.stdout.startsWith("{") ? JSON.parse(answer.stdout) : {};
      const info = infoSchema.safeParse(parsed);
      if (info.success) return info.data;
      if (performance.now() / 1000 < waitSeconds && !signal?.aborted) {
        await sleep(1, signal);
        continue;
      }
      const detail = excerpt(answer.stderr || String(parsed.ServerErrors ?? "no answer"), 300);
      throw new CodedError("DOCKER_DAEMON_DOWN", `Docker's engine does not answer: ${detail}`, [
        "Start Docker Desktop, or run `sudo systemctl start docker`, and call again.",
        "If permission is denied, add your user to the docker group.",
        "If the engine has its own socket, set DOCKER_HOST in .env.",
      ]);
    }
  }

  async #image(mayPull: boolean, signal?: AbortSignal): Promise<z.infer<typeof imageSchema>> {
    const { image, pullTimeoutSeconds } = this.settings;
    const found = await this.#docker(["image", "inspect", "--format", "{{json .}}", image]);
    if (found.code === 0) return imageSchema.parse(JSON.parse(found.stdout));
    const remedies = [
      `Run \`docker pull ${image}\`, or \`docker load\` a saved copy of it.`,
      "Or set PRESTO_IMAGE to an image with PRESTO that `docker images` lists.",
    ];
    if (!mayPull) {
      throw new CodedError("DOCKER_IMAGE_MISSING", `Docker has no image ${quote(image)}`, remedies);
    }
    const pull = await this.#docker(["pull", "--quiet", image], {
      timeoutSeconds: pullTimeoutSeconds,
      signal,
    });
    if (pull.code === 0) return await this.#image(false);
    const cause = pull.timedOut ? `not done in ${pullTimeoutSeconds} s` : excerpt(pull.stderr, 300);
    const problem = `the image ${quote(image)} could not be pulled: ${cause}`;
    throw new CodedError("DOCKER_IMAGE_PULL_FAILED", problem, remedies);
  }

  commandLine({ runId, batchName, mounts, passwdFile, limits, argv }: Launch): string[] {
    // A rootless engine maps its root to the caller; Windows has no uid to pass.
    const asCaller = !this.#isRootless && Deno.uid() !== null;
    const passwd = { hostPath: passwdFile, path: "/etc/passwd", writable: false };
    return [
      this.programs.docker,
      "run",
      "--rm",
      "--interactive",
      "--pull=never",
      `--name=presto-${runId}-${batchName}`,
      `--label=${RUN_LABEL}=${runId}`,
      `--label=${STORE_LABEL}=${this.#storeId}`,
      "--log-driver=none",
      "--network=none",
      "--read-only",
      "--tmpfs=/tmp",
      "--cap-drop=ALL",
      "--security-opt=no-new-privileges",
      `--pids-limit=${MAX_PIDS}`,
      `--cpus=${limits.cpus}`,
      `--memory=${limits.memoryMb}m`,
      `--memory-swap=${limits.memoryMb}m`,
      "--stop-timeout=5",
      ...asCaller ? [`--user=${Deno.uid()}:${Deno.gid()}`, ...supplementaryGroups()] : [],
      ...[...mounts, ...asCaller ? [passwd] : []].map((mount) => `--mount=${mountOption(mount)}`),
      this.settings.image,
      ...argv,
    ];
  }

  async #list(label: string, format: string): Promise<string[]> {
    const listed = await this.#docker(["ps", "-a", `--filter=label=${label}`, "--format", format]);
    return listed.stdout.split("\n").filter(Boolean);
  }

  async remove(runId: string): Promise<void> {
    // The engine removes a container some time after it ends, so look until none is left.
    for (let attempt = 0; attempt < 50; attempt++) {
      const ids = await this.#list(`${RUN_LABEL}=${runId}`, "{{.ID}}");
      if (ids.length === 0) return;
      if ((await this.#docker(["rm", "--force", ...ids])).code !== 0) await sleep(0.1);
    }
  }

  listRunIds(): Promise<string[]> {
    return this.#list(`${STORE_LABEL}=${this.#storeId}`, `{{.Label "${RUN_LABEL}"}}`);
  }
}

/** Observatory data is often readable by a project's group only. */
function supplementaryGroups(): string[] {
  return (process.getgroups?.() ?? []).map((gid) => `--group-add=${gid}`);
}
