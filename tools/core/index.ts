import type { Tool } from "../define.ts";
import { validateEnvironment } from "./validate_environment.ts";
import { listDataFiles } from "./list_data_files.ts";
import { readfile } from "./readfile.ts";
import { listRuns } from "./list_runs.ts";
import { getRunManifest } from "./get_run_manifest.ts";
import { summarizeRun } from "./summarize_run.ts";
import { inspectArtifacts } from "./inspect_artifacts.ts";
import { waitForRun } from "./wait_for_run.ts";
import { cancelRun } from "./cancel_run.ts";

export const CORE_TOOLS: Tool[] = [
  validateEnvironment,
  listDataFiles,
  readfile,
  listRuns,
  getRunManifest,
  summarizeRun,
  inspectArtifacts,
  waitForRun,
  cancelRun,
];
