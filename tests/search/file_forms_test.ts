import { searchEveryForm } from "../support/form_searches.ts";
import { startServer } from "../support/server.ts";
import { test } from "../support/tiers.ts";

test("builtin: the same pulsar comes back from every file form", async (t) => {
  await using server = await startServer();
  await searchEveryForm(t, server, "builtin");
});
