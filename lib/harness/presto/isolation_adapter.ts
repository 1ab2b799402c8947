import { join } from "path";
import { z } from "zod";
import { loadSettings, prepareFolders } from "../../config/settings.ts";
import { readJson } from "../../files.ts";
import { newRunId } from "../../runs/run_id.ts";
import { excerpt } from "../../sandbox/process.ts";
import { locatePrograms } from "../../sandbox/programs.ts";
import { Sandbox } from "../../sandbox/sandbox.ts";
import { portAnswers } from "../services/ready.ts";
import type { Trial } from "./adapter_kit.ts";
import script from "./isolation.py" with { type: "text" };

const CANARY_VARIABLE = "VERIFY_CANARY";
const CONTENT = "as the host wrote it\n";

const reportSchema = z.object({
  connected: z.boolean(),
  routes: z.int(),
  input_text: z.string(),
  wrote_input: z.boolean(),
  read_outside: z.boolean(),
  saw_variable: z.boolean(),
  capabilities: z.string().nullable(),
  no_new_privileges: z.string().nullable(),
});

/** Runs the fixed script through the same sandbox code and settings as PRESTO. */
async function tryInSandbox(
  trial: Trial,
  input: string,
  args: string[],
): Promise<z.infer<typeof reportSchema>> {
  const settings = await prepareFolders(await loadSettings(trial.path(), trial.environment));
  const sandbox = new Sandbox(settings, await locatePrograms(settings));
  const { engine, capabilities: { python } } = await sandbox.ready();
  trial.versions.sandbox = { runtime: settings.runtime, ...engine };
  const folder = join(settings.runsDir, ".isolation");
  const scratchDir = join(folder, "scratch");
  const site = { runId: newRunId(), plansDir: join(folder, "plans"), scratchDir };
  const tasks = [{ name: "try", commands: [{ argv: [python, "-c", script, ...args] }] }];
  let output = "";
  await sandbox.run(site, [{ name: "isolation", tasks, links: { "input.txt": input } }], {
    signal: new AbortController().signal,
    onStart: () => {},
    onOutput: (_job, _stream, bytes) =>
      Promise.resolve(void (output += new TextDecoder().decode(bytes))),
    onExit: () => Promise.resolve(),
  });
  const report = reportSchema.safeParse(await readJson(join(scratchDir, "report.json"))).data;
  if (report) return report;
  throw new Error(`the trial in the sandbox left no report: ${excerpt(output)}`);
}

/** Every attempt is aimed at a listener, file or variable that this adapter made itself. */
export async function tryIsolation(trial: Trial): Promise<void> {
  await trial.declareContainers();
  const [input, outside] = [trial.path("data", "input.txt"), trial.path("outside.txt")];
  for (const path of [input, outside]) await Deno.writeTextFile(path, CONTENT);
  Deno.env.set(CANARY_VARIABLE, "set");
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  const seen = await tryInSandbox(trial, input, [String(port), outside, CANARY_VARIABLE]);
  await trial.keep("attempts.json", JSON.stringify(seen, null, 2));
  const isUnchanged = async (path: string): Promise<boolean> =>
    await Deno.readTextFile(path) === CONTENT;

  // Without these, a refusal might only mean that there was nothing to reach.
  const isFair = await portAnswers("127.0.0.1", port) && seen.input_text === CONTENT;
  trial.check("control", isFair, "the host reaches the listener, and the sandbox reads its input");
  const attempt = (name: string, what: string, succeeded: boolean, isHarmless: boolean): void =>
    trial.check(
      name,
      !succeeded && isHarmless,
      `${what} ${succeeded ? "succeeded" : "was refused"}`,
    );
  const connecting = `with ${seen.routes} routes, a connection to our own loopback listener`;
  attempt("no_network", connecting, seen.connected, seen.routes === 0);
  attempt("inputs_read_only", "a write to an input", seen.wrote_input, await isUnchanged(input));
  const beside = "reading a file beside the data folder";
  attempt("host_files_hidden", beside, seen.read_outside, await isUnchanged(outside));
  attempt("environment_hidden", "reading a variable of the host", seen.saw_variable, true);
  trial.check(
    "no_privileges",
    /^0+$/.test(seen.capabilities ?? "") && seen.no_new_privileges === "1",
    `capabilities ${seen.capabilities}, no_new_privs ${seen.no_new_privileges}`,
  );
}
