import { declareSearchCases } from "../support/search_cases.ts";
import { startServer } from "../support/server.ts";

declareSearchCases({ engine: "builtin", needs: {}, start: startServer, noiseSeeds: 20 });
