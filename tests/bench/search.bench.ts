import { makeHome } from "../support/home.ts";
import { NEEDS_IMAGE } from "./bare_docker.ts";
import { against, atLeast, holds } from "./benchmark.ts";
import { NEEDS_PROC } from "./gauges.ts";
import { areSameCandidates, byHand, standardSearch, throughServer } from "./standard_search.ts";

export default {
  title: "the standard search, with sifting, vetting and report",
  needs: { ...NEEDS_IMAGE, ...NEEDS_PROC },
  async run({ isReduced }) {
    await using home = await makeHome();
    const search = await standardSearch(home, { isReduced });
    const ours = await throughServer(search);
    const bare = await byHand(search);
    const perCall = await byHand(search, { isContainerPerCall: true });
    const speed = (what, other, target) =>
      atLeast(what, other.seconds / ours.seconds, target, {
        detail: against(ours.seconds, other.seconds),
      });
    return [
      speed("speed against bare xargs -P2", bare, 1.2),
      speed("speed against a container per call", perCall, 2.5),
      holds("the same candidates", areSameCandidates(ours, bare)),
    ];
  },
};
