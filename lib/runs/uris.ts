/** The candidate viewer, as an MCP App. */
export const VIEWER_URI = "ui://presto/viewer.html";

export function runUri(
  runId: string,
  part: "manifest" | "stdout" | "stderr" | "artifacts",
): string {
  return `presto://runs/${runId}/${part}`;
}

export function artifactUri(runId: string, name: string): string {
  return `${runUri(runId, "artifacts")}/${encodeURIComponent(name)}`;
}

/** How a product is given to the next tool. */
export function artifactPath(runId: string, name: string): string {
  return `${runId}/artifacts/${name}`;
}
