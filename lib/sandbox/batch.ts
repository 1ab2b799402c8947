import { z } from "zod";
import { readJson, statPlainFile } from "../files.ts";
import { sha256 } from "../hashing.ts";

const MAX_MARKER_BYTES = 64 * 2 ** 20;

export interface Command {
  argv: string[];
  /** A file in the working folder for both output streams. Absent: they go to the run's logs. */
  log?: string;
  /** Exit statuses that count as success; 0 alone if absent. */
  okExitCodes?: number[];
  /** Files in the working folder to delete once the command has ended. */
  cleanup?: string[];
  env?: Record<string, string>;
}

/** Commands that run in order on one worker, up to the first that fails. */
export interface Task {
  name: string;
  commands: Command[];
  /** Tasks of the same batch that must have succeeded; otherwise this one is skipped. */
  after?: string[];
}

/** The sandbox's unit of work: one container, in which several workers share the tasks. */
export interface Batch {
  /** Unique in its run, of letters, digits and dashes. */
  name: string;
  tasks: Task[];
  /** The working folder, under the run's scratch folder; the scratch folder itself if absent. */
  folder?: string;
  /** Name in the working folder to the host file that it shows, read-only. */
  links?: Record<string, string>;
  /** The same for files that a program rewrites in place. */
  copies?: Record<string, string>;
  /** One per allowed CPU if absent. */
  workers?: number;
  /** What the batch is expected to use, for a scheduler that must ask in advance. */
  estimate?: { seconds: number; memoryMb: number };
}

/** The same for the same work, whatever the limits under which it is planned. */
export function fingerprint({ tasks, folder }: Omit<Batch, "name">): string {
  return sha256(JSON.stringify([folder, tasks])).slice(0, 16);
}

export interface Limits {
  cpus: number;
  memoryMb: number;
  timeoutSeconds: number;
}

/** The runner's done marker. It comes from inside the sandbox, so it is checked. */
export const batchReportSchema = z.object({
  tasks: z.record(
    z.string(),
    z.object({
      status: z.enum(["ok", "failed", "skipped"]),
      commands: z.array(z.object({
        exitCode: z.number(),
        seconds: z.number(),
        cpuSeconds: z.number(),
        /** The end of the command's log file, if it failed. */
        tail: z.string(),
      })),
    }),
  ),
  stopped: z.enum(["timeout", "memory", "terminated"]).nullable(),
  peakMemoryMb: z.number(),
  seconds: z.number(),
});
export type BatchReport = z.infer<typeof batchReportSchema>;

export async function readBatchReport(doneFile: string): Promise<BatchReport | null> {
  const info = await statPlainFile(doneFile);
  if (!info || info.size > MAX_MARKER_BYTES) return null;
  return batchReportSchema.safeParse(await readJson(doneFile)).data ?? null;
}
