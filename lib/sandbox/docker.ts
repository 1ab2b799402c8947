import { z } from "zod";
import { CodedError } from "../errors.ts";
import { sleep } from "../waiting.ts";
import { type Abilities, ContainerEngine, type EngineInfo } from "./container_engine.ts";
import { autoStartsDocker } from "./docker_auto_start.ts";
import { excerpt, jsonOf } from "./process.ts";
import type { CheckOptions } from "./runtime.ts";

const infoSchema = z.object({
  ServerVersion: z.string().min(1),
  NCPU: z.number(),
  MemTotal: z.number(),
  MemoryLimit: z.boolean().default(true),
  CpuCfsQuota: z.boolean().default(true),
  PidsLimit: z.boolean().default(true),
  SecurityOptions: z.array(z.string()).nullish(),
}).transform((info): EngineInfo => ({
  version: info.ServerVersion,
  cpus: info.NCPU,
  memoryMb: Math.floor(info.MemTotal / 2 ** 20),
  isRootless: info.SecurityOptions?.includes("name=rootless") ?? false,
  enforces: { memory: info.MemoryLimit, cpu: info.CpuCfsQuota, processes: info.PidsLimit },
}));

export class DockerRuntime extends ContainerEngine {
  protected readonly name = "docker";
  protected abilities: Abilities = {
    isRootless: false,
    enforces: { memory: true, cpu: true, processes: true },
  };
  readonly #createdMs = performance.now();

  /** Auto-start happens once, as the server starts; later checks have nothing to wait for. */
  #mayBeStarting(): boolean {
    const { autoStartTimeoutSeconds, autoStartWaitSeconds } = this.settings;
    const waitMs = 1000 * Math.min(autoStartTimeoutSeconds, autoStartWaitSeconds);
    return autoStartsDocker(this.settings) && performance.now() - this.#createdMs < waitMs;
  }

  protected async info({ repair, signal }: CheckOptions): Promise<EngineInfo> {
    while (true) {
      const answer = await this.call(["info", "--format", "{{json .}}"], { signal });
      const said = jsonOf(answer);
      const info = infoSchema.safeParse(said);
      if (info.success) return info.data;
      const detail = excerpt(answer.stderr || String(said.ServerErrors ?? "no answer"), 300);
      if (!repair || !this.#mayBeStarting() || /permission denied/i.test(detail)) {
        throw new CodedError("DOCKER_DAEMON_DOWN", `Docker's engine does not answer: ${detail}`, [
          "Start Docker Desktop, or run `sudo systemctl start docker`, and call again.",
          "If permission is denied, add your user to the docker group.",
          "If the engine has its own socket, set DOCKER_HOST in .env.",
        ]);
      }
      await sleep(1, signal);
      signal?.throwIfAborted();
    }
  }
}
