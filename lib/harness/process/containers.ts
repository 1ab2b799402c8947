import { type Finished, runShort } from "../../sandbox/process.ts";
import { sleep } from "../../waiting.ts";
import { firstOnPath, inheritedEnvironment } from "./launch.ts";

const REMOVAL_ATTEMPTS = 50;

export const ENGINES = ["docker", "podman"] as const;
type EngineName = typeof ENGINES[number];

/** Null where the engine's command is not installed. */
export async function askEngine(args: string[], engine?: EngineName): Promise<Finished | null> {
  const program = await firstOnPath(...engine ? [engine] : ENGINES);
  return program ? await runShort([program, ...args], inheritedEnvironment()) : null;
}

export async function engineAnswers(): Promise<boolean> {
  return (await askEngine(["ps", "--quiet"]))?.code === 0;
}

/** Containers are children of their engine, so stopping a process tree does not reach them. */
export async function removeLabelled(
  label: string,
  engine?: EngineName,
): Promise<"gone" | "left" | "no engine"> {
  for (let attempt = 0; attempt < REMOVAL_ATTEMPTS; attempt++) {
    const listed = await askEngine(["ps", "--all", "--quiet", `--filter=label=${label}`], engine);
    if (listed?.code !== 0) return attempt === 0 ? "no engine" : "left";
    if (listed.stdout === "") return "gone";
    const removal = await askEngine(["rm", "--force", ...listed.stdout.split(/\s+/)], engine);
    if (removal?.code !== 0) await sleep(0.1);
  }
  return "left";
}
