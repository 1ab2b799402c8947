import type { Tool } from "../define.ts";
import { injectSignal } from "./inject_signal.ts";
import { listCandidates } from "./list_candidates.ts";
import { search } from "./search.ts";

export const SEARCH_TOOLS: Tool[] = [search, listCandidates, injectSignal];
