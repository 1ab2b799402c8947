import { loadSettings, prepareFolders } from "../config/settings.ts";
import { CodedError, quote } from "../errors.ts";
import { isFolder, readJson } from "../files.ts";
import { nodeOrderSchema } from "../runs/node_order.ts";
import { locatePrograms } from "../sandbox/programs.ts";
import { runServer } from "./serve.ts";
import { type Invocation, usageError } from "./terminal.ts";

export async function run({ args }: Invocation): Promise<number> {
  const order = nodeOrderSchema.safeParse(args.length === 1 && await readJson(args[0])).data;
  if (!order) throw usageError("job takes one file that the server wrote for Slurm");
  const given = await loadSettings(order.homeDir, { ...Deno.env.toObject(), ...order.variables });
  // The server has made it. One made here would hide the report on this node's own disk.
  if (!await isFolder(given.outputsDir)) {
    const problem = `the node does not see ${quote(given.outputsDir)}`;
    throw new CodedError("SLURM_FOLDER_NOT_SHARED", problem, "Change PRESTO_OUTPUTS_DIR.");
  }
  const settings = await prepareFolders(given);
  return await runServer({ settings, programs: await locatePrograms(settings), order });
}
