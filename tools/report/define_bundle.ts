import { z } from "zod";
import type { BundleRequest } from "../../lib/report/bundle/bundle.ts";
import { bundleResultShape } from "../../lib/report/bundle/result.ts";
import { findFolders } from "../../lib/runs/run_folders.ts";
import {
  type Arguments,
  type Call,
  defineTool,
  type Description,
  type Parameters,
  type Shape,
  type Tool,
} from "../define.ts";
import type { FileParameters } from "../file_parameters.ts";
import { runId } from "../parameters.ts";

export const runIds = z.array(runId).max(10_000).optional();
export const recordedInput = z.string().max(1024).optional();
export const title = z.string().max(500).optional();

const selection = { run_ids: runIds, workdir: z.string().optional().describe("Folder in runs/") };

type Wanted = Omit<BundleRequest, "tool" | "folders" | "warnings" | "onProgress">;

interface BundleTool<I extends Shape, F extends FileParameters>
  extends Description, Parameters<I, F> {
  wanted(args: Arguments<I, F>, call: Call): Wanted | Promise<Wanted>;
}

/** A tool that publishes a folder under outputs/. It says only what is wanted there. */
export function defineBundleTool<
  I extends Shape = Record<never, never>,
  F extends FileParameters = Record<never, never>,
>(tool: BundleTool<I, F>): Tool {
  return defineTool({
    ...tool,
    input: { ...selection, ...tool.input },
    output: bundleResultShape,
    effect: "writes",
    restHint: "The file at manifest_path lists everything.",
    async handle(args, call) {
      const warnings: string[] = [];
      const folders = await findFolders(call.store, z.object(selection).parse(args), warnings);
      const wanted = await tool.wanted(args as Arguments<I, F>, call);
      const { writeBundle } = await import("../../lib/report/bundle/bundle.ts");
      return await writeBundle(call, {
        ...wanted,
        tool: tool.name,
        folders,
        warnings,
        onProgress: (stage, done, total) =>
          call.onProgress({ stage, done, total, eta_s: null, percent: 100 * done / total }),
      });
    },
  });
}
