import assert from "node:assert/strict";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { requireSameInputs } from "../../lib/search/resume.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

test("an input has changed if its name now means another file, though the old one is there", async () => {
  await using home = await makeHome();
  await home.write("a.fil", "first");
  const guardOf = async (dataDir) =>
    new PathGuard({ dataDir: await Deno.realPath(dataDir), runsDir: "", linkedDataDirs: [] });
  const guard = await guardOf(home.path("data"));
  const { given, path, sizeBytes, modifiedMs, identity } = await guard.resolve("a.fil");
  const input = {
    given,
    path,
    size_bytes: sizeBytes,
    modified_ms: modifiedMs,
    identity,
    sha256: null,
  };
  const manifest = { run_id: "R", input_files: [input] };
  await requireSameInputs(manifest, guard, "Search anew.");

  await Deno.mkdir(home.path("other"));
  await Deno.writeTextFile(home.path("other", "a.fil"), "another");
  await assert.rejects(
    requireSameInputs(manifest, await guardOf(home.path("other")), "Search anew."),
    { code: "INPUT_CHANGED" },
  );
});
