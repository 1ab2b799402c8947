import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { command } from "../../sandbox/image.ts";
import { npmCommand } from "../../support/npm.ts";

/** It is to reach no network. */
const PREFERENCES = {
  "network.dns.disabled": true,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
};

/**
 * Playwright drives only its own build of Firefox, so the system's is asked over WebDriver BiDi.
 * Use with `await using`.
 */
export async function openInFirefox(program, profileDir, path) {
  await Deno.mkdir(profileDir, { recursive: true });
  const lines = Object.entries(PREFERENCES).map((pair) =>
    `user_pref(${JSON.stringify(pair).slice(1, -1)});`
  );
  await Deno.writeTextFile(`${profileDir}/user.js`, lines.join("\n"));
  const args = [
    "--headless",
    "--no-remote",
    "--offline",
    "--profile",
    profileDir,
    "--remote-debugging-port=0",
  ];
  const child = spawn(program, args, {
    env: { HOME: profileDir },
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(child, "exit");
  const address = await new Promise((resolve, reject) => {
    createInterface(child.stderr).on(
      "line",
      (line) => /ws:\S+/.test(line) && resolve(/ws:\S+/.exec(line)[0]),
    );
    ended.then(() => reject(new Error("Firefox did not start")));
  });
  const socket = new WebSocket(`${address}/session`);
  await once(socket, "open");
  let id = 0;
  async function send(method, params = {}) {
    socket.send(JSON.stringify({ id: ++id, method, params }));
    const { result, message } = JSON.parse((await once(socket, "message"))[0].data);
    if (!result) throw new Error(message);
    return result;
  }
  await send("session.new", { capabilities: {} });
  const { context } = await send("browsingContext.create", { type: "tab" });
  await send("browsingContext.navigate", {
    context,
    url: pathToFileURL(path).href,
    wait: "complete",
  });
  return {
    async text(selector) {
      const expression = `document.querySelector(${JSON.stringify(selector)})?.textContent`;
      return (await send("script.evaluate", {
        expression,
        target: { context },
        awaitPromise: false,
      })).result.value;
    },
    press(value) {
      const actions = ["keyDown", "keyUp"].map((type) => ({ type, value }));
      return send("input.performActions", {
        context,
        actions: [{ type: "key", id: "keys", actions }],
      });
    },
    async [Symbol.asyncDispose]() {
      await send("browser.close").catch(() => child.kill());
      await ended;
    },
  };
}

/** The sheet as flat XML. Only LibreOffice's dialog heeds a byte-order mark, so it is done here. */
export async function openInLibreOffice(program, folder, path) {
  const isMarked = (await Deno.readFile(path)).subarray(0, 3).toHex() === "efbbbf";
  const options = [`-env:UserInstallation=${pathToFileURL(folder).href}`, "--headless"];
  if (isMarked) options.push("--infilter=CSV:44,34,UTF8");
  await command([program, ...options, "--convert-to", "fods", "--outdir", folder, path]);
  return await Deno.readTextFile(`${folder}/labels.fods`);
}

/** The MCP Inspector's web client on loopback. `url` opens the viewer. Use with `await using`. */
export async function startInspector(node, homeDir, serverUrl, args) {
  const program = await npmCommand("@modelcontextprotocol/inspector@2.12.0", "mcp-inspector");
  const [port, token] = [freePort(), crypto.randomUUID()];
  const env = {
    ...{ HOME: homeDir, HOST: "127.0.0.1", CLIENT_PORT: String(port), MCP_SANDBOX_PORT: "0" },
    ...{
      MCP_APP_ORIGIN_PORT: "0",
      MCP_INSPECTOR_SECRET_STORE: "memory",
      MCP_INSPECTOR_API_TOKEN: token,
      MCP_AUTO_OPEN_ENABLED: "false",
    },
  };
  const child = spawn(node, [program, "--web"], { env, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  await new Promise((resolve, reject) => {
    createInterface(child.stdout).on("line", (line) => line.includes(`:${port}`) && resolve());
    ended.then(() => reject(new Error("the Inspector did not start")));
  });
  const link = new URLSearchParams({
    ...{ serverUrl, autoConnect: token, autoOpen: token },
    ...{ openApp: "presto_review_candidates", appArgs: btoa(JSON.stringify(args)) },
  });
  return {
    url: `http://127.0.0.1:${port}/?${link}`,
    [Symbol.asyncDispose]: () => (child.kill(), ended),
  };
}

function freePort() {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}
