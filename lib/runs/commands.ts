import { join } from "path";
import { z } from "zod";
import { listPlainFiles, readJson } from "../files.ts";
import { Workspace } from "./workspace.ts";

const taskSchema = z.object({
  name: z.string(),
  after: z.array(z.string()).default(() => []),
  commands: z.array(z.object({ argv: z.array(z.string()) })),
});
const planSchema = z.object({ tasks: z.array(taskSchema) });

export type RecordedTask = z.infer<typeof taskSchema> & { batch: string };

/** All that a run gave the sandbox to do, the oldest batch first. Its manifest has only the start. */
export async function readTasks(runDir: string): Promise<RecordedTask[]> {
  const { plansDir } = new Workspace(runDir);
  const names = (await listPlainFiles(plansDir)).filter((name) => name.endsWith(".json"));
  const plans = await Array.fromAsync(names, async (batch) => {
    const path = join(plansDir, batch);
    const tasks = planSchema.safeParse(await readJson(path)).data?.tasks ?? [];
    return { batch, tasks, timeMs: Number((await Deno.stat(path)).mtime) };
  });
  return plans.sort((a, b) => a.timeMs - b.timeMs)
    .flatMap(({ batch, tasks }) => tasks.map((task) => ({ ...task, batch })));
}
