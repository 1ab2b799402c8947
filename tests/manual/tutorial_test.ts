import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { fencedBlocks, Tutorial } from "../../lib/build/tutorial.ts";
import { DEMO_PULSAR } from "../../lib/search/simulation/demo_night.ts";
import { assertNear } from "../support/assertions.ts";
import { makeHome } from "../support/home.ts";
import { cleanEnv, WITHOUT_PRESTO } from "../support/server.ts";
import { onPath, stepWith, test } from "../support/tiers.ts";

const README = new URL("../../README.md", import.meta.url);
const HAS_TEMPO2 = Boolean(await onPath("tempo2"));
/** The page need not change with every last digit, but it argues from those of its periods. */
const toleranceOf = (word) => word.length > 7 ? 1e-5 : 0.1;

const wordsOf = (line) => line.split(/[\s,′]+|(?<=\d):(?=\d)/).filter(Boolean);

/** Whether the line begins as shown, where "..." is any word. */
function beginsLike(line, shown) {
  const words = wordsOf(line);
  return wordsOf(shown).every((word, at) =>
    ["...", words[at]].includes(word) || Math.abs(words[at] / word - 1) < toleranceOf(word)
  );
}

test("the tutorial works as written, and prints what it shows", async (t) => {
  await using home = await makeHome();
  const tutorial = new Tutorial(home.dir, cleanEnv(WITHOUT_PRESTO));
  async function follow(number) {
    const outputs = await tutorial.follow(number);
    const lines = outputs.flatMap((output) => output.split("\n"));
    for (const shown of fencedBlocks(tutorial.section(number), "text").join("").split("\n")) {
      assert.ok(lines.some((line) => beginsLike(line, shown)), `${shown}\n${lines.join("\n")}`);
    }
    return outputs;
  }

  const [, night] = await follow(1);
  assert.equal(night.match(/^\S+ +(periodic|repeating|burst) +strong/gm).length, 2, night);
  await t.step("the README's exchange", async () => {
    const [exchange] = fencedBlocks(await Deno.readTextFile(README), "text");
    for (const turn of exchange.split("> presto_").slice(1)) {
      const [, tool, args, answer] = /^(\w+) (.*)\n([^]*)/.exec(turn);
      const output = await tutorial.run("call", tool, args.replace("...", tutorial.ids.RUN_ID));
      for (const shown of answer.split(/ ?\.\.\.|\n/)) assert.ok(output.includes(shown), output);
    }
  });
  await follow(2);
  assert.ok(existsSync(home.path("pulsar.png")));
  await follow(3);
  const [, fitted] = await follow(4);
  const [orbit] = JSON.parse(fitted).result.solutions;
  assertNear(orbit.pb_days, DEMO_PULSAR.orbitDays, 4 * orbit.pb_error_days);
  assertNear(orbit.a1_lt_s, DEMO_PULSAR.semiMajorAxisLtS, 4 * orbit.a1_error_lt_s);

  await stepWith(t, "tempo2 on PATH", HAS_TEMPO2, "timing", async () => {
    tutorial.set({ PATH: Deno.env.get("PATH") });
    const [timed] = await follow(5);
    const { F0, PB } = JSON.parse(timed).result.parameters;
    assertNear(F0.value, 1 / DEMO_PULSAR.periodS, 3 * F0.error);
    assertNear(PB.value, DEMO_PULSAR.orbitDays, 5e-6);
  });
});
