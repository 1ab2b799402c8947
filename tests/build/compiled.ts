import { join } from "path";
import { compile, executableName } from "../../lib/build/compile.ts";
import { sharedFolder } from "../sandbox/image.ts";
import { sourceState } from "../support/packed.ts";

/** Null where Deno cannot download its runtime; any other failure is thrown. */
export async function compileForThisMachine() {
  const target = `${Deno.build.os}-${Deno.build.arch}`;
  try {
    const folder = await sharedFolder(
      "compiled",
      await sourceState(),
      (draft) =>
        compile([target], draft).catch(async (error) => {
          await Deno.remove(draft, { recursive: true });
          throw error;
        }),
    );
    return join(folder, executableName(target));
  } catch (error) {
    if (error.message.includes("Setting up base binary")) return null;
    throw error;
  }
}
