import { z } from "zod";
import { toCodedError } from "../../lib/errors.ts";
import { settlesWithin } from "../../lib/waiting.ts";
import { type Call, defineTool, type Tool } from "../define.ts";
import { checkGrants, grantSchema, queryGrants } from "./deno_grants.ts";
import {
  type Check,
  checkDataDir,
  checkRuntime,
  checkSchema,
  checkSettings,
  checkWritable,
  failed,
  PROBE_PENDING,
  warn,
  worst,
} from "./environment_checks.ts";
import {
  allNeeds,
  compatibilitySchema,
  describeCompatibility,
  readinessChecks,
} from "./tool_readiness.ts";

// A probe may stand in a cluster's queue, and clients give up at 60 s.
const PROBE_WAIT_SECONDS = 40;

interface Readiness {
  checks: Check[];
  compatibility: z.infer<typeof compatibilitySchema> | null;
}

function unknownReadiness(why: string, remedy: string): Readiness {
  return { checks: [warn("tool_readiness", `not known: ${why}`, remedy)], compatibility: null };
}

async function probeTools(
  { sandbox, servedTools, settings }: Call,
  forceRefresh: boolean,
): Promise<Readiness> {
  const ready = sandbox.tryOut(allNeeds(servedTools), forceRefresh);
  if (!await settlesWithin(ready, PROBE_WAIT_SECONDS)) {
    return { checks: [PROBE_PENDING], compatibility: null };
  }
  try {
    const compatibility = describeCompatibility(servedTools, settings.image, await ready);
    return { checks: readinessChecks(compatibility), compatibility };
  } catch (error) {
    return { checks: [failed("tool_readiness", toCodedError(error))], compatibility: null };
  }
}

export const validateEnvironment: Tool = defineTool({
  name: "validate_environment",
  description: "Check folders, runtime and image, and which tools the PRESTO at hand can run.",
  profiles: ["core"],
  input: {
    check_image: z.boolean().default(true),
    include_tool_readiness: z.boolean().default(true),
    force_refresh: z.boolean().default(false),
  },
  output: {
    status: checkSchema.shape.status,
    checks: z.array(checkSchema),
    runtime_compatibility: compatibilitySchema.nullable(),
    permissions: z.array(grantSchema),
  },
  restHint: "What is at fault is listed first; `presto-mcp doctor --json` prints all.",
  async handle({ check_image, include_tool_readiness, force_refresh }, call) {
    const { settings, sandbox } = call;
    const runtime = await checkRuntime(sandbox, settings, check_image);
    const readiness = !include_tool_readiness || !check_image
      ? { checks: [], compatibility: null }
      : runtime.isUsable
      ? await probeTools(call, force_refresh)
      : unknownReadiness(
        "PRESTO cannot be started",
        'Mend the runtime or image first. presto_search with engine "builtin" needs neither.',
      );
    const permissions = queryGrants(call);
    const checks = [
      ...checkSettings(settings),
      ...await checkDataDir(settings),
      await checkWritable("runs.writable", settings.runsDir, "PRESTO_RUNS_DIR"),
      await checkWritable("outputs.writable", settings.outputsDir, "PRESTO_OUTPUTS_DIR"),
      checkGrants(permissions, settings.dataDir),
      ...runtime.checks,
      ...readiness.checks,
    ];
    return {
      status: worst(checks),
      checks,
      runtime_compatibility: readiness.compatibility,
      permissions,
    };
  },
});
