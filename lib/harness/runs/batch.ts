import { lookUp, mergeTables } from "../config/load.ts";
import { type Verdict, worst } from "../terms.ts";
import type { Workspace } from "../workspace.ts";
import { Execution, type RunRequest } from "./execution.ts";
import type { RunRecord } from "./record_schema.ts";

export interface Batch {
  kind: RunRequest["kind"];
  caseName: string;
  variants: string[];
  repeat: number;
}

/** Serial, variant by variant. The runs that were made are returned however the batch ends. */
export async function runBatch(
  workspace: Workspace,
  { kind, caseName, variants, repeat }: Batch,
  onRun?: (record: RunRecord) => void,
): Promise<RunRecord[]> {
  const testCase = lookUp("case", workspace.config.cases, caseName);
  const known = { baseline: {}, ...testCase.variants };
  const requests = [...new Set(variants)].flatMap((variant) => {
    const inputs = mergeTables(testCase.inputs, lookUp("variant", known, variant));
    const common = { kind, caseName, variant, inputs };
    return Array.from({ length: repeat }, (_, at) => ({ ...common, iteration: at + 1 }));
  });
  const records = [];
  for (const request of requests) {
    if (workspace.signal.aborted) break;
    const record = await new Execution(workspace, request).run();
    records.push(record);
    onRun?.(record);
    if (record.reason === "resource_busy" || record.cleanup === "unconfirmed") break;
  }
  return records;
}

/** A batch that left something behind has not passed, whatever its runs' own verdicts. */
export function batchVerdict(workspace: Workspace, records: RunRecord[]): Verdict {
  return worst([
    ...records.map(({ status }) => status),
    ...records.some(({ cleanup }) => cleanup === "unconfirmed") ? ["unverified"] : [],
    ...workspace.signal.aborted ? ["interrupted"] : [],
  ]);
}
