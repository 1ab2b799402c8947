import { startPrestoServer } from "../support/server.ts";
import { bareDocker, NEEDS_IMAGE } from "./bare_docker.ts";
import { against, atMost, medianSeconds } from "./benchmark.ts";

export default {
  title: "one tool call against a bare docker run of the same command",
  needs: NEEDS_IMAGE,
  async run({ isReduced }) {
    await using server = await startPrestoServer();
    const numSamples = 2 ** (isReduced ? 14 : 18);
    const input_file = await server.home.simulate("raw.fil", { numSamples });
    const docker = await bareDocker(server.home.path("data"));
    async function compare(tool, args, argv) {
      const [call, bare] = [() => server.run(tool, { input_file, ...args }), () => docker(argv)];
      await call();
      const [ours, theirs] = await medianSeconds(isReduced ? 1 : 41, call, bare);
      return atMost(tool, ours / theirs, 1.15, { detail: against(ours, theirs) });
    }
    const prepdata = ["prepdata", "-nobary", "-dm", "50", "-o", "series", input_file];
    return [
      await compare("readfile", {}, ["readfile", input_file]),
      await compare("prepdata", { dm: 50, barycenter: "off" }, prepdata),
    ];
  },
};
