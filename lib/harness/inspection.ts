import { messageOf } from "../errors.ts";
import { isFolder } from "../files.ts";
import { browserStatus } from "./browser/browser.ts";
import { findChromium } from "./browser/chromium.ts";
import { engineAnswers, localImageId } from "./process/containers.ts";
import { readReferences, resolveExec } from "./process/launch.ts";
import { isUnsettled, listRecords } from "./runs/record.ts";
import { isReady } from "./services/ready.ts";
import type { Check } from "./terms.ts";
import { projectDir, type Workspace } from "./workspace.ts";

type Probe = [name: string, test: () => Promise<unknown>, ifFalse?: string];

async function hasBrowser(workspace: Workspace, isLive: boolean): Promise<unknown> {
  const { endpoint, image } = workspace.config.browser;
  if (endpoint) return !isLive || (await browserStatus(workspace)).status === "available";
  return await localImageId(image) ?? await findChromium(workspace);
}

function probesOf(workspace: Workspace, isLive: boolean): Probe[] {
  const { projects, services, cases, auth, browser } = workspace.config;
  const probes: Probe[] = Object.keys(projects).map((name) => {
    const folder = projectDir(workspace, name);
    return [`project:${name}`, () => isFolder(folder), `${folder} is not a folder`];
  });
  for (const [name, service] of Object.entries(services)) {
    // A program that the build step makes need not be there yet.
    const first = service.prepare ?? service;
    if (service.mode === "managed") {
      probes.push([`runtime:${name}`, () => resolveExec(workspace, first, service.project)]);
    }
    if (isLive) probes.push([`ready:${name}`, () => isReady(workspace, service), "no answer"]);
  }
  for (const [name, { cleanup, ...exec }] of Object.entries(cases)) {
    probes.push([`case:${name}`, () => resolveExec(workspace, exec)]);
    if (cleanup) probes.push([`cleanup:${name}`, () => resolveExec(workspace, cleanup)]);
  }
  for (const [name, exec] of Object.entries(auth)) {
    probes.push([
      `auth:${name}`,
      () => resolveExec(workspace, exec).then(() => readReferences(exec.credentials)),
    ]);
  }
  if (browser.image && !browser.endpoint) {
    probes.push(["docker", engineAnswers, "no container engine answers"]);
  }
  if (Object.values(cases).some((testCase) => testCase.browser)) {
    probes.push(["browser", () => hasBrowser(workspace, isLive), "no browser is to be had"]);
  }
  return probes;
}

async function attempt([name, test, ifFalse]: Probe): Promise<Check> {
  try {
    return await test() ? { name, status: "passed" } : { name, status: "blocked", detail: ifFalse };
  } catch (error) {
    return { name, status: "blocked", detail: messageOf(error) };
  }
}

/** Starts and changes nothing. `isLive` also asks the services whether they answer. */
export async function inspectWorkspace(
  workspace: Workspace,
  isLive: boolean,
): Promise<{ status: "passed" | "unverified"; checks: Check[]; unfinished_runs: string[] }> {
  const checks = await Promise.all(probesOf(workspace, isLive).map(attempt));
  const unfinished = [];
  for (const record of await listRecords(workspace)) {
    if (await isUnsettled(workspace, record)) unfinished.push(record.id);
  }
  const status = checks.every((check) => check.status === "passed") ? "passed" : "unverified";
  return { status, checks, unfinished_runs: unfinished };
}
