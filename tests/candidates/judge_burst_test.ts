import assert from "node:assert/strict";
import { judgeBurst } from "../../lib/candidates/bursts/judge_burst.ts";
import { reasonsOf, verdictOf } from "../../lib/candidates/verdicts.ts";
import { test } from "../support/tiers.ts";

const band = { mhz: [1180, 1580], share: 1 };
const CLEAR = {
  ...{ dm: 100, dmPerWidth: 150, band, patchBand: band, snrBeyondPatch: 4.8 },
  ...{ numSubbands: 64, numBrightest: 8, snrWithoutBrightest: 6 },
};

test("a burst must gain 4.5 sigma over DM 0, and 7% however bright it is", () => {
  for (
    const [snr, snrAtZeroDm, verdict] of [
      [9, 8, "weak"],
      [9, 7.5, "strong"],
      [100, 95, "weak"],
      [100, 90, "strong"],
    ]
  ) {
    const findings = judgeBurst({ ...CLEAR, snr, snrAtZeroDm, patchSnr: snrAtZeroDm }, 10);
    assert.equal(verdictOf(findings), verdict, `${snr} against ${snrAtZeroDm}`);
    assert.equal(/^barely dispersed/.test(reasonsOf(findings)[0]), verdict === "weak");
  }
});
