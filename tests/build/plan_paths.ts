// For other_systems_test.ts: prints how one input and one run would be mounted.
import { join } from "path";
import { printJson } from "../../lib/cli/terminal.ts";
import { isInside } from "../../lib/files.ts";
import { planJob } from "../../lib/sandbox/job_plan.ts";
import { mountOption } from "../../lib/sandbox/runtime.ts";

const [home, input] = Deno.args;
const [plansDir, scratchDir] = ["plans", "scratch"].map((name) => join(home, "runs", name));
const { argv, planText } = planJob(
  { runId: "run", plansDir, scratchDir },
  { name: "batch", links: { "a.fil": input }, tasks: [] },
  {
    runtime: { hasMounts: true, commandLine: ({ mounts }) => mounts.map(mountOption) },
    python: "python3",
    limits: { cpus: 1, memoryMb: 100, timeoutSeconds: 1 },
    roots: [],
  },
);
const link = JSON.parse(planText).links["a.fil"];
printJson({ mounts: argv, link, isInputInHome: isInside(home, input) });
