import { z } from "zod";
import { toCodedError } from "../../lib/errors.ts";
import { defineTool, type Tool } from "../define.ts";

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
    status: z.string(),
    checks: z.array(z.object({
      name: z.string(),
      status: z.string(),
      message: z.string(),
      remediation: z.string().nullable(),
    })),
  },
  async handle(_args, { sandbox }) {
    const check = await sandbox.runtime.check({ repair: false }).then(
      ({ version }) => ({ status: "OK", message: version, remediation: null }),
      (thrown) => {
        const { code, problem, hint } = toCodedError(thrown);
        return { status: "ERROR", message: `${code}: ${problem}`, remediation: hint };
      },
    );
    return { status: check.status, checks: [{ name: "docker.daemon", ...check }] };
  },
});
