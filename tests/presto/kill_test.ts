import { killSearches } from "../faults/kills.ts";
import { command } from "../sandbox/image.ts";
import { until } from "../sandbox/support.ts";
import { startPrestoServer } from "../support/server.ts";
import { PRESTO_ENV, testWith } from "../support/tiers.ts";

const count = Number(Deno.env.get("PRESTO_TEST_KILLS") ?? 4);

testWith(
  { "PRESTO in Docker": PRESTO_ENV?.PRESTO_RUNTIME === "docker" },
  `a search that is killed ${count} times leaves no container, and resumes to the same candidates`,
  () =>
    killSearches({
      start: startPrestoServer,
      args: { dm_high: 150, zmax: 0, max_folds: 2 },
      count,
      afterKill: (runId) =>
        until(
          "the container's end",
          async () =>
            await command(["docker", "ps", "-aq", `--filter=label=presto-mcp.run=${runId}`]) === "",
        ),
    }),
);
