import { join } from "path";
import { ifFound, removeTree } from "../../files.ts";
import type { Identity } from "../process/identity.ts";
import { firstOnPath, inheritedEnvironment } from "../process/launch.ts";
import { startDetached } from "../process/supervise.ts";
import { logPath } from "../services/status.ts";
import { blocked } from "../terms.ts";
import type { Workspace } from "../workspace.ts";

const USUAL_NAMES = [
  "chromium",
  "chromium-browser",
  "google-chrome",
  "google-chrome-stable",
  "microsoft-edge",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "C:\\Program Files\\Google\\Chrome\\Application\\chrome.exe",
  "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
];

const QUIET_FLAGS = [
  "--headless",
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--disable-dev-shm-usage",
  "--password-store=basic",
];

export function findChromium({ config }: Workspace): Promise<string | null> {
  return firstOnPath(...config.browser.executable ? [config.browser.executable] : USUAL_NAMES);
}

export function profileDir({ stateDir }: Workspace): string {
  return join(stateDir, "browser-profile");
}

export function browserLogPath(workspace: Workspace): string {
  return logPath(workspace, "_browser");
}

export async function startChromium(workspace: Workspace): Promise<Identity> {
  const program = await findChromium(workspace);
  if (!program) {
    const remedy = "Install Chromium, or set browser.executable, browser.endpoint or " +
      "browser.image (an image already present). Nothing is downloaded.";
    throw blocked("there is no browser", remedy);
  }
  await removeTree(profileDir(workspace));
  const argv = [
    program,
    ...QUIET_FLAGS,
    // Chromium refuses to start as root with its sandbox on.
    ...Deno.uid() === 0 ? ["--no-sandbox"] : [],
    ...workspace.config.browser.args,
    `--user-data-dir=${profileDir(workspace)}`,
    `--remote-debugging-port=${workspace.config.browser.port}`,
    "about:blank",
  ];
  const log = browserLogPath(workspace);
  const launch = { argv, cwd: workspace.root, env: inheritedEnvironment() };
  const identity = await startDetached(launch, log);
  if (identity) return identity;
  throw blocked(`${program} ended at once`, `Read ${log}.`);
}

/** Null until Chromium listens. It names its port in the profile only when it chose it. */
export async function cdpEndpoint(workspace: Workspace): Promise<string | null> {
  const announcement = join(profileDir(workspace), "DevToolsActivePort");
  const port = workspace.config.browser.port ||
    parseInt(await ifFound(Deno.readTextFile(announcement)) ?? "");
  return port ? `http://127.0.0.1:${port}` : null;
}
