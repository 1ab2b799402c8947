import { join } from "path";
import { deno } from "../../lib/build/task.ts";
import { CHECKOUT_DIR, selfCommand } from "../../lib/config/installation.ts";
import { sleep } from "../../lib/waiting.ts";
import { makeHome } from "../support/home.ts";
import { packedFile } from "../support/packed.ts";
import { cleanEnv, WITHOUT_PRESTO } from "../support/server.ts";
import { against, atMost, brief, medianSeconds } from "./benchmark.ts";

const IDLE_SECONDS = 2;
const CLIENT = { capabilities: {}, clientInfo: { name: "bench", version: "0" } };
const REQUESTS = [
  { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", ...CLIENT } },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
].map((request) => `${JSON.stringify({ jsonrpc: "2.0", ...request })}\n`).join("");

/** Speaks the protocol by hand, so that no client's own work is counted. */
async function startOnce([program, ...args], env, look) {
  const pipes = { stdin: "piped", stdout: "piped", stderr: "null" };
  const child = new Deno.Command(program, { args, env, clearEnv: true, ...pipes }).spawn();
  await child.stdin.getWriter().write(new TextEncoder().encode(REQUESTS));
  let answers = "";
  for await (const bytes of child.stdout.values({ preventCancel: true })) {
    answers += new TextDecoder().decode(bytes);
    if (answers.includes('"tools":[') && answers.endsWith("\n")) break;
  }
  if (!answers.includes('"tools":[')) throw new Error(`${program} listed no tools`);
  try {
    return await look?.(child.pid);
  } finally {
    child.kill("SIGKILL");
  }
}

async function residentMbWhenIdle(pid) {
  await sleep(IDLE_SECONDS);
  return /VmRSS:\s*(\d+)/.exec(await Deno.readTextFile(`/proc/${pid}/status`))[1] * 1024 / 1e6;
}

async function run({ isReduced }) {
  await using home = await makeHome();
  const env = cleanEnv({ ...WITHOUT_PRESTO, XDG_CACHE_HOME: home.path("cache") });
  env.DENO_DIR = JSON.parse(await deno(["info", "--json"])).denoDir;
  const empty = join(CHECKOUT_DIR, "tests/bench/empty_server.ts");
  await deno(["bundle", "--quiet", "--output", home.path("empty.js"), empty]);
  const commands = [
    [...selfCommand(), "--directory", home.dir],
    [await packedFile(), "--directory", home.dir],
    [Deno.execPath(), "run", "--config", join(CHECKOUT_DIR, "deno.json"), empty],
    [Deno.execPath(), "run", "--no-config", home.path("empty.js")],
  ];
  const starts = commands.map((command) => () => startOnce(command, env));
  // The first start of each fills its caches.
  for (const start of starts) await start();
  const [sourceS, packedS, emptyS, bundledS] = await medianSeconds(isReduced ? 1 : 15, ...starts);
  const rows = [];
  for (const [at, [form, seconds]] of [["source", sourceS], ["packed", packedS]].entries()) {
    const detail = `${against(seconds, emptyS)} (the empty server bundled: ${brief(bundledS)} s)`;
    const idleMb = await startOnce(commands[at], env, residentMbWhenIdle);
    rows.push(
      atMost(`${form}: time over an empty SDK server's`, seconds / emptyS, 2, { detail }),
      atMost(`${form}: memory when idle`, idleMb, 120, { unit: "MB" }),
    );
  }
  return rows;
}

export default {
  title: "from start to the answer to tools/list",
  needs: { Linux: Deno.build.os === "linux" },
  run,
};
