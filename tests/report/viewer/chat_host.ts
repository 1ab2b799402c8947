// A chat client in small: the Apps package's own bridge, a real server, and a sandboxed frame.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import {
  AppBridge,
  getToolUiResourceUri,
  RESOURCE_MIME_TYPE,
} from "@modelcontextprotocol/ext-apps/app-bridge";
import assert from "node:assert/strict";
import { selfCommand } from "../../../lib/config/installation.ts";
import { cleanEnv, WITHOUT_PRESTO } from "../../support/server.ts";

/** What MCP Apps gives a page that declares no policy. A frame inherits it from its parent. */
const DEFAULT_POLICY = "default-src 'none'; script-src 'self' 'unsafe-inline'; " +
  "style-src 'self' 'unsafe-inline'; img-src 'self' data:; media-src 'self' data:; connect-src 'none'";
const HOST_PAGE = `<meta http-equiv="Content-Security-Policy" content="${DEFAULT_POLICY}">
<body style="margin: 0"><iframe sandbox="allow-scripts" style="width: 100%; border: 0"></iframe>
<script>addEventListener("message", ({ data }) => toBridge(data))</script>`;

export async function connectChatClient(home, env = {}) {
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } };
  const client = new Client({ name: "test chat", version: "1" }, { capabilities: { extensions } });
  const [command, ...args] = [...selfCommand(), "--directory", home.dir];
  const settings = cleanEnv({ ...WITHOUT_PRESTO, PRESTO_TOOL_PROFILE: "survey", ...env });
  await client.connect(
    new StdioClientTransport({ command, args, env: settings, stderr: "ignore" }),
  );
  return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
}

/** Gives a function that calls review_candidates and shows its page, as a chat would. */
export async function startChatHost(page, client) {
  let transport;
  await page.exposeFunction("toBridge", (message) => transport.onmessage(message));
  const { tools } = await client.listTools();
  const tool = tools.find(({ name }) => name === "presto_review_candidates");
  const { contents: [html] } = await client.readResource({ uri: getToolUiResourceUri(tool) });
  assert.equal(html.mimeType, RESOURCE_MIME_TYPE);

  return async function show(args, hostContext = {}) {
    const seen = { calls: [], toldModel: [], pageBytes: html.text.length };
    const capabilities = { serverTools: {}, updateModelContext: { text: {} } };
    const bridge = new AppBridge(null, { name: "test chat", version: "1" }, capabilities, {
      hostContext,
    });
    bridge.oncalltool = async (params) => {
      const result = await client.callTool(params);
      seen.calls.push({ ...params, bytes: JSON.stringify(result).length });
      return result;
    };
    bridge.onupdatemodelcontext = ({ content }) => (seen.toldModel.push(content[0].text), {});
    bridge.onsizechange = ({ height }) =>
      // The test may have gone on to another page.
      page.$eval("iframe", (frame, height) => frame.style.height = `${height}px`, height).catch(
        () => {},
      );
    const initialized = new Promise((resolve) => bridge.oninitialized = resolve);
    await bridge.connect(
      transport = {
        start() {},
        close() {},
        send: (message) =>
          page.evaluate((data) => frames[0]?.postMessage(data, "*"), message).catch(() => {}),
      },
    );
    await page.goto(`data:text/html,${encodeURIComponent(HOST_PAGE)}`);
    await page.$eval("iframe", (frame, text) => frame.srcdoc = text, html.text);
    await initialized;
    await bridge.sendToolInput({ arguments: args });
    const result = await client.callTool({ name: tool.name, arguments: args });
    await bridge.sendToolResult(result);
    return { seen, result, frame: page.frames()[1] };
  };
}
