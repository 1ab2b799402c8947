import { isDeepStrictEqual } from "node:util";
import { isUnfinished, type Manifest } from "../../runs/manifest.ts";
import { isSameInput } from "../../runs/inputs.ts";

type Args = Record<string, unknown>;

function optionsOf(args: Args): unknown {
  return JSON.parse(JSON.stringify({ ...args, input_file: undefined, workflow_run_id: undefined }));
}

export function mustResume(manifest: Manifest): boolean {
  return manifest.status !== "SUCCESS" && !isUnfinished(manifest);
}

/** The newest search of this very file with these very options that is done or can go on. */
export async function findEarlier(
  searches: Manifest[],
  args: Args,
  realPath?: string,
): Promise<Manifest | null> {
  for (const manifest of searches) {
    const { input_files } = manifest;
    const before = manifest.arguments ?? {};
    if (input_files[0]?.path !== realPath) continue;
    if (!isDeepStrictEqual(optionsOf(before), optionsOf(args))) continue;
    // A resumed search opens its file by the old name, which another data folder may not have.
    if (mustResume(manifest) && before.input_file !== args.input_file) continue;
    if ((await Promise.all(input_files.map(isSameInput))).every(Boolean)) return manifest;
  }
  return null;
}
