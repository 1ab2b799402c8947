import type { Tool } from "../define.ts";
import { confirmCandidate } from "./confirm_candidate.ts";
import { injectSignal } from "./inject_signal.ts";
import { listCandidates } from "./list_candidates.ts";
import { listSources } from "./list_sources.ts";
import { lookupSource } from "./lookup_source.ts";
import { searchFolder } from "./search_folder.ts";
import { search } from "./search.ts";

export const SEARCH_TOOLS: Tool[] = [
  search,
  searchFolder,
  listCandidates,
  listSources,
  lookupSource,
  confirmCandidate,
  injectSignal,
];
