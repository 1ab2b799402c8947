import { z } from "zod";
import type { Invocation } from "./commands.ts";
import { connectForCommand } from "./connect.ts";
import { parseFlags, print, printJson } from "./terminal.ts";

const reportSchema = z.object({
  status: z.string(),
  checks: z.array(z.object({
    name: z.string(),
    status: z.string(),
    message: z.string(),
    remediation: z.string().nullable(),
  })),
});

export async function run({ args, homeDir }: Invocation): Promise<number> {
  const { values } = parseFlags(args, { json: { type: "boolean" } });
  // Looking must not start a download of gigabytes.
  await using server = await connectForCommand(homeDir, { PRESTO_SKIP_HEALTHCHECK: "true" });
  const whole = await server.call("validate_environment", { force_refresh: true });
  const { status, checks } = reportSchema.parse(whole);
  if (values.json) printJson(whole);
  else {
    const isReadyTool = (check: typeof checks[number]): boolean =>
      check.status === "OK" && check.name.startsWith("tool_readiness.");
    print(`Home: ${homeDir}\n`);
    for (const check of checks.filter((check) => !isReadyTool(check))) {
      print(`${check.status.padEnd(5)} ${check.name}: ${check.message}`);
      if (check.remediation) print(`      Fix: ${check.remediation}`);
    }
    print(`\n${checks.filter(isReadyTool).length} PRESTO tools are ready. Overall: ${status}`);
  }
  return status === "ERROR" ? 1 : 0;
}
