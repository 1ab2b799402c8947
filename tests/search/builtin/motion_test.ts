import assert from "node:assert/strict";
import { readPfd } from "../../../lib/formats/folds/pfd.ts";
import { epochOf } from "../../../lib/observation/epoch.ts";
import { SPEED_OF_LIGHT_M_S } from "../../../lib/signal/constants.ts";
import { assertNear } from "../../support/assertions.ts";
import { onlyStrong } from "../../support/search_cases.ts";
import { writeSeries } from "../../support/series.ts";
import { startServer } from "../../support/server.ts";
import { test } from "../../support/tiers.ts";

test("the period is barycentric unless that is turned off, and the fold holds both", async () => {
  await using server = await startServer();
  const input_file = await server.home.simulate("a.fil", {
    ...{ numSamples: 2 ** 16, sampleTimeS: 1e-3, numChannels: 16, channelWidthMhz: 16 },
    // By PRESTO, the telescope then recedes from the source at 5.95e-5 of the speed of light.
    start: epochOf(60090.25),
    signals: [{ periodS: 0.0537, dm: 42, snr: 60, widthS: 0.002 }],
  });
  const args = { input_file, engine: "builtin", dm_low: 42, dm_high: 42, zmax: 0, max_folds: 1 };
  const found = await server.run("search", { ...args, barycenter: "on", max_period_s: 0.1 });
  const pulsar = onlyStrong(found, "periodic");
  assert.equal(pulsar.frame, "barycentric");
  assertNear(pulsar.period_sec, 0.0537 * (1 - 5.95e-5), 5e-7);
  const name = `${pulsar.candidate_id}.pfd`;
  const pfd = await readPfd(server.home.path("runs", found.run_id, "artifacts", name));
  assertNear(pfd.barycentric[0] / pfd.topocentric[0], 1 - 5.95e-5, 1e-7);
  const asSeen = await server.run("search", { ...args, barycenter: "off", max_period_s: 0.1 });
  assertNear(onlyStrong(asSeen, "periodic").period_sec, 0.0537, 5e-7);
});

test("a jerked pulsar is found and folded with wmax, and fainter without", async () => {
  await using server = await startServer();
  const [numSamples, sampleTimeS, z, w] = [2 ** 15, 1e-3, 3, 35];
  const lengthS = numSamples * sampleTimeS;
  function signal(seconds) {
    const x = seconds / lengthS - 0.5;
    const turns = 91.3 * seconds + z / 2 * x ** 2 + w / 6 * x ** 3;
    return 0.25 * Math.exp(8 * (Math.cos(2 * Math.PI * turns) - 1));
  }
  const input_file = await writeSeries(server.home, "jerk", { signal, numSamples, sampleTimeS });
  const args = { input_file, engine: "builtin", mode: "periodic", zmax: 16, numharm: 4 };
  const pulsar = onlyStrong(await server.run("search", { ...args, wmax: 160 }));
  assertNear(pulsar.frequency_hz, 91.3, 0.2 / lengthS);
  assertNear(pulsar.acceleration_m_s2 / SPEED_OF_LIGHT_M_S * 91.3 * lengthS ** 2, z, 0.5);
  const [best] = (await server.run("search", args)).result.candidates;
  assert.ok((best?.snr_or_sigma ?? 0) < 0.85 * pulsar.snr_or_sigma, JSON.stringify([best, pulsar]));
});

test("a jerk search that could never finish in the time limit is refused at the start", async () => {
  await using server = await startServer({ env: { PRESTO_DEFAULT_TIMEOUT_SECONDS: "5" } });
  const input_file = await writeSeries(server.home, "long");
  const args = { input_file, engine: "builtin", zmax: 1200, wmax: 1200 };
  assert.match(await server.refusal("search", args), /SEARCH_TOO_LARGE.*lower zmax and wmax/s);
});
