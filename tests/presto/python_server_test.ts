import { assertNear } from "../support/assertions.ts";
import { pythonSeries, writePythonRun } from "../support/python_runs.ts";
import { startPrestoServer } from "../support/server.ts";
import { prestoTest } from "../support/tiers.ts";

prestoTest(
  "a product of the Python server, with its container path inside, is chained",
  async () => {
    await using server = await startPrestoServer();
    const { run_id } = await writePythonRun(
      server.home,
      "20260105T100000Z-AAAAAA",
      {},
      pythonSeries(),
    );
    const fft = await server.run("realfft", { input_file: `${run_id}/artifacts/prep.dat` });
    const white = await server.run("rednoise", { input_file: fft.product(fft.result.fft_file) });
    const found = await server.run("accelsearch", {
      input_file: white.product(white.result.fft_file),
      zmax: 0,
    });
    assertNear(found.result.top_candidates[0].period_ms, 41.7, 0.03);
  },
);
