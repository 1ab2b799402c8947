import { startServer } from "../support/server.ts";
import { onPath, PRESTO_ENV } from "../support/tiers.ts";

const hasTempo2 = await onPath("tempo2");

/** Timing needs no more of a PRESTO than its tempo2 or TEMPO. */
export const NEEDS_TIMING = { "tempo2 or TEMPO": PRESTO_ENV ?? hasTempo2 };
export const NEEDS_TEMPO2 = { "tempo2 on PATH": hasTempo2 };

export async function startTimingServer() {
  const runtime = await onPath("bwrap") ? "bwrap" : "host";
  return await startServer({ env: PRESTO_ENV ?? { PRESTO_RUNTIME: runtime } });
}

/** The text that comes with the picture of a run. */
export async function viewText(server, run_id) {
  const { content } = await server.connection.callRaw("presto_view", { run_id });
  const [image, text] = ["image", "text"].map((type) => content.find((one) => one.type === type));
  return image && text.text;
}
