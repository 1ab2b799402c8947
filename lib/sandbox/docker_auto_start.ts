import { win32 } from "path";
import type { Settings } from "../config/settings.ts";
import { runShort } from "./process.ts";
import type { Programs } from "./programs.ts";

export function dockerStartCommand(os: string, docker: string): string[] {
  if (os === "darwin") return ["open", "-a", "Docker"];
  // Wherever Docker Desktop is installed, the command is its resources\bin\docker.exe.
  if (os === "windows") return [win32.join(docker, "../../../Docker Desktop.exe")];
  return ["systemctl", "--no-ask-password", "start", "docker"];
}

export function autoStartsDocker(settings: Settings): boolean {
  return settings.autoStartDocker && !settings.skipHealthcheck && settings.scheduler === "local";
}

/** Runs outside the narrowed server, which may start no program but the runtime. */
export async function startDockerIfDown(settings: Settings, programs: Programs): Promise<void> {
  if (!autoStartsDocker(settings) || !programs.docker) return;
  const env = settings.childEnv;
  if ((await runShort([programs.docker, "info"], env)).code === 0) return;
  const [program, ...args] = dockerStartCommand(Deno.build.os, programs.docker);
  const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
  try {
    new Deno.Command(program, { args, env, clearEnv: true, detached: true, ...silent })
      .spawn().unref();
  } catch {
    // The health check reports that the engine is down, with the remedy.
  }
}
