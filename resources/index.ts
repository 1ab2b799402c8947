import { CodedError, quote } from "../lib/errors.ts";
import { listDataFiles } from "../lib/runs/data_files.ts";
import { PathGuard } from "../lib/runs/path_guard.ts";
import { requireRunId } from "../lib/runs/run_id.ts";
import { listArtifacts, summarizeRun, toRunRow } from "../lib/runs/summaries.ts";
import { artifactPath, VIEWER_URI } from "../lib/runs/uris.ts";
import { JSON_TYPE, jsonContent, type Resource, type ResourceContext } from "./define.ts";
import { artifactContent, logContent, MAX_LOG_KIB } from "./file_content.ts";

const APP_TYPE = "text/html;profile=mcp-app";

function json(
  uri: string,
  name: string,
  description: string,
  load: (runId: string, context: ResourceContext) => Promise<unknown>,
): Resource {
  return {
    uri,
    name,
    description,
    mimeType: JSON_TYPE,
    read: async ({ run_id }, context) => jsonContent(await load(run_id, context)),
  };
}

function log(stream: "stdout" | "stderr"): Resource {
  return {
    uri: `presto://runs/{run_id}/${stream}`,
    name: `run_${stream}`,
    description:
      `What PRESTO wrote to ${stream}. Of a log over ${MAX_LOG_KIB} KiB, the start and the end.`,
    mimeType: "text/plain",
    async read({ run_id }, { store }) {
      await store.read(run_id);
      return await logContent(store.path(run_id, `${stream}.log`));
    },
  };
}

export const RESOURCES: Resource[] = [
  json(
    "presto://data",
    "data",
    "The first 100 files of the data folder.",
    async (_, { settings }) => {
      const warnings: string[] = [];
      return { ...await listDataFiles(settings, { limit: 100 }, warnings), warnings };
    },
  ),
  json("presto://runs", "runs", "The newest 50 runs.", async (_, { store }) => {
    const warnings: string[] = [];
    const runs = (await store.list(50, warnings)).map(toRunRow);
    return { count: runs.length, runs, warnings };
  }),
  json(
    "presto://runs/{run_id}/manifest",
    "run_manifest",
    "A run's whole record, with its uncut result.",
    (runId, { jobs }) => jobs.manifest(runId),
  ),
  log("stdout"),
  log("stderr"),
  json(
    "presto://runs/{run_id}/summary",
    "run_summary",
    "A run's outcome, products by type and next tools.",
    async (runId, { jobs, store, servedTools }) =>
      await summarizeRun(await jobs.manifest(runId), store, servedTools.map((tool) => tool.name)),
  ),
  json(
    "presto://runs/{run_id}/artifacts",
    "run_artifacts",
    "All of a run's products.",
    (runId, { store }) => listArtifacts(runId, store),
  ),
  {
    uri: "presto://runs/{run_id}/artifacts/{filename}",
    name: "run_artifact",
    description:
      "One product: text up to 1 MiB, an image or PDF up to 4 MiB, or else a JSON description of it.",
    async read({ run_id, filename }, { settings }) {
      if (/[/\\]/.test(filename)) {
        throw new CodedError(
          "BAD_PATH",
          `${quote(filename)} is not one plain name`,
          "Take it from presto_inspect_artifacts.",
        );
      }
      return await artifactContent(
        await new PathGuard(settings).resolve(artifactPath(requireRunId(run_id), filename)),
      );
    },
  },
  {
    uri: VIEWER_URI,
    name: "viewer",
    description: "The page that presto_review_candidates shows in a chat.",
    mimeType: APP_TYPE,
    async read(_, { settings }) {
      const { renderChatPage } = await import("../lib/report/html/chat_page.ts");
      const text = await renderChatPage(settings.toolNames === "dotted" ? "presto." : "presto_");
      return { mimeType: APP_TYPE, text };
    },
  },
];
