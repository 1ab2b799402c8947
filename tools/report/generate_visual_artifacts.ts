import { NOTHING, VISUALS } from "../../lib/report/bundle/policy.ts";
import type { Tool } from "../define.ts";
import { defineBundleTool } from "./define_bundle.ts";

export const generateVisualArtifacts: Tool = defineBundleTool({
  name: "generate_visual_artifacts",
  description: "Publish the plots of runs as PNG, with thumbnails.",
  profiles: ["review_qc"],
  wanted: () => ({ policy: { ...NOTHING, ...VISUALS } }),
});
