import { assertNear } from "../support/assertions.ts";
import { onlyStrong } from "../support/search_cases.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";
import { SPEED_OF_LIGHT_M_S } from "../../lib/signal/constants.ts";

prestoTest(
  "a 5 ms pulsar that drifts 20 Fourier bins is found, with its acceleration",
  async () => {
    await using server = await startPrestoServer();
    const grid = { numChannels: 16, numSamples: 2 ** 17, sampleTimeS: 256e-6 };
    const [periodS, lengthS] = [0.005, grid.numSamples * grid.sampleTimeS];
    const perBin = SPEED_OF_LIGHT_M_S * periodS / lengthS ** 2;
    const signals = [{ periodS, accelerationMS2: 20 * perBin, dm: 30, snr: 25, widthS: 0.0008 }];
    const input_file = await server.home.simulate("binary.fil", { ...grid, signals });
    const pulsar = onlyStrong(await server.run("search", { input_file, dm_low: 24, dm_high: 36 }));
    assertNear(pulsar.acceleration_m_s2, 20 * perBin, perBin, "acceleration");
    assertNear(pulsar.frequency_hz, 1 / periodS, 11 / lengthS, "a frequency on its way");
    assertNear(pulsar.dm, 30, 2);
  },
);
