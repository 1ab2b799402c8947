import assert from "node:assert/strict";
import { joinObservations } from "../../lib/formats/raw/raw_data.ts";
import { readFloats } from "../../lib/formats/presto/series.ts";
import { stageRawData } from "../../lib/presto/raw_data.ts";
import { channelDelayS } from "../../lib/signal/dedispersion/dispersion.ts";
import { inPrestoRun } from "../support/engine_session.ts";
import { FILE_FORMS } from "../support/file_forms.ts";
import { searchEveryForm } from "../support/form_searches.ts";
import { startPrestoServer } from "../support/server.ts";
import { makeHome } from "../support/home.ts";
import { prestoTest } from "../support/tiers.ts";

// The sweep spans more than a block of any form, where PRESTO needs the most padding.
const DM = 3400;

/** The largest difference from a plain sum over channels, in units of that sum's noise. */
function worstError(series, { samples, spans }, header, dm) {
  const { numChannels, sampleTimeS } = header;
  const delays = Array.from(
    { length: numChannels },
    (_, channel) => Math.round(channelDelayS(header, channel, dm) / sampleTimeS),
  );
  const errors = [];
  let squares = 0;
  const sumAt = (at) => delays.reduce((sum, d, c) => sum + samples[(at + d) * numChannels + c], 0);
  for (const [first, end] of spans) {
    for (let at = first + 1; at < end - delays.at(-1); at++) {
      errors.push(series[at] - sumAt(at));
      squares += (sumAt(at) - sumAt(at - 1)) ** 2 / 2;
    }
  }
  // prepdata takes the mean away.
  const worst = errors.reduce((most, error) => Math.max(most, Math.abs(error - errors[0])), 0);
  return worst / Math.sqrt(squares / errors.length);
}

prestoTest("PRESTO dedisperses every form to the sum of its samples, up to the end", async (t) => {
  await using home = await makeHome();
  for (const { name, header, isCopied, write } of FILE_FORMS) {
    await t.step(name, () =>
      inPrestoRun(home, async (run, open) => {
        const truth = await write(home);
        const inputs = await Promise.all(truth.files.map(open));
        const observation = joinObservations(inputs.map((input) => input.observation));
        const { names } = await stageRawData(run, { ...inputs[0], observation }, { wholeToDm: DM });
        assert.equal(/corrected working copy/.test(run.manifest.warnings.join()), isCopied);
        const flags = ["-nobary", "-noclip", "-numout", String(header.numSamples + 16), ...names];
        const subbands = ["-numdms", "1", "-nsub", String(header.numChannels)];
        const { stdout } = await run.exec(
          ["prepdata", "-dm", "0", "-o", "one", ...flags],
          ["prepsubband", "-lodm", "80", ...subbands, "-o", "many", ...flags],
          ["prepsubband", "-lodm", String(DM), ...subbands, "-o", "many", ...flags],
        );
        assert.doesNotMatch(stdout, /Padding points written/);
        for (const [file, dm] of [["one.dat", 0], ["many_DM80.00.dat", 80]]) {
          const series = await readFloats(await run.files.product(file), 0, header.numSamples);
          const error = worstError(series, truth, header, dm);
          assert.ok(error < 0.01, `${file} is wrong by ${error} sigma`);
        }
      }));
  }
});

prestoTest("presto: the same pulsar comes back from every file form", async (t) => {
  await using server = await startPrestoServer();
  // PRESTO reads the cleaned copy, in which only the band, the length and the site still differ.
  const forms = FILE_FORMS.filter(({ name }) =>
    /^8-bit|channels|telescope|short|gap|name|Parkes/.test(name)
  );
  await searchEveryForm(t, server, "presto", forms);
});
