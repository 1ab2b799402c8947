import { connectChatClient } from "../report/viewer/chat_host.ts";
import { makeHome } from "../support/home.ts";
import { against, atMost, medianSeconds, timed } from "./benchmark.ts";
import { fillWithSearches } from "./list_sources.bench.ts";

const CANDIDATES_EACH = 20;

/** Opens the viewer as a chat does, and gives its requests. */
async function openViewer(client) {
  async function call(name, args = {}) {
    const result = await client.callTool({ name: `presto_review_${name}`, arguments: args }, {
      timeout: 3_600_000,
    });
    if (result.isError) throw new Error(result.content[0].text);
    return result;
  }
  const html = await client.readResource({ uri: "ui://presto/viewer.html" });
  const [answer, page] = [await call("candidates"), await call("page")];
  const { rows: [{ run, ownId }], outline } = page.structuredContent;
  return {
    total: outline.total,
    bytes: [html, answer, page].map((part) => new Blob([JSON.stringify(part)]).size),
    step: () => call("detail", { run_id: run, candidate_id: ownId }),
    label: () => call("label", { run_id: run, candidate_id: ownId, label: "noise", name: "Ana" }),
  };
}

export default {
  title: "The viewer in a chat, with 1,000 beams against 10",
  async run({ isReduced }) {
    await using largeHome = await makeHome();
    await using smallHome = await makeHome();
    await fillWithSearches({ home: largeHome }, isReduced ? 100 : 1000, CANDIDATES_EACH);
    await fillWithSearches({ home: smallHome }, 10, CANDIDATES_EACH);
    await using largeClient = await connectChatClient(largeHome);
    await using smallClient = await connectChatClient(smallHome);
    const { seconds, value: large } = await timed(() => openViewer(largeClient));
    const small = await openViewer(smallClient);
    const [html, answer, page] = large.bytes.map((bytes) => bytes / 1000);
    const results = [
      atMost("all that comes before the first picture", html + answer + page, 100, {
        unit: "kB",
        detail:
          `page ${html}, result ${answer}, rows ${page}; ${large.total} candidates, indexed in ${
            seconds.toFixed(1)
          } s`,
      }),
    ];
    const actions = {
      "the next candidate": (one) => one.step(),
      "a label and the next candidate": (one) => one.label().then(one.step),
    };
    for (const [name, act] of Object.entries(actions)) {
      const [many, few] = await medianSeconds(
        isReduced ? 3 : 9,
        () => act(large),
        () => act(small),
      );
      results.push(atMost(name, many / few, 5, { detail: against(1000 * many, 1000 * few, "ms") }));
    }
    return results;
  },
};
