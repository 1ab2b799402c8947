import { z } from "zod";
import { CodedError } from "../errors.ts";
import {
  type Abilities,
  ContainerEngine,
  type EngineInfo,
  supplementaryGroups,
} from "./container_engine.ts";
import { excerpt, jsonOf } from "./process.ts";
import type { CheckOptions } from "./runtime.ts";

const infoSchema = z.object({
  version: z.object({ Version: z.string() }),
  host: z.object({
    cpus: z.number(),
    memTotal: z.number(),
    cgroupControllers: z.array(z.string()).nullish(),
    serviceIsRemote: z.boolean().default(false),
    security: z.object({ rootless: z.boolean() }),
  }),
});

/** Podman has no default registry; a name without one means what it means to Docker. */
export function withRegistry(image: string): string {
  return /^(localhost|[^/]*[.:][^/]*)\//.test(image) ? image : `docker.io/${image}`;
}

export class PodmanRuntime extends ContainerEngine {
  protected readonly name = "podman";
  protected abilities: Abilities = this.#abilities(Deno.uid() !== 0, ["memory", "cpu", "pids"]);
  #isRemote = false;

  #abilities(isRootless: boolean, controllers: string[]): Abilities {
    // A Slurm job has no login session, through which a user would be given cgroups.
    const had = isRootless && this.settings.scheduler === "slurm" ? [] : controllers;
    const [memory, cpu, processes] = ["memory", "cpu", "pids"].map((name) => had.includes(name));
    return { isRootless, enforces: { memory, cpu, processes } };
  }

  protected async info({ signal }: CheckOptions): Promise<EngineInfo> {
    const answer = await this.call(["info", "--format", "json"], { signal });
    const info = infoSchema.safeParse(jsonOf(answer));
    if (!info.success) {
      throw new CodedError("PODMAN_DOWN", `Podman does not work: ${excerpt(answer.stderr, 300)}`, [
        "On macOS and Windows, run `podman machine start`, and call again.",
        "Elsewhere, mend what `podman info` names.",
      ]);
    }
    const { host, version } = info.data;
    this.#isRemote = host.serviceIsRemote;
    return {
      version: version.Version,
      cpus: host.cpus,
      memoryMb: Math.floor(host.memTotal / 2 ** 20),
      ...this.#abilities(host.security.rootless, host.cgroupControllers ?? []),
    };
  }

  protected override ownFlags(): string[] {
    const keepsGroups = this.abilities.isRootless && !this.#isRemote &&
      supplementaryGroups().length > 0;
    return [
      // SELinux would deny every mount, unless we relabelled the user's data.
      "--security-opt=label=disable",
      ...keepsGroups ? ["--group-add=keep-groups"] : [],
    ];
  }

  protected override pullName(): string {
    return withRegistry(this.settings.image);
  }
}
