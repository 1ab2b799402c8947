import assert from "node:assert/strict";
import { relative } from "path";
import { findObservations } from "../../lib/cli/search_inputs.ts";
import { parseSettings } from "../../lib/config/settings.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

async function find(home, ...names) {
  const { paths, failures } = await findObservations(names, parseSettings(home.dir, {}));
  return { files: paths.map((path) => relative(home.path("data"), path)), failures };
}

test("a folder's observations are found through symlinks, each once", async () => {
  await using home = await makeHome();
  for (
    const name of [
      "night/b.fil",
      "night/beams.fil/c.sf",
      "night/.d.fil",
      "disk/e.fits",
      "disk/notes",
      "other.fil",
    ]
  ) {
    await home.write(name, "");
  }
  const links = {
    "night/a.fil": "b.fil",
    "night/linked": "../disk",
    "night/up": "..",
    "disk/back": "../night",
  };
  for (const [name, target] of Object.entries(links)) {
    await Deno.symlink(target, home.path("data", name));
  }
  assert.deepEqual(await find(home, home.path("data/night"), "disk/e.fits"), {
    files: ["night/b.fil", "night/beams.fil/c.sf", "night/linked/e.fits"],
    failures: [],
  });
});

test("a broken link, a circle of links and a folder with nothing to search are each named", async () => {
  await using home = await makeHome();
  await home.write("night/a.fil", "");
  await home.write("empty/notes.txt", "");
  await Deno.symlink("/unmounted/disk", home.path("data/night/disk"));
  await Deno.symlink("self", home.path("data/night/self"));
  const { files, failures } = await find(home, "night", "empty");
  assert.deepEqual(files, ["night/a.fil"]);
  assert.deepEqual(failures.map(({ error }) => error.split(".")[0]), [
    'FILE_NOT_FOUND: the symlink to "/unmounted/disk" is broken',
    'FILE_NOT_FOUND: the symlink to "self" is broken',
    'FILE_NOT_FOUND: "empty" holds no observation',
  ]);
});

test("searching the home leaves out the products of runs", async () => {
  await using home = await makeHome();
  await home.write("a.fil", "");
  await home.write("../runs/20260105T100000Z-AAAAAA/artifacts/prep.dat", "");
  assert.deepEqual((await find(home, home.dir)).files, ["a.fil"]);
});
