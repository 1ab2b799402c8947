import { listDataFiles } from "../lib/runs/data_files.ts";
import { isRunId } from "../lib/runs/run_id.ts";
import type { Services } from "../lib/runs/services.ts";
import { artifactPath } from "../lib/runs/uris.ts";

async function choicesFor(
  name: string,
  typed: string,
  runId: string,
  { store, settings }: Services,
): Promise<string[]> {
  if (name.endsWith("run_id")) return await store.listIds();
  if (name === "filename") return isRunId(runId) ? await store.listArtifacts(runId) : [];
  if (!name.endsWith("_file")) return [];
  const [first] = typed.split("/");
  if (isRunId(first)) {
    return (await store.listArtifacts(first)).map((product) => artifactPath(first, product));
  }
  const listing = await listDataFiles(settings, { limit: 10_000 }, []).catch(() => null);
  return listing?.files.map((file) => file.relative_path) ?? [];
}

/** Run ids and file names, for the arguments of templates and prompts alike. */
export async function complete(
  argument: { name: string; value: string },
  otherArguments: Record<string, string>,
  services: Services,
): Promise<string[]> {
  const choices = await choicesFor(
    argument.name,
    argument.value,
    otherArguments.run_id ?? "",
    services,
  );
  return choices.filter((choice) => choice.toLowerCase().startsWith(argument.value.toLowerCase()));
}
