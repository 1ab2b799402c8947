import { isAbsolute, join, resolve } from "path";
import { ifFound, isInside } from "../files.ts";
import { sha256OfFile } from "../hashing.ts";
import { runShort } from "../sandbox/process.ts";
import { VERSION } from "../version.ts";
import { firstOnPath, inheritedEnvironment, type Launch } from "./process/launch.ts";
import { digestOf } from "./terms.ts";
import { projectDir, type Workspace } from "./workspace.ts";

export interface FileDigest {
  path: string;
  sha256: string;
}

/** Null without Git, or outside a repository. */
async function git(folder: string, ...args: string[]): Promise<string | null> {
  const program = await firstOnPath("git");
  if (!program) return null;
  const { code, stdout } = await runShort([program, "-C", folder, ...args], inheritedEnvironment());
  return code === 0 ? stdout : null;
}

export async function versionsOf(workspace: Workspace): Promise<Record<string, unknown>> {
  const versions: Record<string, unknown> = {
    harness: { version: VERSION, deno: Deno.version.deno, platform: Deno.build.target },
  };
  for (const name of Object.keys(workspace.config.projects)) {
    const folder = projectDir(workspace, name);
    const changes = await git(folder, "status", "--porcelain");
    const dirty = changes === null ? null : changes !== "";
    versions[name] = { commit: await git(folder, "rev-parse", "HEAD"), dirty };
  }
  return versions;
}

/** Those of the paths that are files. */
export async function digestFiles(folder: string, paths: string[]): Promise<FileDigest[]> {
  const digests = [];
  for (const path of paths) {
    const info = await Deno.stat(resolve(folder, path)).catch(() => null);
    const sha256 = info?.isFile && await ifFound(sha256OfFile(resolve(folder, path)));
    if (sha256) digests.push({ path, sha256 });
  }
  return digests;
}

/** The program, and the scripts that its arguments name. */
export function digestProgram({ argv, cwd }: Launch): Promise<FileDigest[]> {
  return digestFiles(cwd, argv.filter((word, at) => at > 0 || isAbsolute(word)));
}

/** HEAD with every tracked or unignored file but our own; null outside a Git repository. */
export async function sourceFingerprint(
  { stateDir, outputDir }: Workspace,
  folder: string,
): Promise<string | null> {
  const listed = await git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
  if (listed === null) return null;
  const paths = listed.split("\0").filter((path) =>
    ![stateDir, outputDir].some((own) => isInside(own, join(folder, path)))
  );
  const head = await git(folder, "rev-parse", "HEAD");
  return digestOf([head, await digestFiles(folder, paths.sort())]);
}
