import assert from "node:assert/strict";
import { markCoincidences } from "../../lib/report/findings/coincidence.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { test } from "../support/tiers.ts";
import { pulsar } from "./support.ts";

function pointing(at, frequenciesHz, changes = {}) {
  const candidates = frequenciesHz.map((hz) =>
    pulsar(1, { period_sec: 1 / hz, spanS: 60, ...changes })
  );
  const observation = { telescope: "Parkes", ra: "06:00:00", dec: `${at}:00:00` };
  return { observation, isBarycentric: false, candidates };
}

test("in a crowded survey a shared hum is marked, and chance meetings hardly ever", () => {
  const random = new Random(1);
  const noise = () => Array.from({ length: 100 }, () => 10 ** (3 * random.uniform()));
  const pointings = Array.from({ length: 80 }, (_, at) => pointing(at, [61.3, ...noise()]));
  markCoincidences(pointings);
  assert.ok(pointings.every(({ candidates }) => candidates[0].verdict === "interference"));
  const others = pointings.flatMap(({ candidates }) => candidates.slice(1));
  const markedCount = others.filter(({ verdict }) => verdict === "interference").length;
  assert.ok(markedCount < 0.005 * others.length, `${markedCount} of ${others.length}`);
});

test("known sources, and pointings without a position, keep their verdicts", () => {
  const known = [1, 20, 40].map((at) => pointing(at, [7], { known_source: "B0001+01" }));
  const nowhere = [1, 2, 3].map((at) => ({
    ...pointing(at, [9]),
    observation: { ra: null, dec: null },
  }));
  markCoincidences([...known, ...nowhere]);
  assert.ok([...known, ...nowhere].every(({ candidates }) => candidates[0].verdict === "strong"));
  assert.match(known[0].candidates[0].reasons.join(), /yet it matches a known source/);
});
