import assert from "node:assert/strict";
import { assertNear } from "./assertions.ts";
import { FILE_FORMS, PULSAR } from "./file_forms.ts";
import { onlyStrong } from "./search_cases.ts";

/** One step per form: a search with a DM range alone gives the pulsar, and nothing else. */
export async function searchEveryForm(t, server, engine, forms = FILE_FORMS) {
  for (const { name, header, write } of forms) {
    await t.step(name, async () => {
      const { files: [input_file, ...more] } = await write(server.home);
      const found = await server.run("search", {
        ...{ engine, input_file, dm_low: 74, dm_high: 86, zmax: 0 },
        ...more.length > 0 && { more_input_files: more },
      });
      const lengthS = header.numSamples * header.sampleTimeS;
      const pulsar = onlyStrong(found);
      assertNear(pulsar.frequency_hz, 1 / PULSAR.periodS, 0.05 / lengthS + 0.002, "frequency");
      assertNear(pulsar.dm, PULSAR.dm, 2, "DM");
      assertNear(found.result.coverage.seconds_searched, lengthS, 0.01, "seconds searched");
      assert.doesNotMatch(found.warnings.join(), /corrected working copy/);
    });
  }
}
