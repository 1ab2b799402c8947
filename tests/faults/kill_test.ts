import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";
import { killSearches } from "./kills.ts";

test("a built-in search that is killed 30 times resumes to the same candidates", () =>
  killSearches({ start: startServer, args: { engine: "builtin", dm_high: 300 }, count: 30 }));
