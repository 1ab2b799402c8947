import { join } from "path";
import { z } from "zod";
import { readJson, writeJson } from "../../files.ts";
import { withJournalLock } from "../operations/journal.ts";
import { identitySchema } from "../process/identity.ts";
import type { Workspace } from "../workspace.ts";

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
