import type { Tool } from "../define.ts";
import { makezaplist } from "./makezaplist.ts";
import { rfifindStats } from "./rfifind_stats.ts";
import { simpleZapbirds } from "./simple_zapbirds.ts";
import { weightsToIgnorechan } from "./weights_to_ignorechan.ts";
import { zapbirds } from "./zapbirds.ts";

export const ZAP_TOOLS: Tool[] = [
  rfifindStats,
  weightsToIgnorechan,
  makezaplist,
  zapbirds,
  simpleZapbirds,
];
