import assert from "node:assert/strict";
import { withFinding } from "../../lib/candidates/beams/coincidence.ts";
import { Survey } from "../../lib/candidates/beams/survey.ts";
import { Random } from "../../lib/signal/statistics/random.ts";
import { beamAt, pulsar } from "../report/support.ts";
import { test } from "../support/tiers.ts";

function pointing(decDeg, frequenciesHz, changes = {}, observation = {}) {
  const candidates = frequenciesHz.map((hz, at) =>
    pulsar(at + 1, { period_sec: 1 / hz, ...changes })
  );
  return beamAt({ raDeg: 90, decDeg }, candidates, observation);
}

function judged(beams) {
  const survey = new Survey(beams);
  return beams.map(({ runId, candidates }) =>
    candidates.map((one) => withFinding(one, survey.findingsOn(runId).get(one.candidate_id)))
  );
}

test("in a crowded survey a shared hum is marked, and chance meetings hardly ever", () => {
  const random = new Random(1);
  const noise = () => Array.from({ length: 100 }, () => 10 ** (3 * random.uniform()));
  const lists = judged(Array.from({ length: 80 }, (_, at) => pointing(at, [61.3, ...noise()])));
  assert.ok(lists.every(([hum]) => hum.verdict === "interference"));
  const others = lists.flatMap((list) => list.slice(1));
  const markedCount = others.filter(({ verdict }) => verdict === "interference").length;
  assert.ok(markedCount < 0.005 * others.length, `${markedCount} of ${others.length}`);
});

test("the candidates of a thousand other nights do not hide one night's hum", () => {
  const random = new Random(2);
  const onDay = (day) => ({ start: { day, fraction: 0.5 } });
  const others = Array.from(
    { length: 3000 },
    (_, at) => pointing(at % 80, [5 + 4 * random.uniform()], {}, onDay(58_000 + at % 1000)),
  );
  const night = [1, 20, 40].map((at) => pointing(at, [7], {}, onDay(60_000)));
  const lists = judged([...night, ...others]).slice(0, 3);
  assert.ok(lists.every(([hum]) => hum.verdict === "interference"));
});

test("known sources keep their verdicts, and so does what has no position or another site", () => {
  const lists = judged([
    ...[1, 20, 40].map((at) => pointing(at, [7], { known_source: "B0001+01" })),
    ...[1, 2, 3].map((at) => pointing(at, [9], {}, { position: null })),
    ...["GBT", "FAST", "SRT"].map((telescope, at) => pointing(20 * at, [11], {}, { telescope })),
  ]);
  assert.ok(lists.every(([one]) => one.verdict === "strong"));
  assert.match(lists[0][0].reasons.join(), /yet it matches a known source/);
});
