import { epochOf } from "../../lib/observation/epoch.ts";
import { sweepS } from "../../lib/signal/dedispersion/dispersion.ts";
import { observationAt, pulsar, writeRun } from "../report/support.ts";
import { Draws } from "../score/draws.ts";
import { FAULTS } from "../score/site.ts";
import { BARYCENTRIC_FACTOR, writeSky } from "../score/sky.ts";
import { drawSources, seenWidthS } from "../score/sources.ts";
import { startServer } from "../support/server.ts";
import { atLeast, atMost } from "./benchmark.ts";

const SNR = 8;

/** A search of the day before, which measured the pulsar as badly as one of this S/N is. */
function storeCandidate(home, grid, source, draws) {
  const widthS = seenWidthS(grid, source);
  const [dm_error, share] = [1.5 * widthS / sweepS(grid, 1) / SNR, 2 * widthS / SNR / 30];
  const shift = share * draws.gaussian() + (source.driftBins ? draws.between(-2e-3, 2e-3) : 0);
  const period_sec = source.periodS / BARYCENTRIC_FACTOR * (1 + shift);
  const candidate = pulsar(1, {
    ...{ period_sec, period_error_sec: share * period_sec, snr_or_sigma: SNR, verdict: "weak" },
    ...{ dm: source.dm + dm_error * draws.gaussian(), dm_error },
    acceleration_m_s2: -(source.accelerationMS2 ?? 0),
    width_sec: widthS * draws.logBetween(0.7, 1.4),
  });
  const file = {
    ...{ format_version: 1, engine: "builtin", input_files: [], candidates: [candidate] },
    observation: observationAt(grid.position, { ...grid, start: epochOf(60069.25) }),
    coverage: {
      ...{ dm_low: 0, dm_high: 300, num_dms: 100, seconds_searched: 30, pct_masked: 0 },
      ...{ frame: "barycentric", not_searched: [] },
    },
  };
  return writeRun(home, "search", { "candidates.json": JSON.stringify(file) });
}

/** Where there is no pulsar, every other candidate has a period of the site's own. */
function invent({ grid, site }, seed, draws) {
  const [source] = drawSources(["fast pulsar"], { seed, snr: SNR, grid });
  if (seed % 2) return source;
  const periodS = draws.oneOf(
    [1 / site.mains.frequencyHz, 1 / site.carriers[0].beatHz, site.radar.turnS / 2],
  );
  return { periodS, widthS: periodS * draws.between(0.02, 0.2), dm: draws.logBetween(5, 200) };
}

export async function confirmOnce(server, sky, seed) {
  const beam = { sky, seed, snr: SNR, faults: Object.keys(FAULTS) };
  const truth = await writeSky(server.home.path("data/again.fil"), beam);
  const draws = new Draws(seed, "candidate");
  const source = truth.sources[0] ?? invent(truth, seed, draws);
  const run_id = await storeCandidate(server.home, truth.grid, source, draws);
  const args = { run_id, candidate_id: "per-0001", input_file: "again.fil" };
  return { source, ...(await server.run("confirm_candidate", args)).result };
}

export default {
  title: `confirm_candidate under interference, on a pulsar of S/N ${SNR} and on none`,
  async run({ isReduced }) {
    await using server = await startServer();
    async function trials(sky, count) {
      const results = [];
      for (let at = 0; at < (isReduced ? 1 : count); at++) {
        results.push(await confirmOnce(server, sky, 2000 + at));
      }
      return results;
    }
    const [real, binaries] = [await trials("one-pulsar", 30), await trials("one-binary", 10)];
    const none = await trials("empty-short", 100);
    const confirmed = (results) => results.filter((one) => one.confirmed).length;
    return [
      atLeast("share of pulsars confirmed", confirmed(real) / real.length, 0.9, { unit: "" }),
      atLeast("and of accelerated ones", confirmed(binaries) / binaries.length, 0.8, { unit: "" }),
      atMost("confirmed without a pulsar", confirmed(none), 0, { unit: "" }),
    ];
  },
};
