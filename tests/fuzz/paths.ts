import assert from "node:assert/strict";
import * as fc from "fast-check";
import { isInside } from "../../lib/files.ts";
import { PathGuard } from "../../lib/runs/path_guard.ts";
import { makeHome } from "../support/home.ts";
import { allowCoded } from "./parsers.ts";

const RUN_ID = "20260101T000000Z-AAAAAA";
const SEGMENTS = [
  ...["a.fil", "night", "out", "out.fil", "loop", "private.fil", "data", "runs", "artifacts"],
  ...[RUN_ID, "manifest.json", "..", ".", "", " ", "C:", "%2e%2e", "\uff0e\uff0e", "\0", "\ud800"],
  "x".repeat(300),
];
const STARTS = ["", "", "night/", "out/", `${RUN_ID}/`, `${RUN_ID}/artifacts/`, "/", " "];

export const anyPath = fc.tuple(
  fc.constantFrom(...STARTS),
  fc.array(
    fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...SEGMENTS) }, fc.string({ unit: "binary" })),
    { minLength: 1, maxLength: 3 },
  ),
  fc.constantFrom("/", "/", "\\"),
).map(([start, segments, separator]) => start + segments.join(separator));

/** Whatever the spelling, the guard gives one of the files that it may, or refuses. */
export async function fuzzPaths(check) {
  await using home = await makeHome();
  const [dataDir, runsDir] = [home.path("data"), home.path("runs")];
  const artifactsDir = home.path("runs", RUN_ID, "artifacts");
  for (const name of ["../private.fil", `../runs/${RUN_ID}/manifest.json`]) {
    await home.write(name, "private");
  }
  for (const folder of [".", "night", `../runs/${RUN_ID}/artifacts`]) {
    await home.write(`${folder}/a.fil`, "allowed");
    const links = { out: home.dir, "out.fil": home.path("private.fil"), loop: "loop" };
    for (const [name, to] of Object.entries(links)) {
      await Deno.symlink(to, home.path("data", folder, name));
    }
  }
  const resolve = (given) => new PathGuard({ dataDir, runsDir, linkedDataDirs: [] }).resolve(given);
  for (const given of ["night/a.fil", `${RUN_ID}/artifacts/a.fil`]) await resolve(given);
  await check("the path guard", anyPath, async (given) => {
    const file = await resolve(given).catch(allowCoded);
    if (!file) return;
    assert.ok(isInside(file.runId ? artifactsDir : dataDir, file.path), file.path);
    assert.equal(await Deno.readTextFile(file.path), "allowed");
  });
}
