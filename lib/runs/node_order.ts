// What a server and a job on a cluster's node tell each other, through the run's folder.
import { z } from "zod";
import { batchReportSchema } from "../sandbox/batch.ts";
import { manifestSchema } from "./manifest.ts";

export const nodeOrderSchema = z.object({
  homeDir: z.string(),
  /** The server's settings, with the job's own limits. */
  variables: z.record(z.string(), z.string()),
  runId: z.string(),
  /** Which piece of the run to do, in its tool's words. */
  part: z.string(),
  doneFile: z.string(),
});
export type NodeOrder = z.infer<typeof nodeOrderSchema>;

/** The job's own copy of the manifest holds its result, or its error. */
export const nodeReportSchema = batchReportSchema.extend({ manifest: manifestSchema });
export type NodeReport = z.infer<typeof nodeReportSchema>;
