import { dirname } from "path";
import { z } from "zod";
import type { Services } from "../../lib/runs/services.ts";
import { type Check, ok, warn } from "./environment_checks.ts";

export const grantSchema = z.object({
  permission: z.string(),
  target: z.string(),
  granted: z.boolean(),
});
type Grant = z.infer<typeof grantSchema>;

const CHECK = "server.permissions";
const ANYTHING = "anything";
const PERMISSIONS = ["read", "write", "run", "net", "env", "ffi"] as const;

/** Asks Deno itself, so the answer is what holds and not what was meant. */
export function queryGrants({ settings, sandbox }: Services): Grant[] {
  const { dataDir, runsDir, outputsDir, logsDir, linkedDataDirs } = settings;
  const folders = [dataDir, ...linkedDataDirs, runsDir, outputsDir, logsDir, dirname(runsDir)];
  const ask = (descriptor: Deno.PermissionDescriptor, target: string): Grant => {
    const granted = Deno.permissions.querySync(descriptor).state === "granted";
    return { permission: descriptor.name, target, granted };
  };
  return [
    ...PERMISSIONS.map((name) => ask({ name }, ANYTHING)),
    ...folders.map((path) => ask({ name: "read", path }, path)),
    ...folders.map((path) => ask({ name: "write", path }, path)),
    ...Object.values(sandbox.programs).map((command) => ask({ name: "run", command }, command)),
  ];
}

export function checkGrants(grants: Grant[], dataDir: string): Check {
  const held = grants.filter((grant) => grant.granted);
  const tooWide = held.filter(({ permission, target }) =>
    target === ANYTHING || (permission === "write" && target === dataDir)
  );
  const list = (some: Grant[]): string =>
    some.map(({ permission, target }) => `${permission} ${target}`).join(", ");
  const remedy = "Keep the data folder outside the runs, outputs and logs folders.";
  if (tooWide.length > 0) return warn(CHECK, `the server may ${list(tooWide)}`, remedy);
  const beyondReading = list(held.filter((grant) => grant.permission !== "read"));
  return ok(CHECK, `besides reading its folders, the server may only ${beyondReading}`);
}
