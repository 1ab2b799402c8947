import assert from "node:assert/strict";
import { readMask } from "../../lib/formats/presto/mask.ts";
import { writeFilterbank } from "../../lib/formats/raw/sigproc_writer.ts";
import { DEFAULT_SIMULATION, simulateCounts } from "../../lib/search/simulation/simulated_file.ts";
import { assertNear } from "../support/assertions.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";
import { fileAt, openEngine, searchAll } from "../search/builtin/support.ts";
import { readObservation } from "../../lib/formats/raw/raw_data.ts";

const PULSAR = { periodS: 0.0913, dm: 60, snr: 25, widthS: 0.005 };
const GRID = { numChannels: 32, channelWidthMhz: 8, sampleTimeS: 1e-3, numSamples: 28_800 };
/** Counted from the top. One hums throughout, the other only in the last sixth. */
const TONES = [{ channel: 5, hz: 77, fromS: 0 }, { channel: 20, hz: 131, fromS: 24 }];

prestoTest(
  "the built-in engine applies rfifind's mask to the right channels and times",
  async () => {
    await using server = await startPrestoServer();
    const observation = { ...DEFAULT_SIMULATION, ...GRID, signals: [PULSAR] };
    const [path, next] = [server.home.path("data", "a.fil"), simulateCounts(observation)];
    await writeFilterbank(path, observation, (first, count) =>
      next(count).map((value, at) => {
        const timeS = (first + Math.floor(at / 32)) * GRID.sampleTimeS;
        const tone = TONES.find(({ channel, fromS }) => channel === at % 32 && timeS >= fromS);
        return value + (tone ? 25 * Math.sin(2 * Math.PI * tone.hz * timeS) : 0);
      }));
    const rfi = await server.run("rfifind", { input_file: "a.fil", time: 2.4 });
    const { mask_file, stats_file, pct_masked } = rfi.result;
    const files = { maskPath: rfi.hostPath(mask_file), statsPath: rfi.hostPath(stats_file) };
    const { intervals } = await readMask(files.maskPath);
    assert.ok(intervals.at(-1).includes(31 - 20) && !intervals[0].includes(31 - 20));

    const source = { file: fileAt(path), observation: await readObservation(path) };
    await using session = await openEngine(server.home.dir, source);
    async function tonesSeen(mask) {
      const { periodic } = await searchAll(session, [{ dmLow: 60, dmStep: 1, numDms: 1 }], mask);
      return TONES.map(({ hz }) => periodic.some((hit) => Math.abs(hit.frequencyHz - hz) < 0.2));
    }
    assert.deepEqual(await tonesSeen(null), [true, true]);
    assert.deepEqual(await tonesSeen(files), [false, false]);

    const found = await server.run("search", {
      ...{ input_file: "a.fil", engine: "builtin", dm_high: 100 },
      mask_file: rfi.product(mask_file),
    });
    assertNear(onlyStrong(found).period_sec, PULSAR.periodS, 1e-4);
    assertNear(found.result.coverage.pct_masked, pct_masked, 0.01);
  },
);
