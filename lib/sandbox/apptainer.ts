import { dirname, isAbsolute, join } from "path";
import type { Settings } from "../config/settings.ts";
import { CodedError, quote } from "../errors.ts";
import { removeTree, statPlainFile } from "../files.ts";
import { sha256 } from "../hashing.ts";
import { cacheDir } from "./probe.ts";
import { excerpt, type Finished, runShort } from "./process.ts";
import type { Programs } from "./programs.ts";
import {
  type CheckOptions,
  type Findings,
  type Launch,
  mountOption,
  type Runtime,
  UNENFORCED,
} from "./runtime.ts";

const ISOLATION = [
  "--containall",
  "--no-eval",
  "--no-home",
  "--no-privs",
  // A site's configuration may otherwise mount whole file systems, writable.
  "--no-mount=hostfs,bind-paths,cwd",
  "--net",
  "--network=none",
  "--pwd=/",
];

function sourceOf({ image }: Settings): string {
  return isAbsolute(image) || image.includes("://") ? image : `docker://${image}`;
}

/** Where an image that is named in a registry lies once it has been pulled. */
export function pulledImageFile(settings: Settings): string {
  const key = sha256(sourceOf(settings)).slice(0, 24);
  return join(cacheDir(settings), `image-${key}.sif`);
}

/** A .sif file, a folder, or a name in a registry, which is pulled once into the runs folder. */
export class ApptainerRuntime implements Runtime {
  readonly hasMounts = true;
  // Its own limits need cgroups that are delegated to the user, which clusters seldom give.
  readonly unenforced: string[] = [UNENFORCED.memory, UNENFORCED.cpu, UNENFORCED.processes];
  readonly #source: string;
  #image: string;

  constructor(private readonly settings: Settings, private readonly programs: Programs) {
    this.#source = this.#image = sourceOf(settings);
  }

  #call(args: string[], options?: Parameters<typeof runShort>[2]): Promise<Finished> {
    if (!this.programs.apptainer) {
      throw new CodedError("APPTAINER_CLI_MISSING", "the apptainer command was not found", [
        "Put it on the PATH, for example with `module load apptainer`, and restart the server.",
        "Or set PRESTO_RUNTIME to another of docker, podman and bwrap.",
      ]);
    }
    return runShort([this.programs.apptainer, ...args], this.settings.childEnv, options);
  }

  async check(options: CheckOptions): Promise<Findings> {
    const version = (await this.#call(["--version"])).stdout;
    if (!isAbsolute(this.#source)) this.#image = await this.#pulled(options);
    return { version, imageId: await this.#imageId() };
  }

  /** Null for a folder, whose content can change unseen. */
  async #imageId(): Promise<string | null> {
    const header = await this.#call(["sif", "header", this.#image]);
    const id = /^ID:\s*(\S+)/m.exec(header.stdout)?.[1];
    if (id) return id;
    const inspected = await this.#call(["inspect", this.#image]);
    if (inspected.code === 0) return null;
    throw this.#missing(excerpt(inspected.stderr, 300));
  }

  #missing(cause: string): CodedError {
    const problem = `Apptainer cannot open the image ${quote(this.#source)}: ${cause}`;
    return new CodedError("APPTAINER_IMAGE_MISSING", problem, [
      "Make a .sif file with `apptainer pull presto.sif docker://NAME`.",
      "Set PRESTO_IMAGE to its path, or to that of an image folder.",
    ]);
  }

  async #pulled({ repair, signal }: CheckOptions): Promise<string> {
    const { pullImageOnStart, pullTimeoutSeconds: timeoutSeconds } = this.settings;
    const file = pulledImageFile(this.settings);
    if (await statPlainFile(file)) return file;
    if (!repair || !pullImageOnStart) throw this.#missing("it has not been pulled");
    await Deno.mkdir(dirname(file), { recursive: true });
    const draft = `${file}.${crypto.randomUUID().slice(0, 8)}.tmp`;
    const options = { timeoutSeconds, signal };
    const pull = await this.#call(["--quiet", "pull", draft, this.#source], options);
    if (pull.code === 0) return await Deno.rename(draft, file).then(() => file);
    await removeTree(draft);
    const cause = pull.timedOut ? `not done in ${timeoutSeconds} s` : excerpt(pull.stderr, 300);
    throw new CodedError(
      "APPTAINER_IMAGE_PULL_FAILED",
      `the image ${quote(this.#source)} could not be pulled: ${cause}`,
      "Run `apptainer pull` where there is a network, and set PRESTO_IMAGE to the .sif file.",
    );
  }

  // Apptainer writes the caller's passwd line itself.
  commandLine({ mounts, argv }: Launch): string[] {
    return [
      this.programs.apptainer ?? "apptainer",
      "--silent",
      "exec",
      ...ISOLATION,
      ...mounts.map((mount) => `--mount=${mountOption(mount)}`),
      this.#image,
      ...argv,
    ];
  }
}
