import assert from "node:assert/strict";
import { formatZaplist, parseBirds, readBirds } from "../../lib/formats/presto/birds.ts";
import { publicDataTest, publicFile, test } from "../support/tiers.ts";

test("birds are expanded, sorted and written as a zaplist that reads the same", () => {
  const text = "# Hz\n60 0.1 2 1 0 # mains\n\n  \n7D1\t0.2 2\nb 5 1\n9 1 1 0 1\nPSR j1643-1224 10";
  const { bands, pulsars } = parseBirds("a.birds", text);
  assert.deepEqual(bands.map(Object.values), [
    [5, 1, true],
    [9, 1, true],
    [60, 0.1, false],
    [70, 0.2, false],
    [120, 0.2, false],
    [140, 0.2, false],
  ]);
  assert.deepEqual(pulsars, [{ name: "J1643-1224", numHarmonics: 10 }]);
  assert.deepEqual(parseBirds("a.zaplist", formatZaplist(bands)).bands, bands);
});

test("a line that is no birdie is refused by its number", () => {
  for (const line of ["60", "60,5 0,1", "-60 1", "60 1 2.5", "60 1 1e9", "P J1643-1224"]) {
    assert.throws(() => parseBirds("a.birds", `50 1\n${line}`), /on line 2/);
  }
  assert.throws(() => parseBirds("a.birds", "# nothing"), /lists no birdie/);
});

publicDataTest("real lists of birdies give their known frequencies", async () => {
  const frequencies = async (name) =>
    (await readBirds(publicFile(`zap/${name}`))).bands.map((band) => band.frequencyHz);
  assert.deepEqual(await frequencies("Lband.birds"), [28.76, 57.52, 60, 120]);
  assert.deepEqual(await frequencies("Lband.zaplist"), [50, 100, 1000]);
  assert.equal((await frequencies("47tuc.zaplist")).length, 104);
});
