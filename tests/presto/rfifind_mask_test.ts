import assert from "node:assert/strict";
import { readMask } from "../../lib/formats/presto/mask.ts";
import { writeFilterbank } from "../../lib/formats/raw/sigproc_writer.ts";
import { DEFAULT_SIMULATION, simulateCounts } from "../../lib/search/simulation/simulated_file.ts";
import { assertNear } from "../support/assertions.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";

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
    const { mask_file, pct_masked } = rfi.result;
    const { intervals } = await readMask(rfi.hostPath(mask_file));
    assert.ok(intervals.at(-1).includes(31 - 20) && !intervals[0].includes(31 - 20));

    const search = (args) =>
      server.run("search", {
        ...{ input_file: "a.fil", engine: "builtin", dm_high: 100, zmax: 0, cleaning: "off" },
        ...args,
      });
    const tonesSeen = ({ result }) =>
      TONES.map(({ hz }) => result.candidates.some((c) => Math.abs(c.frequency_hz - hz) < 0.2));
    assert.deepEqual(tonesSeen(await search({})), [true, true]);
    const found = await search({ mask_file: rfi.product(mask_file) });
    assert.deepEqual(tonesSeen(found), [false, false]);
    assertNear(onlyStrong(found).period_sec, PULSAR.periodS, 1e-4);
    assertNear(found.result.coverage.pct_masked, pct_masked, 0.01);
  },
);
