import { join } from "path";
import { z } from "zod";
import { type Check, checkSchema, PROBE_PENDING } from "../../tools/core/environment_checks.ts";
import { loadSettings, prepareFolders } from "../config/settings.ts";
import { ifFound } from "../files.ts";
import { writeStderr } from "../log/stderr.ts";
import type { Connection } from "../mcp/client.ts";
import { VERSION } from "../version.ts";
import { withServer } from "./connect.ts";
import { type Invocation, parseFlags, print, printJson } from "./terminal.ts";

const reportSchema = z.object({ status: z.string(), checks: z.array(checkSchema) });

const isOfTool = ({ name }: Check): boolean => name.startsWith("tool_readiness.");
const isReadyTool = (check: Check): boolean => isOfTool(check) && check.status === "OK";

function formatCheck({ status, name, message, remediation }: Check): string {
  const finding = `${status.padEnd(5)} ${name}: ${message}`;
  if (!remediation) return finding;
  const steps = remediation.startsWith("1. ")
    ? remediation.split(/ (?=\d\. [A-Z])/)
    : [remediation];
  return `${finding}\n      Fix: ${steps.join("\n           ")}`;
}

function conclude(checks: Check[]): string {
  const readyCount = checks.filter(isReadyTool).length;
  if (readyCount === 0) {
    return "PRESTO cannot run yet: apply the fixes above. `presto-mcp demo` works without it.";
  }
  const next = checks.some(({ status }) => status === "ERROR")
    ? "Mend each ERROR, then run doctor again."
    : "Next: `presto-mcp client-config CLIENT`.";
  const toolCount = checks.filter(isOfTool).length;
  return `${readyCount} of the ${toolCount} tools that need PRESTO are ready. ${next}`;
}

async function describeHome(homeDir: string): Promise<string> {
  const envFile = join(homeDir, ".env");
  const settings = await ifFound(Deno.stat(envFile))
    ? envFile
    : "no .env here; `presto-mcp init` writes one";
  return `presto-mcp ${VERSION}\nHome:     ${homeDir}\nSettings: ${settings}`;
}

/** Starting every program can outlast one call: on a network disk, or in a cluster's queue. */
export async function validateEnvironment(server: Connection): Promise<Record<string, unknown>> {
  for (let force_refresh = true;; force_refresh = false) {
    const whole = await server.call("validate_environment", { force_refresh });
    const { checks } = reportSchema.parse(whole);
    if (!checks.some(({ message }) => message === PROBE_PENDING.message)) return whole;
    writeStderr("Still waiting for PRESTO's programs to start. Ctrl-C stops.\n");
  }
}

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const { values } = parseFlags(args, { json: { type: "boolean" } }, 0);
  const settings = await prepareFolders(await loadSettings(homeDir));
  // Looking must not start a download of gigabytes.
  const env = { PRESTO_SKIP_HEALTHCHECK: "true" };
  const whole = await withServer(settings, { env }, validateEnvironment);
  const { status, checks } = reportSchema.parse(whole);
  if (values.json) printJson(whole);
  else {
    const findings = checks.filter((check) => !isReadyTool(check)).map(formatCheck).join("\n");
    print([await describeHome(homeDir), findings, conclude(checks)].join("\n\n"));
  }
  return status !== "ERROR" && checks.some(isReadyTool) ? 0 : 1;
}
