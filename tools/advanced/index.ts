import type { Tool } from "../define.ts";
import { fourierFold } from "./fourier_fold.ts";
import { searchBin } from "./search_bin.ts";
import { stacksearch } from "./stacksearch.ts";

export const ADVANCED_TOOLS: Tool[] = [searchBin, stacksearch, fourierFold];
