import { join } from "path";
import { z } from "zod";
import { readJson, removeTree, writeJson } from "../../files.ts";
import { settlesWithin } from "../../waiting.ts";
import { type Claim, endpointKey, exclusive, urlKey } from "../operations/claim.ts";
import type { Resource } from "../operations/journal.ts";
import {
  containerState,
  localImageId,
  removeContainer,
  startContainer,
} from "../process/containers.ts";
import { identitySchema, isAlive, stopTree } from "../process/identity.ts";
import { awaitReadiness, portAnswers, urlAnswers } from "../services/ready.ts";
import { blocked, digestOf } from "../terms.ts";
import type { Workspace } from "../workspace.ts";
import { browserLogPath, cdpEndpoint, profileDir, startChromium } from "./chromium.ts";

const HANDSHAKE_S = 5;

const ownedSchema = z.union([
  z.object({ container: z.string(), endpoint: z.string(), image_id: z.string() }),
  z.object({ identity: identitySchema }),
]);
type Owned = z.infer<typeof ownedSchema>;

export interface BrowserStatus {
  status: string;
  /** Speaks Playwright's server protocol. */
  endpoint?: string;
  /** Speaks the Chrome DevTools protocol. */
  cdp_endpoint?: string;
  image_id?: string;
}

function recordPath({ stateDir }: Workspace): string {
  return join(stateDir, "browser.json");
}

async function readOwned(workspace: Workspace): Promise<Owned | null> {
  return ownedSchema.safeParse(await readJson(recordPath(workspace))).data ?? null;
}

async function shakesHands(endpoint: string): Promise<boolean> {
  const socket = new WebSocket(endpoint);
  const opened = new Promise<boolean>((resolve) => {
    socket.onopen = () => resolve(true);
    socket.onerror = () => resolve(false);
  });
  const answers = await settlesWithin(opened, HANDSHAKE_S) && await opened;
  socket.close();
  return answers;
}

function browserKey({ root, config: { browser } }: Workspace): string {
  if (browser.endpoint) return urlKey(browser.endpoint);
  return browser.port ? endpointKey("localhost", browser.port) : `browser:${digestOf(root)}`;
}

export async function browserResources(workspace: Workspace, shared: boolean): Promise<Resource[]> {
  const owned = await readOwned(workspace);
  const container = owned && "container" in owned ? [`container:${owned.container}`] : [];
  return [browserKey(workspace), ...container].map((key) => ({ key, shared }));
}

export async function browserStatus(workspace: Workspace): Promise<BrowserStatus> {
  const { endpoint } = workspace.config.browser;
  if (endpoint) return { status: await shakesHands(endpoint) ? "available" : "missing", endpoint };
  const owned = await readOwned(workspace);
  if (!owned) return { status: "stopped" };
  if ("container" in owned) {
    const state = await containerState(workspace, owned.container);
    const isReady = state === "running" && await shakesHands(owned.endpoint);
    const { endpoint, image_id } = owned;
    return { status: isReady ? "ready" : state, endpoint, image_id };
  }
  if (!await isAlive(owned.identity)) return { status: "missing" };
  const cdp = await cdpEndpoint(workspace);
  const isReady = cdp && await urlAnswers(`${cdp}/json/version`, 200);
  return isReady ? { status: "ready", cdp_endpoint: cdp } : { status: "running" };
}

export async function browserDown(workspace: Workspace): Promise<void> {
  const owned = await readOwned(workspace);
  if (owned && "container" in owned) await removeContainer(workspace, owned.container);
  else if (owned && !await stopTree(owned.identity)) {
    throw blocked(`the browser (process ${owned.identity.pid}) did not stop`, "Stop it yourself.");
  }
  await removeTree(recordPath(workspace));
  await removeTree(profileDir(workspace));
}

async function start(workspace: Workspace): Promise<void> {
  const { port, image } = workspace.config.browser;
  if (port && await portAnswers("127.0.0.1", port)) {
    throw blocked(`another program listens on port ${port}`, "Set browser.port to a free one.");
  }
  const imageId = await localImageId(image);
  const owned: Owned = imageId
    ? {
      container: await startContainer(workspace, imageId),
      endpoint: `ws://127.0.0.1:${port}/`,
      image_id: imageId,
    }
    : { identity: await startChromium(workspace) };
  await Deno.mkdir(workspace.stateDir, { recursive: true });
  await writeJson(recordPath(workspace), owned);
}

export async function browserUp(workspace: Workspace, claim: Claim): Promise<BrowserStatus> {
  const { endpoint, timeout } = workspace.config.browser;
  let current = await browserStatus(workspace);
  if (["ready", "available"].includes(current.status)) return current;
  if (endpoint) throw blocked(`no browser answers at ${endpoint}`, "Start it yourself.");
  await claim.add([exclusive(`browser-start:${browserKey(workspace)}`)]);
  await browserDown(workspace);
  await start(workspace);
  const isDecided = async (): Promise<boolean> =>
    (current = await browserStatus(workspace)).status !== "running";
  await awaitReadiness(isDecided, { timeoutS: timeout, signal: workspace.signal });
  await claim.release("browser-start:");
  if (current.status === "ready") return current;
  const remedy = current.image_id
    ? `Read its container's log, and check that the engine can publish ${current.endpoint}.`
    : `Read ${browserLogPath(workspace)}.`;
  throw blocked(`the browser did not become ready (it is ${current.status})`, remedy);
}
