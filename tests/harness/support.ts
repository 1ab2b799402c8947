import { stringify } from "smol-toml";
import { join } from "path";
import { selfCommand } from "../../lib/config/installation.ts";
import { sleep } from "../../lib/waiting.ts";
import { makeHome } from "../support/home.ts";
import { cleanEnv } from "../support/server.ts";

export const NEEDS_POSIX = { "a POSIX shell": Deno.build.os !== "windows" };

export const sh = (script) => ["sh", "-c", script];

/** Shell text that writes an adapter's result. */
export const answer = (result) => `echo '${JSON.stringify(result)}' > "$ECHO_RESULT"`;

export const PASS = answer({ status: "passed", checks: [{ name: "ok", status: "passed" }] });

export function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

export async function until(condition) {
  for (let attempt = 0; attempt < 2400; attempt++) {
    const value = await condition();
    if (value) return value;
    await sleep(0.05);
  }
  throw new Error(`never true: ${condition}`);
}

/** A temporary workspace with its own journal. No container engine is reachable unless `env` says. */
export async function makeWorkspace(config, env = {}) {
  const home = await makeHome();
  const configure = (table) =>
    Deno.writeTextFile(home.path("echo-kit.toml"), stringify({ schema_version: 1, ...table }));
  if (config) await configure(config);
  const own = {
    ECHO_KIT_DATA_HOME: home.path("journal"),
    DOCKER_HOST: `unix://${home.path("no.sock")}`,
  };

  function startCommand(args, moreEnv = {}) {
    const [program, ...first] = selfCommand();
    const child = new Deno.Command(program, {
      args: [...first, "--directory", home.dir, ...args],
      env: cleanEnv({ ...own, ...env, ...moreEnv }),
      clearEnv: true,
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    const ended = child.output().then(({ code, stdout, stderr }) => {
      const text = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
      return {
        code,
        text,
        get json() {
          return JSON.parse(new TextDecoder().decode(stdout));
        },
      };
    });
    return { child, ended };
  }
  const start = (line, moreEnv) =>
    startCommand(["harness", "--workspace", home.dir, "--json", ...line.split(" ")], moreEnv);

  return {
    ...home,
    env: own,
    configure,
    startCommand,
    start,
    harness: (line, moreEnv) => start(line, moreEnv).ended,
    evidence: (id, ...parts) => join(home.dir, ".echo-kit", "runs", id, ...parts),
    /** The file's text, once it has some. */
    awaitFile: (name) => until(() => Deno.readTextFile(home.path(name)).catch(() => "")),
  };
}
