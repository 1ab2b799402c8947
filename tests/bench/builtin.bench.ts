import { makeHome } from "../support/home.ts";
import { NEEDS_IMAGE } from "./bare_docker.ts";
import { against, atLeast, atMost } from "./benchmark.ts";
import { NEEDS_PROC } from "./gauges.ts";
import { byHand, standardSearch, throughServer } from "./standard_search.ts";

const pulsarSnr = ({ strong }) =>
  strong.find((candidate) => candidate.candidate_type === "periodic")?.snr_or_sigma ?? NaN;

export default {
  title: "the built-in engine on the standard search at zmax 0",
  needs: { ...NEEDS_IMAGE, ...NEEDS_PROC },
  async run({ isReduced }) {
    await using home = await makeHome();
    const search = await standardSearch(home, { isReduced, zmax: 0 });
    const [ours, bare] = [await throughServer(search, "builtin"), await byHand(search)];
    // PRESTO's own programs print no folded S/N, so its fold is measured by the same pipeline.
    const [snr, prestoSnr] = [pulsarSnr(ours), pulsarSnr(await throughServer(search))];
    return [
      atLeast("speed against bare PRESTO", bare.seconds / ours.seconds, 5, {
        detail: against(ours.seconds, bare.seconds),
      }),
      atMost("the pulsar's S/N differs by", 100 * Math.abs(snr / prestoSnr - 1), 15, {
        unit: "%",
        detail: against(snr, prestoSnr, "sigma"),
      }),
    ];
  },
};
