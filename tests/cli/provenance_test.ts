import assert from "node:assert/strict";
import { dirname } from "path";
import { compareProduct } from "../../lib/cli/runs_replay.ts";
import { parseSettings } from "../../lib/config/settings.ts";
import { imageUnderTest } from "../../lib/harness/presto/embedded_workspace.ts";
import { pulledImageFile } from "../../lib/sandbox/apptainer.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

test("replay does not judge a product whose hash is not known", () => {
  const pairs = [["a", "a"], ["a", "b"], ["a", undefined], [undefined, "a"], [null, "a"], [
    null,
    null,
  ]];
  assert.deepEqual(
    pairs.map((pair) => compareProduct(...pair)),
    ["identical", "different", "missing", "new", "unknown", "unknown"],
  );
});

test("verify uses the image that Apptainer has pulled", async () => {
  await using home = await makeHome();
  const under = (PRESTO_RUNTIME) =>
    parseSettings(home.dir, { PRESTO_RUNTIME, PRESTO_IMAGE: "a:1" });
  assert.equal(await imageUnderTest(under("apptainer")), "a:1");
  const pulled = pulledImageFile(under("apptainer"));
  await Deno.mkdir(dirname(pulled), { recursive: true });
  await Deno.writeTextFile(pulled, "");
  assert.equal(await imageUnderTest(under("apptainer")), pulled);
  assert.equal(await imageUnderTest(under("docker")), "a:1");
});
