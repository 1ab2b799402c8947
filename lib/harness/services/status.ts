import { ifFound, readAt, readJson, writeJson } from "../../files.ts";
import { inStartOrder, lookUp } from "../config/load.ts";
import type { Service } from "../config/schema.ts";
import { endpointKey, exclusive, occupantsOf, urlKey } from "../operations/claim.ts";
import { type OperationView, type Resource, withJournalLock } from "../operations/journal.ts";
import { identitySchema, isAlive } from "../process/identity.ts";
import { sourceFingerprint } from "../source.ts";
import { projectDir, type Workspace } from "../workspace.ts";
import { isReady } from "./ready.ts";
import { join } from "path";
import { z } from "zod";

const instanceSchema = z.object({
  identity: identitySchema,
  log: z.string(),
  started: z.coerce.string(),
  versions: z.unknown(),
  source: z.string().nullable().catch(null),
  artifacts: z.array(z.object({ path: z.string(), sha256: z.string() })),
  version_scope: z.enum(["build_artifact", "source_or_hot_reload_unpinned"]),
  /** Of the configuration, program and artifacts with which it was started. */
  launch_sha256: z.string().default(""),
});
export type Instance = z.infer<typeof instanceSchema>;

function pathOf({ stateDir, environment }: Workspace): string {
  return join(stateDir, `services-${environment}.json`);
}

export async function readInstances(workspace: Workspace): Promise<Map<string, Instance>> {
  const stored = z.record(z.string(), instanceSchema).safeParse(await readJson(pathOf(workspace)));
  return new Map(Object.entries(stored.data ?? {}));
}

/** Under the lock, since another invocation may be recording another service in the same file. */
export function recordInstance(
  workspace: Workspace,
  name: string,
  instance: Instance | null,
): Promise<void> {
  return withJournalLock(async () => {
    const instances = await readInstances(workspace);
    if (instance) instances.set(name, instance);
    else instances.delete(name);
    await Deno.mkdir(workspace.stateDir, { recursive: true });
    await writeJson(pathOf(workspace), Object.fromEntries(instances));
  });
}

export function logPath({ stateDir }: Workspace, name: string): string {
  return join(stateDir, "logs", `${name}.log`);
}

const LOG_CHARACTERS = 16_000;

export interface ServiceStatus {
  mode: string;
  owned: boolean;
  ready: boolean;
  instance: Instance | null;
  source_changed_since_start: boolean | null;
  occupants: OperationView[];
}

function ownKeys({ port, ready, resource_id }: Service): Resource[] {
  return [
    port && endpointKey("localhost", port),
    ready.url ? urlKey(ready.url) : ready.port && endpointKey(ready.host, ready.port),
    resource_id && `service:${resource_id}`,
  ].flatMap((key) => key ? [exclusive(key)] : []);
}

/** The keys of the services and their dependencies; `building` adds those of their build steps. */
export function serviceResources(
  workspace: Workspace,
  names: string[],
  building: boolean,
): Resource[] {
  return inStartOrder(workspace.config, names).flatMap((name) => {
    const service = workspace.config.services[name];
    const build = exclusive(`build:${projectDir(workspace, service.project)}`);
    return [...ownKeys(service), ...building && service.prepare ? [build] : []];
  });
}

export async function servicesStatus(
  workspace: Workspace,
  names: string[],
): Promise<Record<string, ServiceStatus>> {
  const instances = await readInstances(workspace);
  const statuses: Record<string, ServiceStatus> = {};
  for (const name of names) {
    const service = lookUp("service", workspace.config.services, name);
    const instance = instances.get(name) ?? null;
    const folder = projectDir(workspace, service.project);
    statuses[name] = {
      mode: service.mode,
      owned: instance !== null && await isAlive(instance.identity),
      ready: await isReady(workspace, service).catch(() => false),
      instance,
      source_changed_since_start: instance?.source
        ? instance.source !== await sourceFingerprint(workspace, folder)
        : null,
      occupants: await occupantsOf(ownKeys(service)),
    };
  }
  return statuses;
}

export async function serviceLog(workspace: Workspace, name: string): Promise<string> {
  lookUp("service", workspace.config.services, name);
  using file = await ifFound(Deno.open(logPath(workspace, name)));
  if (!file) return "";
  // More is read than shown, so that a secret at the cut is masked whole.
  const length = 8 * LOG_CHARACTERS;
  const tail = await readAt(file, Math.max(0, (await file.stat()).size - length), length);
  return workspace.secrets.mask(new TextDecoder().decode(tail)).slice(-LOG_CHARACTERS);
}
