import type { Tool } from "../define.ts";
import {
  cancelRun,
  getRunManifest,
  inspectArtifacts,
  listRuns,
  summarizeRun,
  waitForRun,
} from "./runs.ts";
import { validateEnvironment } from "./validate_environment.ts";
import { listDataFiles } from "./list_data_files.ts";
import { readfile } from "./readfile.ts";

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
