import { pulsar, readBundle, writeSearch } from "../report/support.ts";
import { startServer } from "../support/server.ts";
import { atMost, holds, timed } from "./benchmark.ts";

export default {
  title: "Reports",
  async run({ isReduced }) {
    const count = isReduced ? 3 : 50;
    await using server = await startServer();
    const input = await server.home.simulate("a.fil", { numSamples: 64 });
    const folds = Array.from(
      { length: count },
      (_, at) => pulsar(at + 1, { evidence_file: `fold-${at}.pfd` }),
    );
    const run_ids = [await writeSearch(server.home, input, folds)];
    const { seconds, value } = await timed(() => server.call("generate_report_html", { run_ids }));
    const { manifest } = await readBundle(value);
    const detail = "32 parts, 32 subbands and 128 bins each; the server's first report";
    return [
      atMost(`report on ${count} folded candidates`, seconds, 15, { unit: "s", detail }),
      holds("each has a picture and a thumbnail", manifest.thumbnails.length === count),
    ];
  },
};
