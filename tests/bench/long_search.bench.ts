import { makeHome } from "../support/home.ts";
import { NEEDS_IMAGE } from "./bare_docker.ts";
import { against, atLeast, atMost, holds } from "./benchmark.ts";
import { NEEDS_PROC } from "./gauges.ts";
import { areSameCandidates, byHand, standardSearch, throughServer } from "./standard_search.ts";

export default {
  title: "the standard search on a file ten times as long",
  needs: { ...NEEDS_IMAGE, ...NEEDS_PROC },
  async run({ isReduced }) {
    await using shortHome = await makeHome();
    await using home = await makeHome();
    const short = await throughServer(await standardSearch(shortHome, { isReduced }));
    const search = await standardSearch(home, { isReduced, times: 10 });
    const [ours, bare] = [await throughServer(search), await byHand(search)];
    return [
      atLeast("speed against bare xargs -P2", bare.seconds / ours.seconds, 1, {
        detail: against(ours.seconds, bare.seconds),
      }),
      atMost("peak disk against bare", ours.diskMb / bare.diskMb, 0.333, {
        detail: against(ours.diskMb, bare.diskMb, "MB"),
      }),
      atMost("server's memory against the standard search's", ours.memoryMb / short.memoryMb, 1.2, {
        detail: against(ours.memoryMb, short.memoryMb, "MB"),
      }),
      holds("the same candidates", areSameCandidates(ours, bare)),
    ];
  },
};
