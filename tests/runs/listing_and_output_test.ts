import assert from "node:assert/strict";
import { OutputText } from "../../lib/runs/output_logs.ts";
import { RunStore } from "../../lib/runs/store.ts";
import { makeHome } from "../support/home.ts";
import { test } from "../support/tiers.ts";

test("a remembered listing gives way to runs that another server adds or removes", async () => {
  await using home = await makeHome();
  const [ours, theirs] = [new RunStore(home.dir), new RunStore(home.dir)];
  const first = await theirs.create();
  await Deno.utime(home.dir, 1000, 1000);
  (await ours.listIds()).pop();
  assert.deepEqual(await ours.listIds(), [first]);
  const second = await theirs.create();
  assert.deepEqual((await ours.listIds()).sort(), [first, second].sort());
  await Deno.remove(theirs.path(first), { recursive: true });
  assert.deepEqual(await ours.listIds(), [second]);
});

test("output is whole while short, and keeps both ends when long", () => {
  const output = new OutputText();
  const start = new TextEncoder().encode("départ\n");
  for (const byte of start) output.append(Uint8Array.of(byte));
  assert.equal(String(output), "départ\n");
  for (const length of [70_000, 5 * 2 ** 20, 3, 2 ** 20]) {
    output.append(new Uint8Array(length).fill(45));
  }
  assert.equal(output.append(new TextEncoder().encode("end")), "end");
  assert.match(String(output), /^départ\n-+\n\[cut\]\n-+end$/);
  assert.ok(String(output).length < 3.1 * 2 ** 20);
});
