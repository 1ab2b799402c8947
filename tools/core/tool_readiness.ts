import { z } from "zod";
import { checkNeeds, type NeedCheck, type Needs } from "../../lib/sandbox/capabilities.ts";
import type { Presto } from "../../lib/sandbox/sandbox.ts";
import type { Tool } from "../define.ts";
import { type Check, checkSchema, ok, worst } from "./environment_checks.ts";

const NAME_PREFIXES = { binary: "binary", python_module: "module", flag: "help" };

const probeSchema = checkSchema.extend({ kind: z.string(), raw_output: z.string().nullable() });

export const compatibilitySchema = z.object({
  image: z.string(),
  presto_version: z.string().nullable(),
  status: checkSchema.shape.status,
  capabilities: z.object({
    image: z.string(),
    checked_at: z.string(),
    from_cache: z.boolean(),
    binaries: z.array(probeSchema),
    python_modules: z.array(probeSchema),
  }),
  tool_readiness: z.array(z.object({
    tool_name: z.string(),
    status: checkSchema.shape.status,
    checks: z.array(probeSchema),
    blocking: z.boolean(),
  })),
});
type Compatibility = z.infer<typeof compatibilitySchema>;

function toProbe({ kind, subject, fault }: NeedCheck): z.infer<typeof probeSchema> {
  return {
    name: `${NAME_PREFIXES[kind]}.${subject}`,
    kind,
    status: !fault ? "OK" : fault.isOfVersion ? "WARN" : "ERROR",
    message: fault?.problem ?? "found",
    remediation: fault?.remedy ?? null,
    raw_output: null,
  };
}

export function allNeeds(tools: Tool[]): Needs {
  return {
    programs: tools.flatMap(({ needs }) => needs?.programs ?? []),
    modules: tools.flatMap(({ needs }) => needs?.modules ?? []),
  };
}

/** From the tools' own declarations and the one probe of the image. Tools at fault come first. */
export function describeCompatibility(
  tools: Tool[],
  image: string,
  { capabilities, fromCache }: Presto,
): Compatibility {
  const tool_readiness = tools.flatMap(({ name, needs }) => {
    const checks = needs && checkNeeds(capabilities, needs).map(toProbe);
    return checks
      ? [{ tool_name: name, status: worst(checks), checks, blocking: worst(checks) !== "OK" }]
      : [];
  }).sort((a, b) => Number(b.blocking) - Number(a.blocking));
  const all = tool_readiness.flatMap(({ checks }) => checks);
  const probes = [...new Map(all.map((check) => [check.name, check])).values()];
  return {
    image,
    presto_version: capabilities.version,
    status: worst(tool_readiness),
    capabilities: {
      image,
      checked_at: capabilities.checkedAt,
      from_cache: fromCache,
      binaries: probes.filter(({ kind }) => kind === "binary"),
      python_modules: probes.filter(({ kind }) => kind === "python_module"),
    },
    tool_readiness,
  };
}

export function readinessChecks({ tool_readiness, presto_version }: Compatibility): Check[] {
  return [
    ok("presto.version", presto_version ?? "not stated by this PRESTO"),
    ...tool_readiness.map(({ tool_name, status, checks, blocking }) => ({
      name: `tool_readiness.presto.${tool_name}`,
      status,
      message: blocking
        ? checks.filter((check) => check.status !== "OK").map((check) => check.message).join("; ")
        : "ready",
      remediation: checks.find((check) => check.remediation)?.remediation ?? null,
    })),
  ];
}
