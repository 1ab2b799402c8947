import { byInterest, ID_PREFIXES, VERDICTS } from "../candidates/listed.ts";
import { type Findings, hasFailed } from "./findings/findings.ts";
import type { RunFolder } from "../runs/run_folders.ts";
import { sourceRecord } from "../sources/record.ts";
import type { Report } from "./report.ts";
import { candidateRecord, observationRecord } from "./tables.ts";

const TOP_COUNT = 10;
const TOP_SOURCES = 20;

export function toolsOf(folders: RunFolder[]): string[] {
  return [...new Set(folders.flatMap(({ manifest }) => manifest?.tool ?? []))];
}

function countEach(keys: readonly string[], values: string[]): Record<string, number> {
  return Object.fromEntries(keys.map((key) => [key, values.filter((v) => v === key).length]));
}

/** Each signal once, however many rows it has. */
export function countVerdicts({ candidates }: Findings): Record<string, number> {
  return countEach(VERDICTS, candidates.filter((c) => !c.duplicate_of).map((c) => c.verdict));
}

/** Of several observations, what they all have in common; each one's own is under `searches`. */
function sharedObservation({ observationsByRun }: Findings): Record<string, unknown> {
  const records = [...new Set(observationsByRun.values())].filter(Boolean).map(observationRecord);
  const shared = Object.entries(records[0] ?? observationRecord()).map((
    [name, value],
  ) => [name, records.every((record) => [value, null].includes(record[name])) ? value : null]);
  return Object.fromEntries(shared);
}

export function summarise(report: Report): Record<string, unknown> {
  const { bundle, findings, inputFile, policy } = report;
  const { folders, searches, chain, candidates } = findings;
  const manifests = folders.flatMap(({ manifest }) => manifest ?? []);
  const dmCounts = [chain?.dms.length ?? 0, ...searches.map((s) => s.stored.coverage.num_dms)];
  const seconds = manifests.reduce((sum, { duration_s }) => sum + (duration_s ?? 0), 0);
  const peaksMb = manifests.map(({ resource_usage }) => resource_usage?.peak_memory_mb ?? 0);
  return {
    schema_version: 1,
    run_id: bundle.id,
    input_file: inputFile,
    generated_at: bundle.createdAt,
    status: bundle.status,
    observation: sharedObservation(findings),
    dm_trials: dmCounts.reduce((sum, count) => sum + count) || null,
    candidate_counts: {
      total: candidates.length,
      ...countEach(
        Object.keys(ID_PREFIXES),
        candidates.map(({ candidate_type }) => candidate_type),
      ),
    },
    top_candidates: candidates.filter(({ duplicate_of }) => !duplicate_of).sort(byInterest)
      .slice(0, TOP_COUNT).map(candidateRecord),
    rfi_summary: findings.rfi,
    tools_executed: toolsOf(folders),
    failed_tools: toolsOf(folders.filter(hasFailed)),
    artifact_policy: policy,
    total_runtime_sec: Number(seconds.toFixed(3)),
    peak_memory_mb: Math.max(0, ...peaksMb) || null,
    warning_count: bundle.warnings.length,
    error_count: bundle.errors.length,
    logs_available: true,
    status_file: "status.md",
    warnings: bundle.warnings,
    errors: bundle.errors,
    synthetic: findings.isSynthetic,
    verdict_counts: countVerdicts(findings),
    source_count: findings.sources.length,
    top_sources: findings.sources.slice(0, TOP_SOURCES).map((source) => sourceRecord(source)),
    searches: searches.map(({ stored, sensitivity }) => ({
      run_id: stored.runId,
      engine: stored.engine,
      input_files: stored.input_files,
      observation: stored.observation ? observationRecord(stored.observation) : null,
      coverage: stored.coverage,
      sensitivity,
      candidate_count: stored.candidates.length,
    })),
  };
}
