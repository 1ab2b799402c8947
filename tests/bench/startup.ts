// Time from start to the answer to tools/list, beside an empty SDK server, and memory when idle.
import { join } from "path";
import { deno } from "../../lib/build/command.ts";
import { formatTable, print } from "../../lib/cli/terminal.ts";
import { CHECKOUT_DIR, selfCommand } from "../../lib/config/installation.ts";
import { sleep } from "../../lib/waiting.ts";
import { makeHome } from "../support/home.ts";
import { packedFile } from "../support/packed.ts";
import { cleanEnv, WITHOUT_PRESTO } from "../support/server.ts";

const ROUNDS = 11;
const IDLE_SECONDS = 2;
const CLIENT = { capabilities: {}, clientInfo: { name: "bench", version: "0" } };
const REQUESTS = [
  { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25", ...CLIENT } },
  { method: "notifications/initialized" },
  { id: 2, method: "tools/list" },
].map((request) => `${JSON.stringify({ jsonrpc: "2.0", ...request })}\n`).join("");

/** Speaks the protocol by hand, so that no client's own work is counted. */
async function startOnce([program, ...args], env, idleSeconds = 0) {
  const pipes = { stdin: "piped", stdout: "piped", stderr: "null" };
  const startMs = performance.now();
  const child = new Deno.Command(program, { args, env, clearEnv: true, ...pipes }).spawn();
  await child.stdin.getWriter().write(new TextEncoder().encode(REQUESTS));
  let answers = "";
  for await (const bytes of child.stdout.values({ preventCancel: true })) {
    answers += new TextDecoder().decode(bytes);
    if (answers.includes('"tools":[') && answers.endsWith("\n")) break;
  }
  const ms = performance.now() - startMs;
  if (!answers.includes('"tools":[')) throw new Error(`${program} listed no tools`);
  await sleep(idleSeconds);
  const status = await Deno.readTextFile(`/proc/${child.pid}/status`);
  child.kill("SIGKILL");
  await child.status;
  return { ms, mb: Number(/VmRSS:\s*(\d+)/.exec(status)[1]) / 1024 };
}

/** Each form of the server is set against the empty one in the same form. */
export async function measureStartup() {
  await using home = await makeHome();
  const env = cleanEnv({ ...WITHOUT_PRESTO, XDG_CACHE_HOME: home.path("cache") });
  env.DENO_DIR = JSON.parse(await deno(["info", "--json"])).denoDir;
  const empty = join(CHECKOUT_DIR, "tests/bench/empty_server.ts");
  await deno(["bundle", "--quiet", "--output", home.path("empty.js"), empty]);
  const commands = [
    [...selfCommand(), "--directory", home.dir],
    [Deno.execPath(), "run", "--config", join(CHECKOUT_DIR, "deno.json"), empty],
    [await packedFile(), "--directory", home.dir],
    [Deno.execPath(), "run", "--no-config", home.path("empty.js")],
  ];
  const times = commands.map(() => []);
  // In turn, so that a busy moment slows all alike. The first round fills the caches.
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [at, command] of commands.entries()) {
      times[at].push((await startOnce(command, env)).ms);
    }
  }
  const medianMs = times.map((all) => all.slice(1).sort((a, b) => a - b)[ROUNDS >> 1]);
  const rows = [];
  for (const [form, at] of [["source", 0], ["packed", 2]]) {
    const { mb: idleMb } = await startOnce(commands[at], env, IDLE_SECONDS);
    rows.push({ form, ms: medianMs[at], emptyMs: medianMs[at + 1], idleMb });
  }
  return rows;
}

if (import.meta.main) {
  const rows = (await measureStartup()).map(({ form, ms, emptyMs, idleMb }) => [
    form,
    ms.toFixed(0),
    emptyMs.toFixed(0),
    (ms / emptyMs).toFixed(2),
    idleMb.toFixed(0),
  ]);
  const heading = ["Form", "ms", "empty server, ms", "ratio (target 2)", "idle MB (target 120)"];
  print(formatTable([heading, ...rows]));
}
