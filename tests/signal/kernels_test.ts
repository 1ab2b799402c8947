import assert from "node:assert/strict";
import { Workspace } from "../../lib/signal/kernels.ts";
import { measureChunks } from "../../lib/signal/pulses/baseline.ts";
import { meanOf } from "../../lib/signal/statistics/robust.ts";
import { test } from "../support/tiers.ts";
import { noise } from "./support.ts";

test("a workspace's arrays are zeroed, stay valid as memory grows, and are lent again", () => {
  using outer = new Workspace();
  const kept = outer.floats(100).fill(7);
  let address;
  {
    using inner = new Workspace();
    address = inner.bytes(2 ** 22).fill(1).byteOffset;
    assert.equal(inner.hold(kept), kept);
  }
  const again = outer.bytes(2 ** 22);
  assert.equal(again.byteOffset, address);
  assert.ok(!again.includes(1) && kept.every((value) => value === 7));
  assert.throws(() => outer.bytes(2 ** 32), /over 4 GB/);
});

test("a borrowed array is written back, and a held one is not", () => {
  const [held, borrowed] = [Int16Array.of(1, 2), Int16Array.of(1, 2)];
  {
    using space = new Workspace();
    space.hold(held)[0]++;
    space.borrow(borrowed)[0]++;
  }
  assert.deepEqual([...held, ...borrowed], [1, 2, 2, 2]);
});

test("the baseline's chunks are those of a plain loop", () => {
  for (const [length, count] of [[3, 3], [50, 7], [5003, 9]]) {
    const series = noise(length, 1).map((value) => 1e4 + value);
    const [means, sigmas] = measureChunks(series, count);
    for (let at = 0; at < count; at++) {
      const chunk = series.subarray(at * length / count | 0, (at + 1) * length / count | 0);
      const steps = chunk.slice(1).map((value, before) => Math.abs(value - chunk[before]));
      assert.ok(Math.abs(means[at] - meanOf(chunk)) < 1e-4);
      assert.ok(Math.abs(sigmas[at] - (meanOf(steps) || 0) * Math.sqrt(Math.PI) / 2) < 1e-4);
    }
  }
});
