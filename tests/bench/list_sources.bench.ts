import assert from "node:assert/strict";
import { Random } from "../../lib/signal/statistics/random.ts";
import { burst, observationAt, pulsar, writeRun } from "../report/support.ts";
import { startServer } from "../support/server.ts";
import { against, atMost, medianSeconds, timed } from "./benchmark.ts";

const BEAMS = 13;
const QUERIES = {
  "all": {},
  "by position": { ra: 100, dec: -30, radius_arcmin: 60 },
  "by period and DM": { period_s: 0.0371234, dm: 50 },
};

/** Beams of a survey, each with the mains among candidates of its own. */
export async function fillWithSearches({ home }, count, candidatesEach = 10) {
  const random = new Random(1);
  const draw = (at) => ({
    dm: 1000 * random.uniform() ** 2,
    snr_or_sigma: 6 + 4 * random.uniform(),
    verdict: at === 0 ? "strong" : "weak",
  });
  for (let search = 0; search < count; search++) {
    const position = { raDeg: 360 * random.uniform(), decDeg: -80 * random.uniform() };
    const start = { day: 60_000, fraction: Math.floor(search / BEAMS) / 100 };
    const candidates = Array.from(
      { length: candidatesEach - 1 },
      (_, at) =>
        at < 0.6 * candidatesEach
          ? pulsar(at + 1, { ...draw(at), period_sec: 10 ** (3 * random.uniform() - 2) })
          : burst(at + 1, { ...draw(at), time_sec: 60 * random.uniform() }),
    );
    const file = {
      ...{ format_version: 1, engine: "builtin", input_files: [`${search}.fil`] },
      observation: observationAt(position, { start }),
      coverage: {
        ...{ dm_low: 0, dm_high: 1000, num_dms: 287, seconds_searched: 60, pct_masked: 0 },
        ...{ frame: "topocentric", not_searched: [] },
      },
      candidates: [
        ...candidates,
        pulsar(candidatesEach, { period_sec: 0.02, dm: 0, verdict: "interference" }),
      ],
    };
    await writeRun(home, "search", { "candidates.json": JSON.stringify(file) });
  }
}

export default {
  title: "list_sources with 10,000 searches against 100",
  async run({ isReduced }) {
    await using small = await startServer();
    await using large = await startServer();
    await fillWithSearches(large, isReduced ? 300 : 10_000);
    await fillWithSearches(small, 100);
    const list = (server, args) => server.connection.call("list_sources", args);
    const { seconds, value } = await timed(() => list(large, {}));
    assert.ok(value.total > (await list(small, {})).total);
    const results = [];
    for (const [name, args] of Object.entries(QUERIES)) {
      const [many, few] = await medianSeconds(
        isReduced ? 3 : 21,
        () => list(large, args),
        () => list(small, args),
      );
      const indexing = results.length === 0 ? `; indexing took ${seconds.toFixed(1)} s` : "";
      results.push(
        atMost(name, many / few, 5, { detail: against(1000 * many, 1000 * few, "ms") + indexing }),
      );
    }
    return results;
  },
};
