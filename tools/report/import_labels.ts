import { z } from "zod";
import { importLabels as store } from "../../lib/candidates/label_import.ts";
import { nameText } from "../../lib/candidates/opinions.ts";
import { CodedError } from "../../lib/errors.ts";
import { defineTool, type Tool } from "../define.ts";
import { anyFile, file } from "../file_parameters.ts";

export const importLabels: Tool = defineTool({
  name: "import_labels",
  description: "Store a person's labels from the labels.csv of the offline viewer, or from " +
    "CandyJar's classification.",
  profiles: ["survey", "review_qc"],
  effect: "writes",
  files: { labels_file: file(anyFile, "A CSV file in the data folder") },
  input: { labelled_by: nameText.optional().describe("For rows without a name") },
  output: {
    stored: z.int(),
    unchanged: z.int().describe("Were stored already"),
    skipped: z.array(z.object({ line: z.int(), why: z.string() })),
  },
  restHint: "The rows that were stored are not affected.",
  async handle({ labels_file, labelled_by }, call) {
    const { readLabelList } = await import("../../lib/formats/label_list.ts");
    const { name, path, modifiedMs } = labels_file;
    const rows = await readLabelList(path);
    const signature = { by: labelled_by || name, at: new Date(modifiedMs).toISOString() };
    const outcome = await store(call, rows, signature);
    const [first] = outcome.skipped;
    if (outcome.stored + outcome.unchanged === 0) {
      const cause = first ? `at line ${first.line}, ${first.why}` : "it holds none";
      const remedy = "Give a file of labels for the searches in this server's runs folder.";
      throw new CodedError("NO_LABELS", `no label of ${name} was stored: ${cause}`, remedy);
    }
    if (first) call.warnings.push("Some rows were not stored: see skipped.");
    return outcome;
  },
});
