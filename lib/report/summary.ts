import { byInterest, CANDIDATE_TYPES, VERDICTS } from "./findings/candidate.ts";
import { type Findings, hasFailed } from "./findings/findings.ts";
import { UNKNOWN_OBSERVATION } from "./findings/observation.ts";
import type { Source } from "./findings/sources.ts";
import type { Report } from "./report.ts";
import { candidateRecord } from "./tables.ts";

const TOP_COUNT = 10;

export function toolsOf(sources: Source[]): string[] {
  return [...new Set(sources.flatMap(({ manifest }) => manifest?.tool ?? []))];
}

function countEach(keys: readonly string[], values: string[]): Record<string, number> {
  return Object.fromEntries(keys.map((key) => [key, values.filter((v) => v === key).length]));
}

/** Each signal once, however many rows it has. */
export function countVerdicts({ candidates }: Findings): Record<string, number> {
  return countEach(VERDICTS, candidates.filter((c) => !c.duplicate_of).map((c) => c.verdict));
}

export function summarise(report: Report): Record<string, unknown> {
  const { bundle, findings, inputFile, policy } = report;
  const { sources, searches, chain, candidates } = findings;
  const manifests = sources.flatMap(({ manifest }) => manifest ?? []);
  const dmCounts = [chain?.dms.length ?? 0, ...searches.map((s) => s.stored.coverage.num_dms)];
  const seconds = manifests.reduce((sum, { duration_s }) => sum + (duration_s ?? 0), 0);
  const peaksMb = manifests.map(({ resource_usage }) => resource_usage?.peak_memory_mb ?? 0);
  return {
    schema_version: 1,
    run_id: bundle.id,
    input_file: inputFile,
    generated_at: bundle.createdAt,
    status: bundle.status,
    observation: searches[0]?.observation ?? chain?.observation ?? UNKNOWN_OBSERVATION,
    dm_trials: dmCounts.reduce((sum, count) => sum + count) || null,
    candidate_counts: {
      total: candidates.length,
      ...countEach(CANDIDATE_TYPES, candidates.map(({ candidate_type }) => candidate_type)),
    },
    top_candidates: candidates.filter(({ duplicate_of }) => !duplicate_of).sort(byInterest)
      .slice(0, TOP_COUNT).map(candidateRecord),
    rfi_summary: findings.rfi,
    tools_executed: toolsOf(sources),
    failed_tools: toolsOf(sources.filter(hasFailed)),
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
    searches: searches.map(({ source, stored, observation, sensitivity }) => ({
      run_id: source.id,
      engine: stored.engine,
      input_files: stored.input_files,
      observation,
      coverage: stored.coverage,
      sensitivity,
      candidate_count: stored.candidates.length,
    })),
  };
}
