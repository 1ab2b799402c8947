import { dirname } from "path";
import { inStartOrder } from "../config/load.ts";
import type { Exec, Service } from "../config/schema.ts";
import type { Claim } from "../operations/claim.ts";
import { type Identity, isAlive, stopTree } from "../process/identity.ts";
import { resolveExec } from "../process/launch.ts";
import { startDetached, supervise } from "../process/supervise.ts";
import { digestFiles, digestProgram, sourceFingerprint, versionsOf } from "../source.ts";
import { blocked, digestOf, timestamp } from "../terms.ts";
import { projectDir, type Workspace } from "../workspace.ts";
import { awaitReadiness, isReady, portAnswers } from "./ready.ts";
import { type Instance, logPath, readInstances, recordInstance } from "./status.ts";

async function launchDigest(workspace: Workspace, service: Service): Promise<string> {
  const launch = await resolveExec(workspace, service);
  // A script's data files may be arguments too, and change as it runs: only the first two count.
  const program = await digestProgram({ ...launch, argv: launch.argv.slice(0, 2) });
  const artifacts = await digestFiles(launch.cwd, service.artifacts);
  return digestOf([service, launch.argv, launch.cwd, program, artifacts]);
}

/** Whether the running process is what a start would give now. */
async function isCurrent(
  workspace: Workspace,
  service: Service,
  instance: Instance,
): Promise<boolean> {
  if (instance.launch_sha256 !== await launchDigest(workspace, service)) return false;
  const folder = projectDir(workspace, service.project);
  return !service.prepare || instance.source === await sourceFingerprint(workspace, folder);
}

async function build(workspace: Workspace, name: string, step: Exec, claim: Claim): Promise<void> {
  const launch = await resolveExec(workspace, step, workspace.config.services[name].project);
  const before = await sourceFingerprint(workspace, launch.cwd);
  if (!before) throw blocked(`${name} has a prepare step but no Git project`, "Run `git init`.");
  const path = logPath(workspace, `${name}-prepare`);
  await Deno.mkdir(dirname(path), { recursive: true });
  await Deno.writeTextFile(path, "");
  const { exitCode, stoppedBy } = await supervise(launch, {
    timeoutS: step.timeout,
    signal: workspace.signal,
    onStart: claim.noteChild,
    onOutput: (lines) =>
      Deno.writeTextFileSync(path, workspace.secrets.mask(lines), { append: true }),
  });
  workspace.signal.throwIfAborted();
  if (exitCode !== 0 || stoppedBy) {
    const ending = stoppedBy ?? `exit status ${exitCode}`;
    throw blocked(`the prepare step of ${name} failed (${ending})`, `Read ${path}.`);
  }
  if (before !== await sourceFingerprint(workspace, launch.cwd)) {
    const remedy = "Have Git ignore what the build writes, and do not edit while it runs.";
    throw blocked(`the source of ${name} changed while it was prepared`, remedy);
  }
}

async function start(workspace: Workspace, name: string, claim: Claim): Promise<Identity> {
  const service = workspace.config.services[name];
  const isTaken = service.port !== undefined && await portAnswers("127.0.0.1", service.port);
  if (isTaken || await isReady(workspace, service)) {
    const remedy = 'Stop that process yourself, or set mode = "external" to use it as it is.';
    throw blocked(`a process that is not ours already answers for ${name}`, remedy);
  }
  if (service.prepare) await build(workspace, name, service.prepare, claim);
  const launch = await resolveExec(workspace, service);
  const artifacts = await digestFiles(launch.cwd, service.artifacts);
  const missing = service.artifacts.filter((path) => !artifacts.some((one) => one.path === path));
  if (missing.length > 0) throw blocked(`${name} lacks ${missing.join(", ")}`, "Build it first.");
  const facts = {
    log: logPath(workspace, name),
    versions: await versionsOf(workspace),
    source: await sourceFingerprint(workspace, launch.cwd),
    artifacts,
    launch_sha256: await launchDigest(workspace, service),
  };
  const identity = await startDetached(launch, facts.log);
  if (!identity) throw blocked(`${name} ended at once`, `See \`harness services logs ${name}\`.`);
  await recordInstance(workspace, name, {
    identity,
    started: timestamp(),
    ...facts,
    version_scope: artifacts.length > 0 ? "build_artifact" : "source_or_hot_reload_unpinned",
  });
  return identity;
}

/** A record whose process is gone or another is dropped, and nothing is signalled. */
async function stop(workspace: Workspace, name: string, { identity }: Instance): Promise<void> {
  if (!await stopTree(identity)) {
    throw blocked(`${name} (process ${identity.pid}) did not stop`, "Stop it yourself.");
  }
  await recordInstance(workspace, name, null);
}

async function reuseOrStart(workspace: Workspace, name: string, claim: Claim): Promise<Identity> {
  const instance = (await readInstances(workspace)).get(name);
  if (instance && await isAlive(instance.identity)) {
    const service = workspace.config.services[name];
    if (await isCurrent(workspace, service, instance)) return instance.identity;
    await stop(workspace, name, instance);
  }
  return await start(workspace, name, claim);
}

/** What was started stays running and recorded even if a later service fails. */
export async function servicesUp(
  workspace: Workspace,
  names: string[],
  claim: Claim,
): Promise<void> {
  for (const name of inStartOrder(workspace.config, names)) {
    const service = workspace.config.services[name];
    const isManaged = service.mode === "managed";
    const failure = await awaitReadiness(() => isReady(workspace, service), {
      identity: isManaged ? await reuseOrStart(workspace, name, claim) : undefined,
      timeoutS: isManaged ? service.timeout : 0,
      signal: workspace.signal,
    });
    if (!failure) continue;
    throw isManaged
      ? blocked(`${name} ${failure}`, `See \`harness services logs ${name}\`.`)
      : blocked(`the external service ${name} is not ready`, "Start it yourself.");
  }
  await claim.release("build:");
}

export async function servicesDown(workspace: Workspace, names: string[]): Promise<void> {
  const { config } = workspace;
  const instances = await readInstances(workspace);
  for (const [other, { identity }] of instances) {
    if (names.includes(other) || !config.services[other] || !await isAlive(identity)) continue;
    const needed = inStartOrder(config, [other]).find((name) => names.includes(name));
    if (needed) throw blocked(`${other} is running and needs ${needed}`, `Name ${other} too.`);
  }
  for (const name of inStartOrder(config, names).reverse()) {
    const instance = instances.get(name);
    const isOurs = names.includes(name) && config.services[name].mode === "managed";
    if (instance && isOurs) await stop(workspace, name, instance);
  }
}
