import { excerpt, type Finished, runShort } from "../../sandbox/process.ts";
import { sleep } from "../../waiting.ts";
import { firstOnPath, inheritedEnvironment } from "./launch.ts";
import { blocked, digestOf } from "../terms.ts";
import type { Workspace } from "../workspace.ts";

const REMOVAL_ATTEMPTS = 50;

export const ENGINES = ["docker", "podman"] as const;
type EngineName = typeof ENGINES[number];

/** Null where the engine's command is not installed. */
async function askEngine(args: string[], engine?: EngineName): Promise<Finished | null> {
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

const LABEL = "echo-kit.workspace";

/** Null unless the image is present here: it is never pulled. */
export async function localImageId(image: string | undefined): Promise<string | null> {
  const found = image ? await askEngine(["image", "inspect", "--format={{.Id}}", image]) : null;
  return found?.code === 0 ? found.stdout : null;
}

/** Gives the container's id. The image must hold the playwright package. */
export async function startContainer(workspace: Workspace, imageId: string): Promise<string> {
  const { port } = workspace.config.browser;
  if (port === 0) throw blocked("browser.image needs a fixed port", "Set browser.port.");
  const started = await askEngine([
    "run",
    "--detach",
    "--init",
    "--pull=never",
    "--shm-size=1g",
    `--label=${LABEL}=${digestOf(workspace.root)}`,
    `--publish=127.0.0.1:${port}:${port}`,
    imageId,
    ...["npx", "--offline", "playwright", "run-server", `--port=${port}`, "--host=0.0.0.0"],
  ]);
  if (started?.code === 0) return started.stdout;
  // A container that was made but could not start has printed its id.
  if (started?.stdout) await askEngine(["rm", "--force", started.stdout]);
  const problem = `the browser's container did not start: ${excerpt(started?.stderr ?? "", 300)}`;
  throw blocked(problem, "Use an image that holds npx and the playwright package.");
}

/** The engine's word for its state, or "missing". One of another workspace is refused. */
export async function containerState(workspace: Workspace, id: string): Promise<string> {
  const format = `--format={{.State.Status}} {{index .Config.Labels "${LABEL}"}}`;
  const found = await askEngine(["container", "inspect", format, id]);
  if (found?.code !== 0) {
    if (await engineAnswers()) return "missing";
    const remedy = "Start the engine, or delete .echo-kit/browser.json if the container is gone.";
    throw blocked(`no container engine answers, so the state of ${id} is unknown`, remedy);
  }
  const [state, owner] = found.stdout.split(" ");
  if (owner === digestOf(workspace.root)) return state;
  const remedy = "Delete .echo-kit/browser.json, which was copied from there.";
  throw blocked(`the container ${id} belongs to another workspace`, remedy);
}

export async function removeContainer(workspace: Workspace, id: string): Promise<void> {
  if (await containerState(workspace, id) === "missing") return;
  if ((await askEngine(["rm", "--force", id]))?.code === 0) return;
  throw blocked(`the container ${id} could not be removed`, "Remove it yourself.");
}
