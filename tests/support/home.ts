import { basename, dirname, join } from "path";
import { writeSimulatedFilterbank } from "../../lib/search/simulation/simulated_file.ts";
import { publicFile } from "./tiers.ts";

/** A temporary home with an empty data folder. Use with `await using`. */
export async function makeHome() {
  const dir = await Deno.realPath(await Deno.makeTempDir({ prefix: "presto-mcp-test-" }));
  await Deno.mkdir(join(dir, "data"));
  async function place(name) {
    await Deno.mkdir(dirname(join(dir, "data", name)), { recursive: true });
    return join(dir, "data", name);
  }
  return {
    dir,
    path: (...parts) => join(dir, ...parts),
    /** Each of these puts a file in the data folder and gives its name there. */
    async write(name, content) {
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
      await Deno.writeFile(await place(name), bytes);
      return name;
    },
    async simulate(name, changes = {}) {
      await writeSimulatedFilterbank(await place(name), changes);
      return name;
    },
    async copyPublic(source, name = basename(source)) {
      await Deno.copyFile(publicFile(source), await place(name));
      return name;
    },
    [Symbol.asyncDispose]: () => Deno.remove(dir, { recursive: true }),
  };
}
