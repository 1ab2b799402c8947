import { basename, join } from "path";
import { z } from "zod";
import { readJson, writeAtomically, writeJson } from "../../files.ts";
import { markdownTable } from "../../formats/markdown.ts";
import { renderRedirect } from "../html/page.ts";
import type { BundleFolder } from "./folder.ts";

const entrySchema = z.looseObject({
  run_id: z.string(),
  folder: z.string(),
  input_file: z.string().nullable(),
  created_at: z.string(),
  status: z.string(),
  candidate_count: z.number(),
});
type Entry = z.infer<typeof entrySchema>;
const indexSchema = z.object({ bundles: z.array(entrySchema) });

function formatIndex(bundles: Entry[]): string {
  const rows = bundles.map((bundle) => [
    bundle.folder,
    bundle.input_file ?? "",
    bundle.status,
    String(bundle.candidate_count),
  ]);
  const table = markdownTable(["Folder", "Input", "Status", "Candidates"], rows);
  return `# Reports, newest first\n\n${table}\n`;
}

/** Lists the bundle in outputs/, and points the `latest_*` files at it. */
export async function addToIndex(
  outputsDir: string,
  bundle: BundleFolder,
  facts: Pick<Entry, "input_file" | "candidate_count">,
): Promise<void> {
  const at = (name: string): string => join(outputsDir, name);
  using lock = await Deno.open(at(".lock"), { create: true, write: true });
  await lock.lock(true);
  const folder = basename(bundle.dir);
  const present = new Set(await Array.fromAsync(Deno.readDir(outputsDir), ({ name }) => name));
  const earlier = indexSchema.safeParse(await readJson(at("index.json"))).data?.bundles ?? [];
  const bundles = [
    { run_id: bundle.id, folder, created_at: bundle.createdAt, status: bundle.status, ...facts },
    ...earlier.filter((entry) => present.has(entry.folder)),
  ];
  await writeJson(at("index.json"), { count: bundles.length, bundles });
  await writeAtomically(at("INDEX.md"), formatIndex(bundles));
  for (const page of bundle.pathsOf("report_html")) {
    // A copy of the page would lose its pictures.
    await writeAtomically(at("latest_report.html"), renderRedirect(`${folder}/${page}`));
  }
  for (const summary of bundle.pathsOf("summary_json")) {
    await writeAtomically(
      at("latest_summary.json"),
      await Deno.readFile(join(bundle.dir, summary)),
    );
  }
}
