// Makes dist/presto-mcp: the bundle and the Deno at hand in one file, with no download.
import { Buffer } from "node:buffer";
import { dirname, join, resolve } from "path";
import { parseFlags, print } from "../cli/terminal.ts";
import { BUNDLE_FLAGS, PACKED_FILE_VARIABLE } from "../config/installation.ts";
import { listFilesUnder, writeAtomically } from "../files.ts";
import { seal } from "../harness/runs/seal.ts";
import { writeBundle } from "./bundle.ts";
import launcherTemplate from "./launcher.sh" with { type: "text" };
import { writeMcpb } from "./mcpb.ts";
import { archive, DIST_DIR, runTask, temporaryFolder, writeChecksum } from "./task.ts";

const FILE_DATE = new Date("2000-01-01T00:00:00Z");
// As many digits as the launcher compares.
const BUILD_ID_LENGTH = 24;

function renderLauncher(buildId: string): string {
  return launcherTemplate
    .replace("@BUILD@", buildId)
    .replace("@ARCHIVE_LINE@", String(launcherTemplate.split("\n").length))
    .replace("@PACKED_FILE_VARIABLE@", PACKED_FILE_VARIABLE)
    .replace("@FLAGS@", BUNDLE_FLAGS.join(" "));
}

/** Adds Deno and a list of checksums to the bundle's folder, and packs it. */
export async function packBundle(folder: string, outputFile: string): Promise<void> {
  await Deno.copyFile(Deno.execPath(), join(folder, "deno"));
  const buildId = (await seal(folder)).slice(0, BUILD_ID_LENGTH);
  for (const name of await listFilesUnder(folder)) {
    await Deno.utime(join(folder, name), FILE_DATE, FILE_DATE);
  }
  const parts = [Buffer.from(renderLauncher(buildId)), await archive(folder)];
  await Deno.mkdir(dirname(outputFile), { recursive: true });
  await writeAtomically(outputFile, Buffer.concat(parts));
  await Deno.chmod(outputFile, 0o755);
}

export async function pack(outputFile: string): Promise<void> {
  if (Deno.build.os === "windows") throw new Error("On Windows, use `deno task compile`.");
  await using folder = await temporaryFolder();
  await writeBundle(folder.path);
  await packBundle(folder.path, outputFile);
  await writeChecksum(outputFile);
}

if (import.meta.main) {
  await runTask("pack [--output FILE] [--mcpb]", async (args) => {
    const options = { output: { type: "string" }, mcpb: { type: "boolean" } } as const;
    const { values } = parseFlags(args, options, 0);
    const outputFile = resolve(values.output ?? join(DIST_DIR, "presto-mcp"));
    await pack(outputFile);
    print(outputFile);
    if (values.mcpb) print(await writeMcpb(outputFile, Deno.build.os));
  });
}
