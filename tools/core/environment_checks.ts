import { join } from "path";
import { z } from "zod";
import type { Settings } from "../../lib/config/settings.ts";
import { type CodedError, messageOf, toCodedError } from "../../lib/errors.ts";
import { listDataFiles } from "../../lib/runs/data_files.ts";
import type { Sandbox } from "../../lib/sandbox/sandbox.ts";

export const checkSchema = z.object({
  name: z.string(),
  status: z.enum(["OK", "WARN", "ERROR"]),
  message: z.string(),
  remediation: z.string().nullable(),
});
export type Check = z.infer<typeof checkSchema>;

export function worst(checks: Pick<Check, "status">[]): Check["status"] {
  return (["ERROR", "WARN"] as const).find((status) =>
    checks.some((check) => check.status === status)
  ) ?? "OK";
}

const withStatus =
  (status: Check["status"]) =>
  (name: string, message: string, remediation: string | null = null): Check => (
    { name, status, message, remediation }
  );
export const ok = withStatus("OK");
export const warn = withStatus("WARN");

export const PROBE_PENDING = warn(
  "tool_readiness",
  "not known: the probe has not ended",
  "Call again.",
);

export function failed(name: string, error: CodedError, status: Check["status"] = "ERROR"): Check {
  return { name, status, message: `${error.code}: ${error.problem}`, remediation: error.hint };
}

export function checkSettings(
  { warnings, cpus, memoryMb, timeoutSeconds, toolProfile }: Settings,
): Check[] {
  const limits = `${cpus || "all"} CPUs, ${memoryMb || "all"} MB and ${timeoutSeconds} s per run`;
  const isTight = (memoryMb > 0 && memoryMb < 512) || timeoutSeconds < 30;
  return [
    warnings.length > 0
      ? warn("settings.load", warnings.join(" "), "Correct it in .env.")
      : ok("settings.load", `profile ${toolProfile}`),
    isTight
      ? warn("policy.defaults", limits, "Allow at least 512 MB and 30 s.")
      : ok("policy.defaults", limits),
  ];
}

/** A file that a sync client keeps in the cloud has a size and no blocks. */
async function isCloudOnly(path: string): Promise<boolean> {
  const info = await Deno.stat(path).catch(() => null);
  return info !== null && info.size > 2 ** 16 && info.blocks === 0;
}

export async function checkDataDir(settings: Settings): Promise<Check[]> {
  const notes: string[] = [];
  let files;
  try {
    ({ files } = await listDataFiles(settings, { limit: 2000 }, notes));
  } catch (error) {
    return [failed("data_dir.exists", toCodedError(error))];
  }
  const cloudOnly = [];
  for (const file of files) {
    if (await isCloudOnly(join(settings.dataDir, file.relative_path))) cloudOnly.push(file);
  }
  const empty = files.filter((file) => file.size_bytes === 0);
  const problems = notes.filter((note) => !note.includes("raise limit"));
  const checks = [ok("data_dir.exists", settings.dataDir)];
  if (problems.length > 0) {
    const remedy =
      "Add the folders that links point into to PRESTO_LINKED_DATA_DIRS, or mend what is named.";
    checks.push(warn("data_dir.scan", problems.join(" "), remedy));
  }
  const count = `${files.length}${notes.length > problems.length ? " or more" : ""} file(s)`;
  const filling =
    "Copy observations into it, or set PRESTO_DATA_DIR. Links need PRESTO_LINKED_DATA_DIRS.";
  const name = "data_dir.has_files";
  checks.push(files.length > 0 ? ok(name, count) : warn(name, "the data folder is empty", filling));
  const placeholders = [
    ["data_dir.zero_byte_files", "DATA_ONEDRIVE_PLACEHOLDER", empty, "are empty"],
    ["data_dir.cloud_placeholders", "DATA_ONEDRIVE_CLOUD_ONLY", cloudOnly, "are not on this disk"],
  ] as const;
  for (const [name, code, found, what] of placeholders.filter(([, , found]) => found.length > 0)) {
    const message = `${code}: ${found.length} file(s) ${what}, such as "${found[0].relative_path}"`;
    const remedy = "If a cloud client syncs this folder, have it keep the files on this device.";
    checks.push(warn(name, message, remedy));
  }
  return checks;
}

export async function checkWritable(
  name: string,
  folder: string,
  variable: string,
): Promise<Check> {
  const trial = join(folder, `.trial-${crypto.randomUUID()}`);
  try {
    await Deno.writeTextFile(trial, "trial").finally(() => Deno.remove(trial));
    return ok(name, folder);
  } catch (error) {
    const remediation = `Free space or mend its permissions, or set ${variable} to another folder.`;
    const message = `${folder} cannot be written: ${messageOf(error)}`;
    return { name, status: "ERROR", message, remediation };
  }
}

/** The names say docker whatever the runtime, as programs written for the Python server expect. */
export async function checkRuntime(
  sandbox: Sandbox,
  settings: Settings,
  checksImage: boolean,
): Promise<{ checks: Check[]; isUsable: boolean }> {
  const { runtime, image, scheduler } = settings;
  const [cli, daemon] = [
    ok("docker.cli", sandbox.programs[runtime] ?? runtime),
    ok("docker.daemon", `${runtime} answers`),
  ];
  try {
    const { version, unenforced, imageId } = await sandbox.checkEngine({ repair: false });
    const usesImage = checksImage && runtime !== "bwrap" && runtime !== "host";
    const checks = [
      cli,
      ok("docker.version", `${runtime} ${version}, scheduler ${scheduler}`),
      daemon,
      ...usesImage ? [ok("docker.image", [image, imageId].filter(Boolean).join(" "))] : [],
      unenforced.length === 0
        ? ok(
          "sandbox.limits",
          "no network, read-only inputs, and CPU, memory, process and time limits",
        )
        : warn(
          "sandbox.limits",
          `${runtime} does not enforce here: ${unenforced.join("; ")}`,
          "Docker or Podman with cgroups enforces them all.",
        ),
    ];
    return { checks, isUsable: true };
  } catch (thrown) {
    const error = toCodedError(thrown);
    const unusable = (...checks: Check[]) => ({ checks, isUsable: false });
    if (error.code.includes("IMAGE")) {
      return unusable(cli, daemon, ...checksImage ? [failed("docker.image", error, "WARN")] : []);
    }
    if (error.code.startsWith("SLURM")) return unusable(failed("scheduler", error));
    if (error.code.endsWith("MISSING")) return unusable(failed("docker.cli", error));
    return unusable(cli, failed("docker.daemon", error));
  }
}
