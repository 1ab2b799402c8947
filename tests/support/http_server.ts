import { selfCommand } from "../../lib/config/installation.ts";
import { makeHome } from "./home.ts";
import { cleanEnv, WITHOUT_PRESTO } from "./server.ts";

const announcedUrl = (stderr) => /^Listening on (http:\S+)\r?\n/m.exec(stderr)?.[1];

/** A real server on a free loopback port, in a temporary home. Use with `await using`. */
export async function startHttpServer({ env = {}, args = [], command = selfCommand() } = {}) {
  const home = await makeHome();
  const child = new Deno.Command(command[0], {
    args: [...command.slice(1), "--directory", home.dir, "serve", "--http", "0", ...args],
    env: cleanEnv({ ...WITHOUT_PRESTO, ...env }),
    clearEnv: true,
    stdin: "null",
    stderr: "piped",
  }).spawn();
  let stderr = "";
  const { promise: announced, resolve, reject } = Promise.withResolvers();
  const ended = (async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      stderr += text;
      if (announcedUrl(stderr)) resolve(announcedUrl(stderr));
    }
    reject(new Error(`the server ended: ${stderr}`));
    return await child.status;
  })();
  let stopped;
  function stop() {
    if (!stopped) child.kill("SIGTERM");
    return stopped = ended;
  }
  return {
    home,
    url: await announced,
    stderr: () => stderr,
    stop,
    async [Symbol.asyncDispose]() {
      await stop();
      await home[Symbol.asyncDispose]();
    },
  };
}
