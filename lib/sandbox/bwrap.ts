import { basename, delimiter, dirname, isAbsolute } from "path";
import { LOCAL_PRESTO_VARIABLES } from "../config/child_environment.ts";
import type { Settings } from "../config/settings.ts";
import { CodedError } from "../errors.ts";
import { isInside } from "../files.ts";
import { excerpt, runShort } from "./process.ts";
import { type Programs, searchPath } from "./programs.ts";
import { type Findings, type Launch, type Runtime, UNENFORCED } from "./runtime.ts";

const SYSTEM_PATHS = [
  "/usr",
  "/bin",
  "/lib",
  "/lib64",
  "/etc/alternatives",
  "/etc/ld.so.cache",
  "/etc/fonts",
  "/var/lib/ghostscript",
];
const ISOLATION = ["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];

/** The trees that a PRESTO on PATH reads. None may expose the user's home or our own folders. */
function localPrestoTrees(settings: Settings): string[] {
  const { childEnv, loaderEnv, homeDir, runsDir } = settings;
  const isTooWide = (tree: string): boolean =>
    [childEnv.HOME ?? "/", homeDir, runsDir].some((folder) => isInside(tree, folder));
  const prefixes = searchPath(childEnv).map((folder) =>
    basename(folder) === "bin" && !isTooWide(dirname(folder)) ? dirname(folder) : folder
  );
  const named = [
    ...LOCAL_PRESTO_VARIABLES.map((name) => childEnv[name]),
    ...Object.values(loaderEnv),
  ]
    .flatMap((value) => value?.split(delimiter) ?? []);
  const trees = [...prefixes, ...named].filter((tree) => isAbsolute(tree) && !isTooWide(tree));
  const all = [...new Set([...SYSTEM_PATHS, ...trees])];
  return all.filter((tree) => !all.some((other) => other !== tree && isInside(other, tree)));
}

export class BwrapRuntime implements Runtime {
  readonly hasMounts = true;
  readonly unenforced: string[] = Object.values(UNENFORCED);

  constructor(private readonly settings: Settings, private readonly programs: Programs) {}

  #prefix(): string[] {
    return [
      this.programs.bwrap ?? "bwrap",
      ...ISOLATION,
      ...["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"],
      ...localPrestoTrees(this.settings).flatMap((tree) => ["--ro-bind-try", tree, tree]),
    ];
  }

  async check(): Promise<Findings> {
    if (!this.programs.bwrap) {
      const remedy = "Install bubblewrap and restart the server, or change PRESTO_RUNTIME.";
      throw new CodedError("BWRAP_MISSING", "the bwrap command was not found", remedy);
    }
    const env = this.settings.childEnv;
    const trial = await runShort([...this.#prefix(), "/bin/sh", "-c", ":"], env);
    if (trial.code !== 0) {
      throw new CodedError(
        "BWRAP_FAILED",
        `bubblewrap cannot make a sandbox: ${excerpt(trial.stderr, 300)}`,
        "Ask for unprivileged user namespaces to be allowed, or change PRESTO_RUNTIME.",
      );
    }
    return { version: (await runShort([this.programs.bwrap, "--version"], env)).stdout };
  }

  commandLine({ mounts, passwdFile, argv }: Launch): string[] {
    return [
      ...this.#prefix(),
      ...["--ro-bind", passwdFile, "/etc/passwd"],
      ...mounts.flatMap((m) => [m.writable ? "--bind" : "--ro-bind", m.hostPath, m.path]),
      ...Object.entries(this.settings.loaderEnv).flatMap((variable) => ["--setenv", ...variable]),
      ...["--remount-ro", "/", "--"],
      ...argv,
    ];
  }
}
